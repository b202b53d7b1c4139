#include "os/programs.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "text/errors.hpp"

namespace uniqbench {
namespace {

std::vector<char*> environment_without(const std::vector<std::string>& names) {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::count(names, text.substr(0, text.find('='))) == 0) entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

/// Returns only if it fails.
void become(char* const* words, char* const* environment, const ChildSetup& setup) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (int stream = 0; stream < std::ssize(setup.streams); ++stream) {
    if (setup.streams.at(stream) >= 0 && dup2(setup.streams.at(stream), stream) < 0) return;
  }
  if (setup.folder.empty() || chdir(setup.folder.c_str()) == 0) {
    execvpe(words[0], words, environment);
  }
}

}  // namespace

Child::Child(std::vector<std::string> words, const ChildSetup& setup) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const std::vector<char*> environment = environment_without(setup.unset);
  std::array<int, 2> ends{-1, -1};
  const bool has_pipe = pipe2(ends.data(), O_CLOEXEC) == 0;
  start_failure_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  pid_ = has_pipe ? fork() : -1;
  if (pid_ < 0) throw EnvironmentError(with_errno("cannot start " + words[0]));
  if (pid_ > 0) return;
  become(argv.data(), environment.data(), setup);
  _exit(static_cast<int>(write(far_end.get(), "!", 1)));
}

Child::~Child() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait();
}

void Child::interrupt() const {
  if (pid_ != 0) kill(pid_, SIGINT);
}

std::optional<int> Child::wait() {
  int status = -1;
  const pid_t pid = std::exchange(pid_, 0);
  if (pid != 0) TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  char byte = 0;
  if (!WIFEXITED(status) || read(start_failure_.get(), &byte, 1) == 1) return std::nullopt;
  return WEXITSTATUS(status);
}

std::optional<int> run_child(std::vector<std::string> words) {
  return Child(std::move(words)).wait();
}

Capture::Capture() : file_(memfd_create("uniqbench", MFD_CLOEXEC)) {
  if (!file_) throw EnvironmentError(with_errno("cannot make a file in memory"));
}

fs::path Capture::path() const { return "/proc/self/fd/" + std::to_string(fd()); }

std::string Capture::text() const {
  std::string text = read_file(path());
  return text.erase(text.find_last_not_of(" \n") + 1);
}

ChildOutput output_of(std::vector<std::string> words, ChildSetup setup) {
  const Capture out;
  const Capture error;
  setup.streams = {setup.streams[0], out.fd(), error.fd()};
  const std::optional<int> code = Child(std::move(words), setup).wait();
  return {code, out.text(), error.text()};
}

}  // namespace uniqbench
