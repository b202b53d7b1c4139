#include "composite/grouping.hpp"

#include "call/slices.hpp"
#include "runtime/call_state.hpp"

namespace uniq::detail {
namespace {

DType unsigned_dtype(std::size_t bytes) {
  if (bytes == 1) return DType::uint8;
  return bytes == 4 ? DType::uint32 : DType::uint64;
}

IndexType working_index_type(const Call& call, std::size_t elements) {
  if (call.options.inverse) return call.options.index_type;
  const bool narrow = elements <= CallState::of(call.workspace).tuning.narrow_positions;
  return narrow ? IndexType::int32 : IndexType::int64;
}

}  // namespace

Grouping::Grouping(const Call& checked)
    : call(checked),
      elements(slices_of(checked).count),
      index_type_(working_index_type(checked, elements)),
      inverse_data_(claim_output(checked, Output::inverse, elements)) {
  inverse = {inverse_data_, index_type_};
}

void Grouping::find(Kernel kernel, const void* keys, std::size_t key_bytes, Order order,
                    bool needs_inverse) {
  if (needs_inverse) open_inverse();
  const Options options{.order = order,
                        .index_type = index_type_,
                        .inverse = needs_inverse || call.options.inverse,
                        .counts = call.options.counts,
                        .first_index = true,
                        .threads = call.options.threads};
  const OutputViews outputs{
      .memory = call.outputs.memory,
      .inverse = {inverse_data_, elements * size_of(index_type_)},
      .allocate = [this](Output output, std::size_t bytes) { return borrow(output, bytes); }};
  const InputView input{keys, elements, unsigned_dtype(key_bytes), call.input.memory};
  size = kernel({input, options, outputs, call.workspace, call.stream});
  memory_[static_cast<std::size_t>(Output::values)] = {};
  counts = indices(Output::counts);
  first = indices(Output::first_index);
}

IndexArray Grouping::open_inverse() {
  if (!inverse) {
    inverse_data_ = borrow(Output::inverse, elements * size_of(index_type_));
    inverse = {inverse_data_, index_type_};
  }
  return inverse;
}

void Grouping::derive_from_inverse(std::size_t groups) {
  size = groups;
  first = {borrow(Output::first_index, size * size_of(index_type_)), index_type_};
  // If the input changed, a group may have no element left.
  for (std::size_t id = 0; id < size; ++id) first.set(id, 0);
  if (call.options.counts) {
    counts = {borrow(Output::counts, size * size_of(index_type_)), index_type_};
    for (std::size_t id = 0; id < size; ++id) counts.set(id, 0);
  }
  for (std::size_t i = elements; i-- > 0;) {
    const std::size_t id = inverse.get(i);
    first.set(id, i);
    if (counts) counts.set(id, counts.get(id) + 1);
  }
}

void* Grouping::borrow(Output output, std::size_t bytes) {
  Scratch<std::byte>& block = memory_.at(static_cast<std::size_t>(output));
  block = {};
  block = {pool_of(call.workspace), bytes, call.outputs.memory};
  return block.data();
}

IndexArray Grouping::indices(Output output) const {
  return {memory_.at(static_cast<std::size_t>(output)).data(), index_type_};
}

}  // namespace uniq::detail
