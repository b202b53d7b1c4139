// Type-erased, non-owning views of a call's input and outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "uniq/types.hpp"

namespace uniq {

/// Contiguous elements in C order, aligned to their size. A backend never writes to them.
struct InputView {
  const void* data = nullptr;
  std::size_t size = 0;  ///< In elements.
  DType dtype = DType::int64;
  Memory memory = Memory::host;
  /// The extents, whose product is `size`. Empty means one dimension. The input is read flat.
  std::span<const std::size_t> shape{};
  /// Where each element starts in `data`, for dtypes of varying width. Null for fixed widths.
  const std::int64_t* offsets = nullptr;
};

enum class Output : std::uint8_t { values, inverse, counts, first_index };

/// Room for one output, aligned to its element size. Room for n elements always suffices.
struct OutputBuffer {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Where the results go. `Options` says which are wanted; the others are left alone.
struct OutputViews {
  Memory memory = Memory::host;
  OutputBuffer values{};
  OutputBuffer inverse{};
  OutputBuffer counts{};
  OutputBuffer first_index{};
  /// If not null, receives the number of groups. It lies in `memory` too.
  std::int64_t* group_count = nullptr;
  /// Supplies each wanted output that has no buffer. It is called at most once per output, on the
  /// calling thread, with the exact size, and not at all for an empty output.
  std::function<void*(Output, std::size_t bytes)> allocate{};
};

}  // namespace uniq
