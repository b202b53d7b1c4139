#include "uniq/workspace.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/call_state.hpp"
#include "uniq/detail/kernel.hpp"

namespace uniq {

struct Workspace::Parts {
  explicit Parts(std::size_t limit_bytes) : pool(limit_bytes) {}

  detail::Pool pool;
  detail::CallState state{pool};
};

Workspace::Workspace(std::size_t limit_bytes) : parts_(std::make_unique<Parts>(limit_bytes)) {}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

std::size_t Workspace::bytes() const { return parts_ ? parts_->pool.held() : 0; }
std::size_t Workspace::peak_bytes() const { return parts_ ? parts_->pool.peak() : 0; }
std::string_view Workspace::route() const { return parts_ ? parts_->state.route : ""; }

detail::CallState& detail::CallState::of(Workspace& workspace) {
  if (!workspace.parts_) throw std::invalid_argument("the workspace was moved from");
  return workspace.parts_->state;
}

ScratchBlock::ScratchBlock(Workspace& workspace, Memory memory, std::size_t bytes)
    : pool_(detail::pool_of(workspace)),
      data_(pool_.borrow(memory, std::max<std::size_t>(bytes, 1))) {}

ScratchBlock::~ScratchBlock() { pool_.give_back(data_); }

}  // namespace uniq
