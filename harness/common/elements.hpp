// Arrays of any dtype, handled as bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "uniq/types.hpp"

namespace uniqbench {

static_assert(std::endian::native == std::endian::little,
              "elements are widened by copying bytes, and content hashes depend on byte order");

/// A view of one array.
struct Elements {
  uniq::DType dtype = uniq::DType::int64;
  std::span<const std::byte> bytes{};

  std::size_t size() const { return bytes.size() / uniq::size_of(dtype); }

  /// The element's bits, extended with zeros.
  std::uint64_t bits(std::size_t i) const {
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

/// One or more inputs of the same dtype and size, which a backend is given in turn.
struct Inputs {
  uniq::DType dtype = uniq::DType::int64;
  std::size_t size = 0;
  std::size_t count = 0;
  std::vector<std::byte> bytes{};

  Elements operator[](std::size_t input) const {
    const std::size_t length = size * uniq::size_of(dtype);
    return {dtype, std::span(bytes).subspan(input * length, length)};
  }

  /// Adds an input from its elements' bits, which are cut to the dtype's width.
  void append(std::span<const std::uint64_t> elements);
};

enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating };
Kind kind_of(uniq::DType dtype);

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

/// The value, with its bits where the value alone does not tell them.
std::string element_text(uniq::DType dtype, std::uint64_t bits);

/// XXH3-64, as 16 hexadecimal digits.
std::string content_hash(std::span<const std::byte> bytes);

}  // namespace uniqbench
