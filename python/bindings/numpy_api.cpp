// This file defines the module's one table of NumPy's functions.
#define UNIQ_DEFINE_NUMPY_API
#include "numpy_api.hpp"

void bindings::import_numpy() {
  if (PyArray_ImportNumPyAPI() != 0) throw nanobind::python_error();
}
