// One block that is lent out in slices, so that it serves any arrays that fit it together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "uniq/memory.hpp"

namespace uniq::core {

class Arena {
 public:
  /// What CUDA gives an allocation. On the host it keeps threads off each other's cache lines.
  static constexpr std::size_t alignment = 256;

  Arena() = default;
  explicit Arena(Allocation block) : block_(std::move(block)) { lent_.reserve(usual_slices); }

  std::size_t bytes() const { return block_.bytes(); }
  bool is_idle() const { return lent_.empty(); }

  /// From the first gap that fits. Null if none does.
  void* borrow(std::size_t size) {
    if (size > bytes()) return nullptr;
    size = (size + alignment - 1) / alignment * alignment;
    std::size_t begin = 0;
    auto next = lent_.begin();
    for (; next != lent_.end() && next->begin - begin < size; ++next) begin = next->end;
    if (bytes() - begin < size) return nullptr;
    lent_.insert(next, {begin, begin + size});
    return block_.data() + begin;
  }

  /// It ignores memory that is not its own.
  void give_back(const void* data) noexcept {
    std::erase_if(lent_, [&](const Slice& slice) { return block_.data() + slice.begin == data; });
  }

  void give_back_all() noexcept { lent_.clear(); }

 private:
  static constexpr std::size_t usual_slices = 256;

  struct Slice {
    std::size_t begin;
    std::size_t end;
  };

  Allocation block_;
  std::vector<Slice> lent_;  ///< Ascending.
};

}  // namespace uniq::core
