// Arrow's C data interface, shown to Python as it is. uniqbench/_from_arrow.py interprets it.
#pragma once

#include <nanobind/nanobind.h>

namespace bindings {

/// Adds `ArrowArray`, `arrow_array` and `arrow_chunks` to the module.
void define_arrow(nanobind::module_& module);

}  // namespace bindings
