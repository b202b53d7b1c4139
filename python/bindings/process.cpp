#include "process.hpp"

#include <unistd.h>

namespace bindings {

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Before 3.14, a Python that is shutting down ends a daemon thread here by unwinding its stack,
    // which would abort the process. Later versions put the thread to sleep for ever, and so does
    // this.
    while (true) pause();
  }
}

}  // namespace bindings
