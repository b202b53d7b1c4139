#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

#include "uniq/workspace.hpp"

namespace bindings {

/// A workspace that refuses a second thread and a second GPU. The GIL guards its own fields.
class Workspace {
 public:
  explicit Workspace(std::size_t limit_bytes) : inner_(limit_bytes) {}

  /// The sole right to use it.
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
  uniq::Workspace inner_;
  bool leased_ = false;
  std::optional<int> gpu_;
};

}  // namespace bindings
