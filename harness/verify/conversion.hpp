// A hard input in another dtype, for a backend that does not take its own.
#pragma once

#include "model/inputs.hpp"

namespace uniqbench {

/// Strings stay strings. Floats stay floats, since their cases are about NaNs and zeros.
bool is_convertible(uniq::DType from, uniq::DType to);

/// Equal keys stay equal, and others stay apart as far as the new width allows. A NaN, an infinity
/// or a zero stays one, with its sign.
Inputs convert(const Inputs& inputs, uniq::DType dtype);

}  // namespace uniqbench
