// A string of up to 7 bytes is its own key, with its length. Only longer ones are hashed and
// compared, as wide_keys.hpp describes.
#include "core/strings.hpp"

#include <bit>
#include <cstring>

#include "core/layers.hpp"
#include "core/wide_keys.hpp"

namespace uniq::core {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t word_bytes = 8;
constexpr std::size_t string_weight = 2;

struct WideStrings {
  /// Up to 8 bytes from `at` on, with zeros after them. One load is cheaper than an exact copy.
  std::uint64_t word_at(const char* at, std::size_t bytes) const {
    std::uint64_t word = 0;
    if (static_cast<std::size_t>(data_end - at) >= word_bytes) {
      std::memcpy(&word, at, word_bytes);
      const std::size_t half = 4 * std::min(bytes, word_bytes);  // A shift by 64 is undefined.
      return word & ~(~std::uint64_t{0} << half << half);
    }
    if (bytes > 0) std::memcpy(&word, at, bytes);
    return word;
  }

  void hash(std::size_t begin, std::size_t end, std::uint64_t* keys) const {
    const auto pack_and_see_if_long = [self = *this, keys](std::size_t i) {
      const std::string_view text = self.strings[i];
      keys[i] = self.word_at(text.data(), text.size()) | (std::uint64_t{text.size()} << 56);
      return text.size() >= word_bytes;
    };
    for_each_chosen(begin, end, pack_and_see_if_long,
                    [&](std::size_t i) { keys[i] = hasher(strings[i].data(), strings[i].size()); });
  }

  bool equal(std::size_t a, std::size_t b) const { return strings[a] == strings[b]; }
  /// The standard compares characters as unsigned.
  bool less(std::size_t a, std::size_t b) const { return strings[a] < strings[b]; }

  std::uint64_t digit(std::size_t position, std::size_t level) const {
    std::string_view text = strings[position];
    text.remove_prefix(std::min(text.size(), level * word_bytes));
    return __builtin_bswap64(word_at(text.data(), text.size()));
  }

  Strings strings;
  ByteHasher hasher;
  const char* data_end = strings.data + strings.offsets[strings.size];
};

std::size_t write_strings(const Strings& strings, const Grouping& groups, const GroupOrder& order) {
  const Call& call = groups.call;
  write_indices(groups, order);
  const std::size_t length = call.options.padded ? groups.elements : groups.size;
  auto* offsets = static_cast<std::int64_t*>(claim_output(call, Output::offsets, length + 1));
  offsets[0] = 0;
  for (std::size_t place = 0; place < groups.size; ++place) {
    offsets[place + 1] = offsets[place] + std::ssize(strings[source_of(groups, order, place)]);
  }
  std::fill(offsets + groups.size + 1, offsets + length + 1, offsets[groups.size]);

  auto* values = static_cast<char*>(claim_output(call, Output::values, offsets[groups.size]));
  parallel_for(call, groups.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      std::ranges::copy(strings[source_of(groups, order, place)], values + offsets[place]);
    }
  });
  return groups.size;
}

}  // namespace

std::size_t answer_strings(const Backend& backend, const Call& call) {
  const auto own_kernel = Definition::of(backend).string_kernel;
  if (own_kernel != nullptr && call.options.order != Order::consecutive) return own_kernel(call);
  const WideStrings wide{Strings(call.input), ByteHasher(call)};
  Grouping groups(call);
  const GroupOrder order = WideGroups(wide, groups, string_weight).find(backend);
  return write_strings(wide.strings, groups, order);
}

std::size_t answer_numbered(const Call& call, Arrangement arrangement,
                            const NumberStrings& number) {
  const WideStrings wide{Strings(call.input), ByteHasher(call)};
  Grouping groups(call);
  groups.tally(number(wide.strings, groups.open_inverse()));
  const GroupOrder order = WideGroups(wide, groups, string_weight).arrange(arrangement);
  return write_strings(wide.strings, groups, order);
}

}  // namespace uniq::core
