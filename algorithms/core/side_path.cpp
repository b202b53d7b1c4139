#include "core/side_path.hpp"

namespace uniq::core {

template <class Key>
GroupWriter<Key> SidePath<Key>::open(std::size_t groups, bool irregular) {
  const std::array<Key, 2> shared_bits = irregular ? survey() : std::array<Key, 2>{};
  groups_ = groups;
  outputs_ = claim_group_outputs<Key>(call_, groups + later_nans_);
  if (later_nans_ > 0 && call_.options.order == Order::first && !outputs_.first_index) {
    private_first_ = Scratch<std::int64_t>(Pool::of(call_.workspace), groups + later_nans_);
    outputs_.first_index = IndexArray(private_first_.data(), IndexType::int64);
  }
  return {outputs_, codec_, irregular, shared_bits};
}

template <class Key>
std::size_t SidePath<Key>::finish(IndexArray inverse) {
  if (later_nans_ == 0) return groups_;
  if (outputs_.counts) {
    std::size_t nan_group = groups_ - 1;
    while (!codec_.is_nan(outputs_.values[nan_group])) --nan_group;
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
std::array<Key, 2> SidePath<Key>::survey() {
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
void SidePath<Key>::append_nans(IndexArray inverse) {
  std::size_t group = groups_;
  for (std::size_t i = first_nan_ + 1; i < bits_.size(); ++i) {
    if (!codec_.is_nan(bits_[i])) continue;
    outputs_.set(group, bits_[i], 1, i);
    if (inverse) inverse.set(i, group);
    ++group;
  }
}

/// Merges the later NaNs into the groups by position, from the back, so that it works in place.
template <class Key>
void SidePath<Key>::interleave_nans(IndexArray inverse) {
  const Scratch<std::size_t> moved_to(Pool::of(call_.workspace), inverse ? groups_ : 0);
  std::size_t unmoved = groups_;
  std::size_t target = groups_ + later_nans_;
  for (std::size_t i = bits_.size() - 1; i > first_nan_; --i) {
    if (codec_.is_nan(bits_[i])) {
      outputs_.set(--target, bits_[i], 1, i);
      if (inverse) inverse.set(i, target);
    } else if (outputs_.first_index.get(unmoved - 1) == i) {
      --unmoved;
      outputs_.set(--target, bits_[i], outputs_.counts ? outputs_.counts.get(unmoved) : 0, i);
      if (inverse) moved_to[unmoved] = target;
    }
  }
  if (!inverse) return;
  for (std::size_t i = first_nan_ + 1; i < bits_.size(); ++i) {
    const std::size_t group = inverse.get(i);
    if (group >= unmoved && !codec_.is_nan(bits_[i])) inverse.set(i, moved_to[group]);
  }
}

template class SidePath<std::uint8_t>;
template class SidePath<std::uint16_t>;
template class SidePath<std::uint32_t>;
template class SidePath<std::uint64_t>;

}  // namespace uniq::core
