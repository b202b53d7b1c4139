// Restores what is lost when elements become keys, once for all CPU backends. Both zeros share a
// key, and so do all NaNs and all true bytes, but the values must have the bits of the group's
// first element. Under NanRule::distinct, each NaN must also get a group of its own. The fix-up
// makes an extra pass only if the input has a -0.0, a NaN or a true byte other than 1.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "call/codec.hpp"
#include "call/outputs.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// Sets `array[begin + i]` to `value_at(i)` for each i below `size`. It does nothing if the array
/// is null.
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
  bool needs_fixup = false;
  std::array<Key, 2> shared_bits{};  ///< Indexed by Codec::shared_index.

  /// Writes one group. `count` matters only if counts are asked for, and `first` only if
  /// `Job::needs_first()`.
  void set(std::size_t group, Key key, std::size_t count, std::size_t first) const {
    outputs.set(group, bits_of(key), count, first);
  }

  /// Sets the value of group `begin + i` from `key_at(i)`, for each i below `size`.
  template <class KeyAt>
  void set_values(std::size_t begin, std::size_t size, KeyAt key_at) const {
    vectorised([self = *this, values = outputs.values + begin, size, key_at] {
      const auto set_each = [&](auto bits_of) {
        for (std::size_t i = 0; i < size; ++i) values[i] = bits_of(static_cast<Key>(key_at(i)));
      };
      // The loops of the first two cases have no branch, so they are vectorised.
      if (self.codec.encoding == Encoding::integer) {
        set_each([flip = self.codec.flip](Key key) { return static_cast<Key>(key ^ flip); });
      } else if (!self.needs_fixup) {
        set_each([&](Key key) { return self.codec.decode(key); });
      } else {
        set_each([&](Key key) { return self.bits_of(key); });
      }
    });
  }

  Key bits_of(Key key) const {
    const int shared = needs_fixup ? codec.shared_index(key) : -1;
    return shared < 0 ? codec.decode(key) : shared_bits[static_cast<std::size_t>(shared)];
  }
};

template <class Key>
class FloatFixup {
 public:
  FloatFixup(const Call& call, Codec<Key> codec)
      : call_(call),
        bits_(static_cast<const Key*>(call.input.data), call.input.size),
        codec_(codec) {}

  /// Claims the outputs for `groups` groups, with room for the NaNs that `finish` splits off.
  GroupWriter<Key> open(std::size_t groups, bool needs_fixup);

  /// Splits the NaN group if the call asks for that, and returns the number of groups.
  std::size_t finish(IndexArray inverse);

 private:
  std::array<Key, 2> scan_input();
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

}  // namespace uniq::detail
