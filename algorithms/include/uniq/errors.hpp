// What a call can throw, besides std::invalid_argument for a broken precondition.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace uniq {

/// The backend cannot run on this machine or in this build.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The backend declines this request.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A CUDA call failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call noticed that something wrote to its input while it ran. Not every change is noticed.
class InputChanged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Host memory, device memory or a workspace's limit ran out.
class OutOfMemory : public std::bad_alloc {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it only holds the text.
  explicit OutOfMemory(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Unlike a string, it is copied without throwing.
};

}  // namespace uniq
