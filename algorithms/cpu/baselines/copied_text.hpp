#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "call/changing_input.hpp"
#include "composite/strings.hpp"
#include "runtime/scratch.hpp"

namespace uniq::cpu {

/// Strings whose text lies in a private copy. std::sort and std::set can run outside their memory
/// if a string changes between two comparisons. The copy prevents that, and costs little next to
/// the comparisons.
class CopiedText {
 public:
  CopiedText(detail::Pool& pool, const detail::Strings& strings)
      : strings_(strings),
        source_(strings[0].data()),
        copy_(pool, strings.data + strings.data_bytes - source_) {
    std::copy_n(source_, copy_.size(), copy_.data());
  }

  std::string_view operator[](std::size_t i) const {
    const std::string_view text = strings_[i];
    detail::require_unchanged(text.data() >= source_);
    return {copy_.data() + (text.data() - source_), text.size()};
  }

 private:
  detail::Strings strings_;
  const char* source_;  ///< Where the first string starts.
  detail::Scratch<char> copy_;
};

}  // namespace uniq::cpu
