// Releases the GIL in a way that is safe while the interpreter shuts down.
#pragma once

#include <nanobind/nanobind.h>

namespace bindings {

/// Other Python threads can run while this object lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

}  // namespace bindings
