// NumPy's C interface, with one table of its functions for the whole module.
#pragma once

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL uniqbench_numpy_api
#ifndef UNIQ_DEFINE_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace bindings {

/// Imports NumPy, and fills the table of its functions.
void import_numpy();

/// Takes ownership of the result of a C function of NumPy or Python. If that is null, it raises the
/// function's error.
inline nanobind::object checked(PyObject* made) {
  if (made == nullptr) throw nanobind::python_error();
  return nanobind::steal(made);
}

}  // namespace bindings
