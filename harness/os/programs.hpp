// Runs other programs. Workers have their own class, in engine/process.hpp.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace uniqbench {

struct ChildSetup {
  fs::path folder{};  ///< Its current folder. Empty means this process's.
  /// The descriptors that become its standard input, output and error. -1 keeps this process's.
  std::array<int, 3> streams{-1, -1, -1};
  std::vector<std::string> unset{};  ///< Variables to leave out of its environment.
};

/// A program from the PATH. It is ended with this object, and with this process.
class Child {
 public:
  explicit Child(std::vector<std::string> words, const ChildSetup& setup = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void interrupt() const;
  /// Returns its exit code, or nothing if it did not start or a signal ended it.
  std::optional<int> wait();

 private:
  pid_t pid_ = 0;
  Descriptor start_failure_;  ///< A pipe that has a byte if the program could not be started.
};

/// Runs a program with this one's standard streams, and returns what `Child::wait` does.
std::optional<int> run_child(std::vector<std::string> words);

/// A file in memory that a child writes to.
class Capture {
 public:
  Capture();

  int fd() const { return file_.get(); }
  /// A name by which the file can be opened and read from its start.
  fs::path path() const;
  /// Without any white space at its end.
  std::string text() const;

 private:
  Descriptor file_;
};

struct ChildOutput {
  std::optional<int> code;
  std::string out;
  std::string error;
};

/// Runs a program, and collects its standard output and error.
ChildOutput output_of(std::vector<std::string> words, ChildSetup setup = {});

}  // namespace uniqbench
