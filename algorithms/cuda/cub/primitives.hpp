// CUB's sort, encode and scan on workspace memory. They are slow to compile, so only
// primitives.cu sees CUB. All sizes are at least 1, and fit an int; a scan's may be one more.
#pragma once

#include <cstddef>

#include "cuda/job.hpp"

namespace uniq::gpu {

/// Sorts unsigned keys by their low `bits` bits, stably. `payload` moves with them unless it is
/// empty. Either array may come back as another block of memory.
template <class Key>
void radix_sort(const Queue& queue, detail::Scratch<Key>& keys, detail::Scratch<Pos>& payload,
                int bits);

/// Writes each run's key and length, and returns the number of runs. It waits for the stream.
template <class Key>
Pos encode_runs(const Queue& queue, const detail::Scratch<Key>& keys, Key* run_keys, Pos* lengths);

/// `out[i]` becomes the sum of `in` before i. The two are the same array, or do not overlap.
void exclusive_sum(const Queue& queue, const Pos* in, Pos* out, std::size_t size);

}  // namespace uniq::gpu
