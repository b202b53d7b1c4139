// A call as a CPU backend sees it: keys to read, and groups to write.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "call/codec.hpp"
#include "call/float_fixup.hpp"
#include "call/instantiate.hpp"
#include "call/outputs.hpp"
#include "runtime/call_state.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"
#include "uniq/backend.hpp"

namespace uniq::detail {

/// Keys are encoded this many at a time, into a buffer that stays in the L1 cache.
inline constexpr std::size_t block_size = 512;
/// The alignment of that buffer. No vector load then straddles two cache lines, wherever the stack
/// happens to lie.
inline constexpr std::size_t block_alignment = 32;

/// A backend reads every key, calls `open_groups` once, and then writes each group and the inverse.
/// It treats all NaNs as one key. emit/emit_groups.hpp and emit/emit_runs.hpp can do the writing
/// for it.
///
/// A backend may try a route, a function named `..._route`, that can give up. A route that gives up
/// has claimed no output but the inverse, so another route can start afresh. A route that succeeds
/// puts its name in `state.route`.
template <class Key>
class Job {
 public:
  explicit Job(const Call& checked)
      : call(checked),
        options(checked.options),
        size(checked.input.size),
        state(CallState::of(checked.workspace)),
        pool(state.pool),
        tuning(state.tuning),
        inverse(claim_indices(checked, Output::inverse, size)),
        bits_(static_cast<const Key*>(checked.input.data)),
        codec_(checked.input.dtype, options.nan),
        fixup_(checked, codec_) {}

  const Call& call;
  const Options& options;
  const std::size_t size;
  CallState& state;
  Pool& pool;
  const Tuning& tuning;
  const IndexArray inverse;

  /// Whether a group's first position must be known, to report it or to rank by it.
  bool needs_first() const { return options.first_index || options.order == Order::first; }

  /// A bound on the number of groups that a backend finds.
  std::size_t max_groups() const { return max_distinct<Key>(size); }

  /// Encodes the elements from `begin` on into `keys`. Threads may call it at the same time.
  void load(std::size_t begin, std::span<Key> keys) {
    switch (codec_.encoding) {
      case Encoding::integer: load_as<Encoding::integer>(begin, keys); break;
      case Encoding::boolean: load_as<Encoding::boolean>(begin, keys); break;
      case Encoding::float_by_value: load_as<Encoding::float_by_value>(begin, keys); break;
      case Encoding::float_by_bits: load_as<Encoding::float_by_bits>(begin, keys); break;
    }
  }

  bool has_integers() const { return codec_.encoding == Encoding::integer; }

  /// The input's elements, not encoded.
  const Key* elements() const { return bits_; }

  // Unlike `load`, these two do not notice an element that needs the fix-up. So a backend must
  // still load every key, unless they are integers.
  Key key_of(Key element) const { return codec_.encode(element); }
  Key key_at(std::size_t position) const { return key_of(bits_[position]); }

  /// Returns the elements of the block after the one at `begin`, for a loop to prefetch while it
  /// works. Otherwise the next `load` would wait for memory. Near the end of the input it returns
  /// the first block instead.
  const Key* block_after(std::size_t begin) const {
    return bits_ + (begin + 2 * block_size <= size ? begin + block_size : 0);
  }

  /// Calls `visit(position of the first key, keys)` for each block of [begin, end), in order.
  template <class Visit>
  void for_each_block(std::size_t begin, std::size_t end, Visit&& visit) {
    alignas(block_alignment) std::array<Key, block_size> buffer;
    for (; begin < end; begin += block_size) {
      const std::span<Key> keys(buffer.data(), std::min(block_size, end - begin));
      load(begin, keys);
      visit(begin, std::span<const Key>(keys));
    }
  }

  /// Calls `visit(position, key)` for each element of [begin, end), in order.
  template <class Visit>
  void for_each_key(std::size_t begin, std::size_t end, Visit&& visit) {
    for_each_block(begin, end, [&](std::size_t base, std::span<const Key> keys) {
      for (std::size_t i = 0; i < keys.size(); ++i) visit(base + i, keys[i]);
    });
  }

  GroupWriter<Key> open_groups(std::size_t count) {
    return fixup_.open(count, needs_fixup_.load(std::memory_order_relaxed));
  }

  /// Completes the outputs, and returns the number of groups.
  std::size_t finish() { return fixup_.finish(inverse); }

 private:
  template <Encoding Known>
  void load_as(std::size_t begin, std::span<Key> keys) {
    const bool needs_fixup = vectorised([codec = codec_, bits = bits_ + begin, keys] {
      Key any = 0;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const Key element = bits[i];
        keys[i] = codec.template encode_as<Known>(element);
        any |= static_cast<Key>(codec.template needs_fixup<Known>(element));
      }
      return any != 0;
    });
    if (needs_fixup) needs_fixup_.store(true, std::memory_order_relaxed);
  }

  const Key* bits_;
  Codec<Key> codec_;
  FloatFixup<Key> fixup_;
  std::atomic<bool> needs_fixup_ = false;
};

/// The kernel of a CPU backend that is written as `Algorithm<Key, Pos>::run(Job<Key>&)`. `Pos` is
/// an unsigned type that holds any position, id or count, with its top bit to spare.
template <template <class Key, class Pos> class Algorithm>
std::size_t cpu_kernel(const Call& call) {
  return with_key_type(call.input.dtype, [&]<class Key>() {
    Job<Key> job(call);
    if (job.size <= job.tuning.narrow_positions) {
      Algorithm<Key, std::uint32_t>::run(job);
    } else {
      Algorithm<Key, std::uint64_t>::run(job);
    }
    return job.finish();
  });
}

}  // namespace uniq::detail
