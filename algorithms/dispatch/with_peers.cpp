// This file is compiled into the target uniq_peers, and not into the library.
#include "dispatch/registry.hpp"
#include "uniq/peers.hpp"

std::vector<uniq::Backend> uniq::backends_and_peers() {
  std::vector<Backend> all(backends().begin(), backends().end());
#define UNIQ_PEER(name) all.push_back(definitions::name.backend());
#include "dispatch/backends.def"
  return all;
}
