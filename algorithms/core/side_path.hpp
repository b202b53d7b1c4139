// What keys cannot say, handled once for all CPU backends: the bits of the first zero, NaN and true
// byte, and NaNs that are each a group. An input without such elements pays for no extra pass.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/codec.hpp"
#include "core/isa.hpp"
#include "core/outputs.hpp"
#include "core/pool.hpp"

namespace uniq::core {

/// Sets `array[begin + i]` to `value_at(i)` for each i below `size`, unless the array is nothing.
template <class ValueAt>
void store(IndexArray array, std::size_t begin, std::size_t size, ValueAt value_at) {
  array.with_type([&]<class Index>(Index* data) {
    vectorised([out = data + begin, size, value_at] {
      for (std::size_t i = 0; i < size; ++i) out[i] = static_cast<Index>(value_at(i));
    });
  });
}

template <class Key>
struct GroupWriter {
  GroupOutputs<Key> outputs;
  Codec<Key> codec;
  bool irregular = false;
  std::array<Key, 2> shared_bits{};  ///< Indexed by Codec::shared_index.

  /// `count` must be right if counts are asked for, and `first` if `Job::needs_first()`.
  void set(std::size_t group, Key key, std::size_t count, std::size_t first) const {
    outputs.set(group, bits_of(key), count, first);
  }

  /// The same for the groups from `begin` on. Null `counts` are all 1.
  template <class Pos>
  void set_all(std::size_t begin, std::span<const Key> keys, Pos* counts, Pos* first) const {
    vectorised([self = *this, values = outputs.values + begin, keys] {
      for (std::size_t i = 0; i < keys.size(); ++i) values[i] = self.bits_of(keys[i]);
    });
    store(outputs.counts, begin, keys.size(),
          [counts](std::size_t i) { return counts != nullptr ? counts[i] : 1; });
    store(outputs.first_index, begin, keys.size(), [first](std::size_t i) { return first[i]; });
  }

  Key bits_of(Key key) const {
    const int shared = irregular ? codec.shared_index(key) : -1;
    return shared < 0 ? codec.decode(key) : shared_bits[static_cast<std::size_t>(shared)];
  }
};

template <class Key>
class SidePath {
 public:
  SidePath(const Call& call, Codec<Key> codec)
      : call_(call),
        bits_(static_cast<const Key*>(call.input.data), call.input.size),
        codec_(codec) {}

  /// Claims the outputs for `groups` groups, with room for the NaNs that `finish` splits off.
  GroupWriter<Key> open(std::size_t groups, bool irregular);

  /// Splits the NaN group if the call asks for that, and returns the number of groups.
  std::size_t finish(IndexArray inverse);

 private:
  std::array<Key, 2> survey();
  void append_nans(IndexArray inverse);
  void interleave_nans(IndexArray inverse);

  const Call& call_;
  std::span<const Key> bits_;
  Codec<Key> codec_;
  GroupOutputs<Key> outputs_;
  Scratch<std::int64_t> private_first_;
  std::size_t groups_ = 0;
  std::size_t first_nan_ = 0;
  std::size_t later_nans_ = 0;
};

}  // namespace uniq::core
