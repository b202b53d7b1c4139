// The program's exit codes, and the exceptions that lead to them.
#pragma once

#include <stdexcept>

namespace uniqbench {

inline constexpr int exit_ok = 0;
inline constexpr int exit_finding = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_environment = 3;

/// The user's arguments or files are at fault. Ends the program with `exit_bad_input`.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine is at fault. Ends the program with `exit_environment`.
class EnvironmentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine has too little memory for the task.
class MemoryError : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

}  // namespace uniqbench
