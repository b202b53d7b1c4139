#include "process.hpp"

#include <pthread.h>
#include <unistd.h>

namespace bindings {

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Before 3.14, a Python that is shutting down ends a daemon thread here by unwinding it, which
    // would abort the process. Later ones let it sleep, and so do we.
    while (true) pause();
  }
}

unsigned threads_in_this_process(unsigned wanted) {
  // A fork copies TBB's locks without the threads that may hold them. So once TBB may have started,
  // children keep away from it.
  static bool forked = false;
  if (wanted != 1) {
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
  }
  return forked ? 1 : wanted;
}

}  // namespace bindings
