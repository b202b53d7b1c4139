// Living inside an interpreter that has other threads, forks and shuts down.
#pragma once

#include <nanobind/nanobind.h>

namespace bindings {

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// `Options::threads` for a call that asks for `wanted`. It needs the GIL.
unsigned threads_in_this_process(unsigned wanted);

}  // namespace bindings
