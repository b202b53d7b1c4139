#include "call/slices.hpp"

#include <algorithm>

namespace uniq::detail {

std::string axis_problem(const Request& request) {
  const auto rank = std::max<std::ptrdiff_t>(1, std::ssize(request.shape));
  const int axis = request.options.axis.value_or(0);
  if (axis >= -rank && axis < rank) return {};
  return "axis " + std::to_string(axis) + " is out of range for an input of " +
         std::to_string(rank) + (rank == 1 ? " dimension" : " dimensions");
}

Slices slices_of(const Request& request) {
  const auto shape = request.shape;
  if (!request.options.axis || shape.size() < 2) return {.count = request.size};
  const int given = *request.options.axis;
  const auto axis = static_cast<std::size_t>(given < 0 ? given + std::ssize(shape) : given);
  Slices slices{.count = shape[axis]};
  if (request.size == 0) {
    slices.inner = 0;  // The other extents may be of any size, and must not drive a loop.
    return slices;
  }
  for (const std::size_t extent : shape.first(axis)) slices.outer *= extent;
  for (const std::size_t extent : shape.subspan(axis + 1)) slices.inner *= extent;
  return slices;
}

}  // namespace uniq::detail
