#include "core/registry.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace uniq {

std::span<const Backend> backends() {
  static const std::array all{
#define UNIQ_CPU_BACKEND(name) builtin::name.backend(),
#define UNIQ_CUDA_BACKEND UNIQ_CPU_BACKEND
#include "core/backends.def"
  };
  return all;
}

const Backend& find_backend(std::string_view name) {
  for (const Backend& backend : backends()) {
    if (backend.name == name) return backend;
  }
  std::string message = "no backend is named '" + std::string(name) + "'; there are:";
  for (const Backend& backend : backends()) message.append(" ").append(backend.name);
  throw std::invalid_argument(message);
}

const Backend& default_backend() {
  static const Backend automatic = builtin::automatic.backend();
  return automatic;
}

}  // namespace uniq
