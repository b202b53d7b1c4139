#include "cli/cli.hpp"
#include "uniq/peers.hpp"

int main(int argc, char** argv) {
  return uniqbench::run_program(argc, argv, uniq::backends_and_peers());
}
