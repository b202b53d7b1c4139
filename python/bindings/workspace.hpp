#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

#include "uniq/workspace.hpp"

namespace bindings {

/// A workspace that refuses a second thread and a second GPU. The GIL guards the fields that track
/// them.
class Workspace {
 public:
  explicit Workspace(std::optional<std::size_t> limit_bytes)
      : limit_bytes_(limit_bytes),
        inner_(limit_bytes.value_or(std::numeric_limits<std::size_t>::max())) {}

  std::optional<std::size_t> limit_bytes() const { return limit_bytes_; }

  /// Gives one thread the use of the workspace while it lives.
  class Lease {
   public:
    explicit Lease(Workspace& owner, std::optional<int> gpu = {}) : owner_(owner) {
      if (owner.leased_) throw std::runtime_error("the workspace is in use by another thread");
      if (gpu && owner.gpu_.value_or(*gpu) != *gpu) {
        throw std::invalid_argument("the workspace serves GPU " + std::to_string(*owner.gpu_) +
                                    ", but the input is on GPU " + std::to_string(*gpu));
      }
      if (gpu) owner.gpu_ = gpu;
      owner.leased_ = true;
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { owner_.leased_ = false; }

    uniq::Workspace& get() const { return owner_.inner_; }

   private:
    Workspace& owner_;
  };

 private:
  std::optional<std::size_t> limit_bytes_;
  uniq::Workspace inner_;
  bool leased_ = false;
  std::optional<int> gpu_;
};

}  // namespace bindings
