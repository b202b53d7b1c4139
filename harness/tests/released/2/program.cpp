// Uses every public name that release 2 added.
#include <array>
#include <iostream>
#include <source_location>
#include <uniq/like.hpp>
#include <uniq/unique.hpp>
#include <vector>

namespace {

using Ints = std::vector<std::int64_t>;
const Ints ids{5, 3, 5, 3, 3};
const Ints segments{0, 3, 3, 5};
int failures = 0;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "line " << where.line() << " does not hold\n";
  ++failures;
}

Ints ints(const uniq::Array<std::int64_t>& array) { return {array.begin(), array.end()}; }

void typed_calls() {
  const auto tables =
      uniq::unique_segments(ids, segments, {.order = uniq::Order::first, .positions = true});
  expect(ints(tables.values) == Ints{5, 3, 3} && ints(tables.group_offsets) == Ints{0, 2, 2, 3});
  expect(ints(tables.positions) == Ints{0, 2, 1, 3, 4});

  const uniq::FillValue fill = std::int64_t{-1};
  expect(ints(uniq::unique(ids, {.size = 4, .fill_value = fill}).values) == Ints{3, 5, -1, -1});
  expect(ints(uniq::unique(ids, {.size = 3, .pad_with_first = true}).values) == Ints{3, 5, 3});
  expect(uniq::find_preset("jax").pad_with_first);
}

void calls_with_own_memory() {
  const uniq::InputView input{
      .data = ids.data(), .size = ids.size(), .dtype = uniq::DType::int64, .segments = segments};
  const uniq::UntypedResult result =
      uniq::unique(input, {.positions = true}, uniq::default_backend());
  expect(result.positions.bytes() == 40 && result.group_offsets.bytes() == 32);

  std::array<std::int64_t, 5> values{};
  std::array<std::int64_t, 5> positions{};
  std::array<std::int64_t, 4> group_offsets{};
  const uniq::OutputViews outputs{.values = {values.data(), sizeof values},
                                  .positions = {positions.data(), sizeof positions},
                                  .group_offsets = {group_offsets.data(), sizeof group_offsets}};
  uniq::Workspace workspace;
  expect(uniq::default_backend().run(input, {.positions = true}, outputs, workspace) == 3);
  expect(positions[0] == 1 && group_offsets[3] == 3);

  static_assert(uniq::Output::positions != uniq::Output::group_offsets);
  static_assert(std::is_base_of_v<std::runtime_error, uniq::InputChanged>);
}

}  // namespace

int main() {
  typed_calls();
  calls_with_own_memory();
  uniq::release_kept_memory();
  return failures == 0 ? 0 : 1;
}
