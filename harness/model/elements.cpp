#include "model/elements.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cmath>
#include <limits>

namespace uniqbench {

using uniq::DType;

DTypeKind kind_of(DType dtype) {
  switch (dtype) {
    case DType::boolean: return DTypeKind::boolean;
    case DType::string: return DTypeKind::string;
    case DType::int8:
    case DType::int16:
    case DType::int32:
    case DType::int64: return DTypeKind::signed_integer;
    case DType::uint8:
    case DType::uint16:
    case DType::uint32:
    case DType::uint64: return DTypeKind::unsigned_integer;
    case DType::float16:
    case DType::bfloat16:
    case DType::float32:
    case DType::float64: break;
  }
  return DTypeKind::floating;
}

FloatFormat float_format(DType dtype) {
  if (dtype == DType::float16) return {5, 10};
  if (dtype == DType::bfloat16) return {8, 7};
  return dtype == DType::float32 ? FloatFormat{8, 23} : FloatFormat{11, 52};
}

std::int64_t signed_value(DType dtype, std::uint64_t bits) {
  const std::size_t unused = 64 - 8 * uniq::size_of(dtype);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

double float_value(DType dtype, std::uint64_t bits) {
  if (dtype == DType::float64) return std::bit_cast<double>(bits);
  if (dtype == DType::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (dtype == DType::bfloat16) return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
  const auto exponent = static_cast<int>((bits >> 10) & 31);
  const auto mantissa = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(1024 + mantissa, exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(mantissa, -24);
  if (exponent == 31) {
    magnitude = mantissa == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint64_t float_bits(DType dtype, double value) {
  const FloatFormat format = float_format(dtype);
  const std::uint64_t sign = std::signbit(value) ? format.sign() : 0;
  if (value == 0) return sign;
  const int exponent = std::ilogb(value);
  const double fraction = std::ldexp(std::fabs(value), -exponent) - 1;
  const int biased = exponent + format.bias();
  return sign | (static_cast<std::uint64_t>(biased) << format.mantissa_bits) |
         static_cast<std::uint64_t>(std::ldexp(fraction, format.mantissa_bits));
}

std::string element_text(DType dtype, std::uint64_t bits) {
  const DTypeKind kind = kind_of(dtype);
  if (kind == DTypeKind::signed_integer) return std::to_string(signed_value(dtype, bits));
  if (kind != DTypeKind::floating) return std::to_string(bits);
  const double value = float_value(dtype, bits);
  if (std::isnan(value)) return fmt::format("NaN({:#x})", bits);
  if (dtype == DType::float64) return fmt::format("{}", value);
  return fmt::format("{}", static_cast<float>(value));
}

std::string content_hash(Elements elements) {
  // `Inputs` stores the offsets of strings just before their data, so one range covers both.
  const std::size_t head = elements.offsets.size_bytes();
  const void* start =
      head > 0 ? elements.offsets.data() : static_cast<const void*>(elements.bytes.data());
  return fmt::format("{:016x}", XXH3_64bits(start, head + elements.bytes.size()));
}

}  // namespace uniqbench
