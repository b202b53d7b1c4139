// Arrays of any dtype, whose elements are handled as bit patterns.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "uniq/types.hpp"

namespace uniqbench {

static_assert(std::endian::native == std::endian::little,
              "elements are widened by copying bytes, and content hashes depend on byte order");

/// A view of one array.
struct Elements {
  uniq::DType dtype = uniq::DType::int64;
  std::span<const std::byte> bytes{};
  std::span<const std::size_t> shape{};      ///< Empty for one dimension.
  std::span<const std::int64_t> offsets{};   ///< Only for strings.
  std::span<const std::int64_t> segments{};  ///< As in uniq::InputView, but always on the host.

  std::size_t size() const {
    return dtype == uniq::DType::string ? offsets.size() - 1 : bytes.size() / uniq::size_of(dtype);
  }

  std::string_view string(std::size_t i) const {
    return {reinterpret_cast<const char*>(bytes.data()) + offsets[i],
            static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }

  /// The element's bits, extended with zeros.
  [[gnu::always_inline]] std::uint64_t bits(std::size_t i) const {
    switch (uniq::size_of(dtype)) {
      case 1: return load<std::uint8_t>(i);
      case 2: return load<std::uint16_t>(i);
      case 4: return load<std::uint32_t>(i);
      default: return load<std::uint64_t>(i);
    }
  }

 private:
  template <class T>
  T load(std::size_t i) const {
    T value{};
    std::memcpy(&value, bytes.data() + i * sizeof(T), sizeof(T));
    return value;
  }
};

enum class DTypeKind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating, string };
DTypeKind kind_of(uniq::DType dtype);

struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + mantissa_bits); }
  std::uint64_t infinity() const { return sign() - (std::uint64_t{1} << mantissa_bits); }
};
FloatFormat float_format(uniq::DType dtype);

std::int64_t signed_value(uniq::DType dtype, std::uint64_t bits);
/// Exact: a double holds every float16, bfloat16 and float32.
double float_value(uniq::DType dtype, std::uint64_t bits);
/// For zero, or a normal number that the dtype holds exactly.
std::uint64_t float_bits(uniq::DType dtype, double value);

/// The value, followed by its bits if several bit patterns print alike, as NaNs do.
std::string element_text(uniq::DType dtype, std::uint64_t bits);

/// XXH3-64 of its bytes, with any offsets before them, as 16 hexadecimal digits.
std::string content_hash(Elements elements);

}  // namespace uniqbench
