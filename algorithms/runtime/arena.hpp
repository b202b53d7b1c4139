// One block of memory that is lent out in pieces, so that it serves any set of arrays that fits in
// it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "uniq/memory.hpp"

namespace uniq::detail {

class Arena {
 public:
  /// CUDA aligns its own allocations to this. On the host it keeps threads off each other's cache
  /// lines.
  static constexpr std::size_t alignment = 256;

  Arena() = default;
  explicit Arena(Allocation block) : block_(std::move(block)) { lent_.reserve(usual_pieces); }

  std::size_t bytes() const { return block_.bytes(); }
  bool is_idle() const { return lent_.empty(); }

  /// Returns memory from the first gap that is large enough, or null if there is none.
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

  /// Does nothing if `data` is not from this arena.
  void give_back(const void* data) noexcept {
    std::erase_if(lent_, [&](const Piece& piece) { return block_.data() + piece.begin == data; });
  }

  void give_back_all() noexcept { lent_.clear(); }

 private:
  static constexpr std::size_t usual_pieces = 256;

  struct Piece {
    std::size_t begin;
    std::size_t end;
  };

  Allocation block_;
  std::vector<Piece> lent_;  ///< Ascending.
};

}  // namespace uniq::detail
