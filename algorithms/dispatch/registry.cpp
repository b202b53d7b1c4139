#include "dispatch/registry.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace uniq {

std::span<const Backend> backends() {
  static const std::array all{
#define UNIQ_CPU_BACKEND(name) definitions::name.backend(),
#define UNIQ_CUDA_BACKEND(name, origin) UNIQ_CPU_BACKEND(name)
#include "dispatch/backends.def"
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
  static const Backend automatic = definitions::automatic.backend();
  return automatic;
}

}  // namespace uniq
