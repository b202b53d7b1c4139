// Strings as offsets and data, and the last stage of a backend that groups them itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "core/emit_groups.hpp"

namespace uniq::core {

struct Strings {
  explicit Strings(const InputView& input)
      : data(static_cast<const char*>(input.data)), offsets(input.offsets), size(input.size) {}

  std::string_view operator[](std::size_t i) const {
    return {data + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }

  const char* data;
  const std::int64_t* offsets;
  std::size_t size;
};

/// Gives each string its group's id, and returns the number of groups.
using NumberStrings = std::function<std::size_t(const Strings&, IndexArray ids)>;

/// The body of a `string_kernel` whose ids are `by_first` or `by_key`.
std::size_t answer_numbered(const Call& call, Arrangement arrangement, const NumberStrings& number);

}  // namespace uniq::core
