// What it takes to give the answer of another framework's operator. docs/frameworks.md has the
// table.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "uniq/types.hpp"
#include "uniq/views.hpp"

namespace uniq {

struct Preset {
  struct Named {
    std::string_view name;
    std::optional<Output> output;  ///< Nothing for the number of groups, an index of shape (1,).
  };

  std::string_view name;
  std::span<const Named> outputs;  ///< In the framework's order.
  Order order = Order::sorted;
  NanRule nan = NanRule::merge;
  /// Where the elements are rows: with an axis, in an input of several dimensions.
  NanRule nan_in_rows = nan;
  IndexType index_type = IndexType::int64;
  IndexType index_type_for_int64 = index_type;
  bool padded = false;
  /// Without an axis, the inverse has the input's shape.
  bool shaped_inverse = false;

  /// With all of its outputs, for an input of this dtype and number of dimensions.
  Options options(DType dtype, std::size_t rank = 1, std::optional<int> axis = {}) const;
};

std::span<const Preset> presets();

/// Throws std::invalid_argument if there is none of that name.
const Preset& find_preset(std::string_view name);

}  // namespace uniq
