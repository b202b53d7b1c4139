#include "cli/cli.hpp"

int main(int argc, char** argv) { return uniqbench::run_program(argc, argv, uniq::backends()); }
