#include "explain/perf.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "explain/perf_text.hpp"
#include "os/system.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

constexpr int start_milliseconds = 30'000;

std::string first_words_of(const std::string& message) {
  const std::size_t start = message.starts_with("Error:\n") ? message.find('\n') + 1 : 0;
  return message.substr(start, std::min<std::size_t>(message.find('\n', start) - start, 200));
}

}  // namespace

AttachedPerf::AttachedPerf(std::vector<std::string> words, const std::vector<pid_t>& processes) {
  // perf starts with its events off. It takes commands on its standard input, and answers there.
  words.insert(words.end(), {"--pid", fmt::format("{}", fmt::join(processes, ",")), "--delay", "-1",
                             "--control", "fd:0,0"});
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw PerfFailure(with_errno("perf cannot be started"));
  }
  control_ = Descriptor(ends[0]);
  {
    const Descriptor far_end(ends[1]);
    perf_.emplace(std::move(words), ChildSetup{.streams = {far_end.get(), out_.fd(), error_.fd()}});
  }
  constexpr std::string_view command = "enable\n";
  send(control_.get(), command.data(), command.size(), MSG_NOSIGNAL);
  pollfd watched{control_.get(), POLLIN, 0};
  if (poll(&watched, 1, start_milliseconds) <= 0) throw PerfFailure("perf did not start in time");
  char answer = 0;
  if (recv(control_.get(), &answer, 1, 0) != 1) report_failure();
}

void AttachedPerf::report_failure() {
  const std::optional<int> code = perf_ ? perf_->wait() : std::nullopt;
  const std::string message = error_.text();
  if (!code && message.empty()) {
    throw PerfFailure("perf is not installed (Debian's package is linux-perf)");
  }
  if (message.find("perf_event_paranoid") == std::string::npos) {
    throw PerfFailure("perf failed: " + first_words_of(message));
  }
  const std::string level = first_line("/proc/sys/kernel/perf_event_paranoid");
  throw PerfFailure(parse_number(level) > 2
                        ? "perf has no permission (sysctl kernel.perf_event_paranoid=2 gives it)"
                        : "perf has no permission (a container needs --cap-add PERFMON)");
}

const Capture& AttachedPerf::stop() {
  if (perf_) {
    perf_->interrupt();
    perf_->wait();
  }
  return out_;
}

std::vector<std::string> sampling_words() {
  // The software clock also works in virtual machines. Stacks are unwound from a copy of their top,
  // since optimised code has no frame pointers. The other flags keep perf out of the home folder.
  return {"perf",          "record",      "--output",     "-",
          "--event",       "cpu-clock",   "--count",      std::to_string(sample_period_ns),
          "--call-graph",  "dwarf,16384", "--no-buildid", "--no-buildid-cache",
          "--no-bpf-event"};
}

std::vector<std::string> counting_words() {
  std::vector<std::string> words{"perf", "stat", "--field-separator", ";", "--log-fd", "1"};
  for (const HardwareCounter& counter : hardware_counters) {
    words.insert(words.end(), {"--event", counter.event});
  }
  return words;
}

std::string samples_text(const Capture& recording) {
  const Descriptor input(open(recording.path().c_str(), O_RDONLY | O_CLOEXEC));
  ChildOutput output =
      output_of({"perf", "script", "--input", "-", "--fields", "pid,event,ip,sym,dso", "--inline"},
                {.streams = {input.get()}, .unset = {"DEBUGINFOD_URLS"}});
  if (output.code != 0) throw PerfFailure("perf failed: " + first_words_of(output.error));
  return std::move(output.out);
}

}  // namespace uniqbench
