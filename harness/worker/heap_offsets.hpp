// Makes the addresses of a worker's heap depend on a seed, and not on chance.
#pragma once

#include <cstdint>

namespace uniqbench {

/// Moves the end of the heap, and the address of the next large mapping, to seeded offsets within a
/// huge page. Those offsets decide which blocks share a huge page, and where glibc finds room for
/// an aligned one, which changes a process's times and its peak memory. With address randomisation
/// the offsets would differ in each process. Without it, a harmless rebuild would shift them in
/// every process, and look like a change of speed.
void seed_heap_offsets(std::uint64_t seed);

}  // namespace uniqbench
