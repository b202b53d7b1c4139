// The one file that holds the table.
#define UNIQ_DEFINE_NUMPY_API
#include "numpy_api.hpp"

void bindings::import_numpy() {
  if (PyArray_ImportNumPyAPI() != 0) throw nanobind::python_error();
}
