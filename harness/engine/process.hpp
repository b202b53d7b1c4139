// A worker's process: starting it, exchanging messages with it, and watching its time and memory.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/messages.hpp"
#include "os/files.hpp"

namespace uniqbench {

struct Limits {
  double seconds = 120;            ///< The longest wait for the reply to one message.
  std::uint64_t memory_bytes = 0;  ///< The most private resident memory. 0 allows all that is free.
};

struct WorkerCommand {
  std::string program;  ///< A path, or a name to find on the PATH.
  std::vector<std::string> words;
  std::string tunables{};  ///< Settings of glibc, which the user's GLIBC_TUNABLES override.
  bool silenced = false;   ///< Its standard output is dropped, and not passed to standard error.
};

/// This program's `worker` command.
WorkerCommand own_worker();

/// A child that speaks the worker protocol. It dies with this object, and with this
/// process however that ends.
class WorkerProcess {
 public:
  WorkerProcess(WorkerCommand command, const Limits& limits, std::uint64_t hash_seed);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// Returns the text of the reply. Throws CellFailure if the worker dies or passes a limit first.
  std::string ask(const Message& message, const std::vector<int>& files = {},
                  double extra_seconds = 0);

  /// Like `ask`, but returns nothing once `seconds` have passed. The worker must then not be
  /// reused.
  std::optional<std::string> ask_within(const Message& message, double seconds);

  pid_t server() const { return server_; }
  std::uint64_t private_bytes() const;
  /// Throws CellFailure if `used` is over the limit.
  void check_memory(std::uint64_t used) const;

 private:
  std::optional<std::string> exchange(const Message& message, const std::vector<int>& files,
                                      double seconds);
  bool wait_for_reply(double seconds) const;
  [[noreturn]] void report_death();

  Limits limits_;
  Descriptor socket_;
  pid_t pid_ = 0;
  pid_t server_ = 0;  ///< The process that replies. Behind a wrapper script it is not `pid_`.
  bool busy_ = false;
};

/// From now on Ctrl-C, a hang-up or SIGTERM ends the worker at work, prints `last_message` and ends
/// this process by that signal.
void stop_on_interrupt(const std::string& last_message);

}  // namespace uniqbench
