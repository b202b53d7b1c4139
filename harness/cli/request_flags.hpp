// The flags that say what a call asks for.
#pragma once

#include <string>

#include "cli/flag.hpp"
#include "config/request_choices.hpp"

namespace uniqbench {

/// `default_outputs` is what the help of --outputs gives as its default.
Flags request_flags(RequestChoices& choices, const std::string& default_outputs);

}  // namespace uniqbench
