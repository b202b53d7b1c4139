#include "engine/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string_view>

#include "model/outcome.hpp"
#include "os/channel.hpp"
#include "os/system.hpp"

namespace uniqbench {
namespace {

/// How often a waiting parent looks at the worker's memory. A look takes about 30 microseconds.
constexpr int poll_milliseconds = 50;
constexpr int exit_milliseconds = 2000;
constexpr int exit_cannot_start = 127;
constexpr std::array interrupts{SIGINT, SIGTERM, SIGHUP};

std::atomic<pid_t> latest_worker = 0;
std::string interrupt_message;

/// Returns its wait status.
int end_process(pid_t pid) {
  kill(pid, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

void on_interrupt(int signal) {
  if (const pid_t pid = latest_worker.exchange(0)) end_process(pid);
  [[maybe_unused]] const auto ignored =
      write(STDERR_FILENO, interrupt_message.data(), interrupt_message.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Left alone, glibc decides from a process's past whether to keep freed memory, so a new process
/// and an old one differ. These settings never trim the heap, and take blocks from it up to 32 MiB,
/// which is the size that glibc itself comes to in a long-running program. They are set from
/// outside so that they also hold for Python, and for another build under `ab`.
constexpr std::string_view keep_freed_memory =
    "glibc.malloc.trim_threshold=0x800000000000:glibc.malloc.mmap_threshold=0x2000000";

/// Of two settings with one name, the later holds.
std::string tunables_for(const WorkerCommand& command) {
  const char* users = std::getenv("GLIBC_TUNABLES");
  std::vector<std::string_view> parts{command.tunables, users != nullptr ? users : "",
                                      keep_freed_memory};
  std::erase(parts, "");
  return fmt::format("GLIBC_TUNABLES={}", fmt::join(parts, ":"));
}

/// Google Benchmark takes its flags from BENCHMARK_* variables, which would change the method.
std::vector<std::string> worker_environment(const WorkerCommand& command, std::uint64_t hash_seed) {
  std::vector<std::string> entries{fmt::format("UNIQ_HASH_SEED={}", hash_seed),
                                   tunables_for(command)};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("BENCHMARK_") && !text.starts_with("UNIQ_HASH_SEED=") &&
        !text.starts_with("GLIBC_TUNABLES=")) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

[[noreturn]] void become_worker(pid_t parent, int socket, const WorkerCommand& command,
                                char* const* words, char* const* environment) {
  // A terminal signals the whole process group. The parent must see that first, or it would record
  // the worker's end as a crash.
  for (const int signal : interrupts) std::signal(signal, SIG_IGN);
  const bool ready = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
                     dup2(socket, worker_socket_fd) >= 0 &&
                     fcntl(worker_socket_fd, F_SETFD, 0) == 0;
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  dup2(command.silenced ? nothing : STDERR_FILENO, STDOUT_FILENO);  // Keeps our output clean.
  if (ready) execvpe(command.program.c_str(), words, environment);
  _exit(exit_cannot_start);
}

}  // namespace

WorkerCommand own_worker() {
  // Unlike the program's path, this stays the same build if the file is replaced meanwhile.
  return {"/proc/self/exe", {"uniqbench", "worker"}};
}

WorkerProcess::WorkerProcess(WorkerCommand command, const Limits& limits, std::uint64_t hash_seed)
    : limits_(limits) {
  if (limits_.memory_bytes == 0) limits_.memory_bytes = available_memory();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw EnvironmentError(with_errno("cannot start a worker"));
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  ask_for_senders(socket_);
  std::vector<std::string> entries = worker_environment(command, hash_seed);
  const std::vector<char*> environment = pointers_to(entries);
  const std::vector<char*> words = pointers_to(command.words);

  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw EnvironmentError(with_errno("cannot start a worker"));
  if (pid_ == 0) {
    become_worker(parent, far_end.get(), command, words.data(), environment.data());
  }
  server_ = pid_;
  // If memory runs out between two of our checks, the kernel should end the worker and nothing
  // else.
  std::ofstream(fmt::format("/proc/{}/oom_score_adj", pid_)) << "1000";
}

WorkerProcess::~WorkerProcess() {
  if (pid_ == 0) return;
  latest_worker = 0;
  // An idle worker exits when its socket closes. It gets time for that, so that a profiler or a
  // sanitizer that runs in it can write its report.
  socket_ = Descriptor();
  for (int waited = 0; !busy_ && waited < exit_milliseconds; ++waited) {
    if (waitpid(pid_, nullptr, WNOHANG) != 0) return;
    poll(nullptr, 0, 1);
  }
  end_process(pid_);
}

std::string WorkerProcess::ask(const Message& message, const std::vector<int>& files,
                               double extra_seconds) {
  if (auto reply = exchange(message, files, limits_.seconds + extra_seconds)) {
    return std::move(*reply);
  }
  throw CellFailure(Status::timeout,
                    fmt::format("no answer within the limit of {} s", limits_.seconds));
}

std::optional<std::string> WorkerProcess::ask_within(const Message& message, double seconds) {
  return seconds < limits_.seconds ? exchange(message, {}, seconds) : ask(message);
}

std::optional<std::string> WorkerProcess::exchange(const Message& message,
                                                   const std::vector<int>& files, double seconds) {
  latest_worker = pid_;
  busy_ = true;
  if (!send_packet(socket_, encode_message(message), files)) report_death();
  if (!wait_for_reply(seconds)) return std::nullopt;
  auto reply = receive_packet(socket_);
  if (!reply) report_death();
  busy_ = false;
  if (reply->sender > 0) server_ = reply->sender;
  return std::move(reply->text);
}

std::uint64_t WorkerProcess::private_bytes() const {
  return proc_bytes(fmt::format("/proc/{}/status", server_), "RssAnon");
}

void WorkerProcess::check_memory(std::uint64_t used) const {
  if (used <= limits_.memory_bytes) return;
  throw CellFailure(Status::out_of_memory,
                    fmt::format("it took {}, over the limit of {}", bytes_text(used),
                                bytes_text(limits_.memory_bytes)));
}

bool WorkerProcess::wait_for_reply(double seconds) const {
  using Clock = std::chrono::steady_clock;
  pollfd watched{socket_.get(), POLLIN, 0};
  for (double waited = 0; waited < seconds;) {
    const auto start = Clock::now();
    if (poll(&watched, 1, poll_milliseconds) > 0) return true;
    check_memory(private_bytes());
    // A longer gap means that both processes were suspended, as by Ctrl-Z.
    waited += std::min(1.0, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return false;
}

void WorkerProcess::report_death() {
  // A dying process closes its socket after its exit status is fixed, so the kill changes nothing.
  latest_worker = 0;
  const int status = end_process(std::exchange(pid_, 0));
  if (WIFEXITED(status) && WEXITSTATUS(status) == exit_cannot_start) {
    throw CellFailure(Status::crashed, "the worker's program cannot be started");
  }
  if (WIFEXITED(status)) {
    throw CellFailure(Status::crashed,
                      fmt::format("the worker exited with code {}", WEXITSTATUS(status)));
  }
  if (WTERMSIG(status) == SIGKILL) {
    throw CellFailure(Status::out_of_memory,
                      "the worker was killed, most likely by the kernel for lack of memory");
  }
  throw CellFailure(Status::crashed, fmt::format("the worker died of signal {} ({})",
                                                 WTERMSIG(status), strsignal(WTERMSIG(status))));
}

void stop_on_interrupt(const std::string& last_message) {
  interrupt_message = last_message;
  for (const int signal : interrupts) {
    // If SIGHUP is ignored, nohup did that on purpose, so it stays ignored. An ignored SIGINT does
    // not, because a shell without job control ignores it for every command in the background.
    if (std::signal(signal, on_interrupt) == SIG_IGN && signal == SIGHUP) {
      std::signal(signal, SIG_IGN);
    }
  }
}

}  // namespace uniqbench
