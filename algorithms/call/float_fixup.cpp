#include "call/float_fixup.hpp"

#include "call/changing_input.hpp"
#include "runtime/call_state.hpp"

namespace uniq::detail {

template <class Key>
GroupWriter<Key> FloatFixup<Key>::open(std::size_t groups, bool needs_fixup) {
  const std::array<Key, 2> shared_bits = needs_fixup ? scan_input() : std::array<Key, 2>{};
  require_unchanged(groups + later_nans_ <= bits_.size());
  groups_ = groups;
  outputs_ = claim_group_outputs<Key>(call_, groups + later_nans_);
  if (later_nans_ > 0 && call_.options.order == Order::first && !outputs_.first_index) {
    private_first_ = Scratch<std::int64_t>(pool_of(call_.workspace), groups + later_nans_);
    outputs_.first_index = IndexArray(private_first_.data(), IndexType::int64);
  }
  return {outputs_, codec_, needs_fixup, shared_bits};
}

template <class Key>
std::size_t FloatFixup<Key>::finish(IndexArray inverse) {
  if (later_nans_ == 0) return groups_;
  if (outputs_.counts) {
    std::size_t nan_group = groups_ - 1;
    for (; !codec_.is_nan(outputs_.values[nan_group]); --nan_group) {
      require_unchanged(nan_group > 0);
    }
    outputs_.counts.set(nan_group, 1);
  }
  if (call_.options.order == Order::first) {
    interleave_nans(inverse);
  } else {
    append_nans(inverse);
  }
  return groups_ + later_nans_;
}

/// Finds the first element with each shared key, and counts the NaNs that need a new group.
template <class Key>
std::array<Key, 2> FloatFixup<Key>::scan_input() {
  std::array<Key, 2> shared_bits{};
  std::array<bool, 2> found{};
  const bool split = codec_.splits_nans(call_.options.nan);
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    const int index = codec_.shared_index(codec_.encode(bits_[i]));
    if (index < 0) continue;
    const auto shared = static_cast<std::size_t>(index);
    const bool nan = shared == 1;
    if (!found[shared]) {
      found[shared] = true;
      shared_bits[shared] = bits_[i];
      if (nan) first_nan_ = i;
      if (codec_.encoding == Encoding::boolean || (found[0] && found[1] && !split)) break;
    } else if (nan && split) {
      ++later_nans_;
    }
  }
  return shared_bits;
}

template <class Key>
void FloatFixup<Key>::append_nans(IndexArray inverse) {
  const std::span<const Key> bits = bits_;
  const Codec<Key> codec = codec_;
  const std::size_t end = groups_ + later_nans_;
  std::size_t group = groups_;
  for (std::size_t i = first_nan_ + 1; i < bits.size(); ++i) {
    if (!codec.is_nan(bits[i])) continue;
    require_unchanged(group < end);
    outputs_.set(group, bits[i], 1, i);
    if (inverse) inverse.set(i, group);
    ++group;
  }
  require_unchanged(group == end);
}

/// For first order: inserts each later NaN among the groups by its position. It works from the
/// back, so that the groups can move in place.
template <class Key>
void FloatFixup<Key>::interleave_nans(IndexArray inverse) {
  const std::span<const Key> bits = bits_;
  const Codec<Key> codec = codec_;
  const Scratch<std::size_t> moved_to(pool_of(call_.workspace), inverse ? groups_ : 0);
  std::size_t unmoved = groups_;
  std::size_t target = groups_ + later_nans_;
  for (std::size_t i = bits.size() - 1; i > first_nan_; --i) {
    if (codec.is_nan(bits[i])) {
      require_unchanged(target > unmoved);
      outputs_.set(--target, bits[i], 1, i);
      if (inverse) inverse.set(i, target);
    } else if (outputs_.first_index.get(unmoved - 1) == i) {
      require_unchanged(unmoved > 1);  // The first group starts at position 0, and stays.
      --unmoved;
      outputs_.set(--target, bits[i], outputs_.counts ? outputs_.counts.get(unmoved) : 0, i);
      if (inverse) moved_to[unmoved] = target;
    }
  }
  require_unchanged(target == unmoved);
  if (!inverse) return;
  const std::size_t moved_groups = groups_ - unmoved;
  for (std::size_t i = first_nan_ + 1; i < bits.size(); ++i) {
    const std::size_t group = inverse.get(i);
    const bool moved = group - unmoved < moved_groups;
    if (moved && !codec.is_nan(bits[i])) inverse.set(i, moved_to[group]);
  }
}

template class FloatFixup<std::uint8_t>;
template class FloatFixup<std::uint16_t>;
template class FloatFixup<std::uint32_t>;
template class FloatFixup<std::uint64_t>;

}  // namespace uniq::detail
