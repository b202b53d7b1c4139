// The command line: it parses the flags, runs one subcommand, and turns its errors into exit codes.
#pragma once

#include <span>

#include "uniq/backend.hpp"

namespace uniqbench {

/// Runs the whole program, with these as its built-in backends. Returns its exit code.
int run_program(int argc, char** argv, std::span<const uniq::Backend> backends);

}  // namespace uniqbench
