// Copies strings between their other forms and one buffer with offsets, as `Strings` has them.
#pragma once

#include <nanobind/nanobind.h>

namespace bindings {

/// Adds `pack_objects`, `pack_string_dtype`, `pack_views`, `take_strings` and `unpack_strings` to
/// the module. All but the last return a pair of offsets and data.
void define_packing(nanobind::module_& module);

}  // namespace bindings
