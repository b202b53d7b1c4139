#include "settings.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "arguments.hpp"
#include "uniq/detail/names.hpp"

namespace bindings {
namespace {

std::string_view entry_name(const char* name) { return name; }
std::string_view entry_name(const auto& entry) { return entry.name; }

/// Returns the entry that `value` names, or null if `value` is None.
template <class Entries>
const typename Entries::value_type* find(const char* name, nb::handle value,
                                         const Entries& entries) {
  const auto text = as_text(name, value);
  if (!text) return nullptr;
  for (const auto& entry : entries) {
    if (entry_name(entry) == *text) return &entry;
  }
  std::string message = std::string(name) + " must be one of ";
  for (const auto& entry : entries) message.append(entry_name(entry)).append(", ");
  throw std::invalid_argument(message + "not " + nb::repr(value).c_str());
}

template <class Enum>
std::optional<Enum> as_enum(const char* name, nb::handle value) {
  const auto& names = uniq::detail::names<Enum>;
  const auto* found = find(name, value, names);
  if (found == nullptr) return std::nullopt;
  return static_cast<Enum>(found - names.data());
}

const uniq::Backend* backend_unless_auto(nb::handle name) {
  return as_text("backend", name) == "auto" ? nullptr : find("backend", name, uniq::backends());
}

std::optional<uniq::Policy> as_policy(nb::handle backend) {
  if (!nb::isinstance<uniq::Policy>(backend) || !nb::inst_ready(backend)) return std::nullopt;
  return nb::cast<const uniq::Policy&>(backend);
}

int from_the_front(std::int64_t axis, std::size_t rank) {
  const auto dimensions = static_cast<std::int64_t>(rank);
  if (axis < -dimensions || axis >= dimensions) {
    throw std::invalid_argument("axis " + std::to_string(axis) + " is out of bounds for a " +
                                std::to_string(rank) + "-dimensional input");
  }
  return static_cast<int>(axis < 0 ? axis + dimensions : axis);
}

}  // namespace

Settings::Settings(nb::handle order, nb::handle nan, nb::handle inverse, nb::handle counts,
                   nb::handle first_index, nb::handle axis, nb::handle index_type,
                   nb::handle backend, nb::handle threads, nb::handle like, nb::handle padded,
                   nb::handle positions, nb::handle size, nb::handle fill_value)
    : order_(as_enum<uniq::Order>("order", order)),
      nan_(as_enum<uniq::NanRule>("nan", nan)),
      inverse_(as_flag("inverse", inverse)),
      counts_(as_flag("counts", counts)),
      first_index_(as_flag("first_index", first_index)),
      axis_(as_integer("axis", axis, std::numeric_limits<std::int64_t>::min())),
      index_type_(as_enum<uniq::IndexType>("index_type", index_type)),
      threads_(as_integer("threads", threads, 1)),
      padded_(as_flag("padded", padded)),
      positions_(as_flag("positions", positions)),
      size_(as_integer("size", size, 0)),
      fill_value_(as_number("fill_value", fill_value)),
      policy_(as_policy(backend)),
      backend_(policy_ ? nullptr : backend_unless_auto(backend)),
      preset_(find("like", like, uniq::presets())) {}

uniq::Options Settings::options(uniq::DType dtype, std::size_t rank) const {
  std::optional<int> axis;
  if (axis_) axis = from_the_front(*axis_, rank);
  const uniq::Options base = preset_ != nullptr ? preset_->options(dtype, rank, axis)
                                                : uniq::Options{.inverse = true, .counts = true};
  const bool padded = padded_.value_or(base.padded);
  if (fill_value_ && !size_ && !padded) {
    throw std::invalid_argument("fill_value pads nothing without a size; give size or padded=True");
  }
  return {.order = order_.value_or(base.order),
          .nan = nan_.value_or(base.nan),
          .index_type = index_type_.value_or(base.index_type),
          .inverse = inverse_.value_or(base.inverse),
          .counts = counts_.value_or(base.counts),
          .first_index = first_index_.value_or(base.first_index),
          .threads = threads(),
          .axis = axis,
          .padded = padded,
          .positions = positions_.value_or(false),
          .size = size_,
          .fill_value = fill_value_,
          .pad_with_first = base.pad_with_first};
}

unsigned Settings::threads() const {
  constexpr std::int64_t max_threads = std::numeric_limits<int>::max();
  return static_cast<unsigned>(std::min(threads_.value_or(0), max_threads));
}

const uniq::Backend& Settings::backend(const uniq::InputView& input,
                                       const uniq::Options& options) const {
  if (policy_) return policy_->choose(input, options);
  const bool host = input.memory == uniq::Memory::host;
  if (backend_ == nullptr) return host ? uniq::default_backend() : uniq::find_backend("gpu_auto");
  if (backend_->memory() != input.memory) {
    throw std::invalid_argument("backend " + std::string(backend_->name) +
                                (host ? " runs on a GPU, but the input is in host memory"
                                      : " runs on the CPU, but the input is on a GPU"));
  }
  return *backend_;
}

bool Settings::group_count_output() const {
  return preset_ != nullptr &&
         std::ranges::any_of(preset_->outputs, [](const auto& named) { return !named.output; });
}

}  // namespace bindings
