// Strings as offsets and data, and the two ways to group them: through a kernel for integers, or by
// a backend's own code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "call/changing_input.hpp"
#include "emit/emit_groups.hpp"

namespace uniq::detail {

struct Strings {
  explicit Strings(const InputView& input)
      : data(static_cast<const char*>(input.data)),
        offsets(input.offsets),
        size(input.size),
        data_bytes(read_once(offsets[size])) {
    require_unchanged(data_bytes <= input.data_bytes);
  }

  /// The offsets were in order when the call began, but may have changed since.
  std::string_view operator[](std::size_t i) const {
    const auto begin = static_cast<std::size_t>(read_once(offsets[i]));
    const auto end = static_cast<std::size_t>(read_once(offsets[i + 1]));
    require_unchanged(begin <= end && end <= data_bytes);
    return {data + begin, end - begin};
  }

  const char* data;
  const std::int64_t* offsets;
  std::size_t size;
  std::size_t data_bytes;  ///< The last offset.
};

/// Groups the strings of a non-empty input by calling `kernel` on their hashes, writes the outputs
/// and returns the number of groups.
std::size_t unique_strings(Kernel kernel, const Call& call);

/// Writes each string's group id to `ids`, and returns the number of groups.
using AssignIds = std::function<std::size_t(const Strings&, IndexArray ids)>;

/// The body of a `string_kernel`: it calls `assign_ids`, and writes the outputs. `id_order` must be
/// `by_first` or `by_key`.
std::size_t unique_strings_by(const Call& call, IdOrder id_order, const AssignIds& assign_ids);

}  // namespace uniq::detail
