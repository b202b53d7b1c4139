// What the program says on standard error.
//
// The Python package runs the program with UNIQBENCH_MESSAGES=json. Each warning and error is then
// one line of JSON with its "kind" and its "message", from which Python makes its own warnings and
// exceptions.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/plan_checks.hpp"

namespace uniqbench {

/// What is at fault in an error.
enum class ErrorKind : std::uint8_t { input, memory, environment };

void inform(std::string_view text);
void warn(std::string_view text);
void complain(std::string_view text, ErrorKind kind = ErrorKind::input);

void print_notices(const PlanNotices& notices);
void warn_unless_release(std::string_view who, std::string_view build_type);

}  // namespace uniqbench
