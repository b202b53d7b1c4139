// Each of our parsers, with what is done with its result. scripts/dev/fuzz searches them with
// libFuzzer, and the tests run them on inputs/, which has the seeds and what was once a fault.
#pragma once

#include <string_view>

namespace uniqbench::fuzz {

/// `target` is the name of a folder in inputs/. Returns whether the bytes were accepted. A refusal
/// of the documented kind is caught, and any other exception is a fault.
bool accepts(std::string_view target, std::string_view bytes);

}  // namespace uniqbench::fuzz
