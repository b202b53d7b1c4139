#include "call.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "current_gpu.hpp"
#include "process.hpp"
#include "uniq/detail/checks.hpp"
#include "uniq/detail/device.hpp"
#include "uniq/detail/kernel.hpp"
#include "uniq/detail/many.hpp"

namespace bindings {
namespace {

/// TensorFlow aborts on a tensor that is aligned to less.
constexpr std::size_t block_alignment = 64;

std::size_t product(Shape shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

uniq::Memory memory_of(const Input& input) {
  return input.gpu ? uniq::Memory::device : uniq::Memory::host;
}

/// The dtype as the caller sees it: fixed-width text counts as strings.
uniq::DType seen_dtype(const Input& input) {
  return input.characters ? uniq::DType::string : input.dtype;
}

struct Answer {
  std::size_t groups = 0;
  std::array<std::optional<Block>, uniq::output_count> blocks;
  std::optional<Block> group_count;

  std::optional<Block>& operator[](uniq::Output output) {
    return blocks.at(static_cast<std::size_t>(output));
  }
};

Answer compute(const uniq::Backend& backend, const Input& input, uniq::Options options,
               uniq::Workspace& workspace, const Wrapper& wrapper) {
  // Fixed-width text is rows of characters.
  std::vector<std::size_t> rows;
  if (input.characters) {
    rows = options.axis ? std::vector(input.shape.begin(), input.shape.end())
                        : std::vector{product(input.shape)};
    rows.push_back(*input.characters);
    options.axis = options.axis.value_or(0);
  }
  const Shape shape = input.characters ? rows : input.shape;

  Answer answer;
  const uniq::Memory memory = memory_of(input);
  const auto allocate = [&](uniq::Output output, std::size_t bytes) {
    const auto indices =
        output != uniq::Output::values ? std::optional(options.index_type) : std::nullopt;
    return answer[output].emplace(wrapper.allocate(memory, bytes, indices)).data();
  };
  std::span<const std::int64_t> segments = input.segments;
  uniq::Allocation uploaded;
  if (input.gpu && !segments.empty() && !input.segments_on_gpu) {
    uniq::detail::check_segments(segments, product(shape));
    uploaded = {uniq::detail::call_allocator(memory), memory, segments.size_bytes()};
    uniq::copy(uploaded.data(), memory, segments.data(), uniq::Memory::host, uploaded.bytes(),
               input.stream);
    segments = {reinterpret_cast<const std::int64_t*>(uploaded.data()), segments.size()};
  }
  answer.groups = backend.run({input.data, product(shape), input.dtype, memory, shape,
                               input.offsets, input.data_bytes, segments},
                              options, {.memory = memory, .allocate = std::ref(allocate)},
                              workspace, input.stream);

  // The library does not ask for the memory of an empty output.
  using enum uniq::Output;
  for (const auto& [output, wanted] : {std::pair{values, true},
                                       {inverse, options.inverse},
                                       {counts, options.counts},
                                       {first_index, options.first_index},
                                       {positions, options.positions}}) {
    if (wanted && !answer[output]) allocate(output, 0);
  }
  return answer;
}

Block group_count_block(const Input& input, std::size_t groups, uniq::IndexType type,
                        const Wrapper& wrapper) {
  const auto wide = static_cast<std::int64_t>(groups);
  const auto narrow = static_cast<std::int32_t>(groups);
  Block block = wrapper.allocate(memory_of(input), size_of(type), type);
  uniq::copy(block.data(), memory_of(input),
             type == uniq::IndexType::int32 ? static_cast<const void*>(&narrow) : &wide,
             uniq::Memory::host, block.bytes(), input.stream);
  return block;
}

/// Wraps the values. They have the input's shape with `length` on the axis, or one dimension
/// without an axis.
nb::object wrap_values(const Input& input, std::optional<int> axis, std::size_t length,
                       Answer& answer, const Wrapper& wrapper) {
  Block block = std::move(*answer[uniq::Output::values]);
  if (input.dtype == uniq::DType::string) {
    const std::array bytes{block.bytes()};
    return nb::make_tuple(wrapper.indices(std::move(answer[uniq::Output::offsets].value()),
                                          std::array{length + 1}, uniq::IndexType::int64),
                          wrapper.values(std::move(block), bytes));
  }
  if (!axis) return wrapper.values(std::move(block), std::array{length});
  std::vector shape(input.shape.begin(), input.shape.end());
  shape[*axis] = length;
  return wrapper.values(std::move(block), shape);
}

/// One call, from its checked arguments to its outputs. Only `run` does without the GIL.
class Call {
 public:
  Call(const Input& input, const Settings& settings, const Wrapper& wrapper)
      : input_(input),
        settings_(settings),
        wrapper_(wrapper),
        options_(options_for(input, settings)),
        backend_(backend_for(input, settings, options_)) {}

  void run(uniq::Workspace& workspace, unsigned threads) {
    options_.threads = threads;
    answer_ = compute(backend_, input_, options_, workspace, wrapper_);
    if (settings_.group_count_output()) {
      answer_.group_count =
          group_count_block(input_, answer_.groups, options_.index_type, wrapper_);
    }
  }

  nb::tuple outputs() {
    const std::array elements{options_.axis ? input_.shape[*options_.axis] : product(input_.shape)};
    const std::array length{options_.size.value_or(options_.padded ? elements[0] : answer_.groups)};
    const auto indices = [&](std::optional<Block>& block, Shape shape) -> nb::object {
      if (!block) return nb::none();
      return wrapper_.indices(std::move(*block), shape, options_.index_type);
    };
    using enum uniq::Output;
    return nb::make_tuple(
        wrap_values(input_, options_.axis, length[0], answer_, wrapper_),
        indices(answer_[inverse], settings_.shaped_inverse() ? input_.shape : elements),
        indices(answer_[counts], length), indices(answer_[first_index], length), answer_.groups,
        indices(answer_.group_count, std::array{std::size_t{1}}),
        indices(answer_[positions], elements),
        indices(answer_[group_offsets], std::array{input_.segments.size()}));
  }

 private:
  const Input& input_;
  const Settings& settings_;
  const Wrapper& wrapper_;
  uniq::Options options_;
  const uniq::Backend& backend_;
  Answer answer_;
};

/// Calls `body` with the caller's workspace, or else a new one, and without the GIL.
template <class Body>
void with_workspace(nb::handle workspace, std::optional<int> gpu, Body body) {
  std::optional<Workspace::Lease> lease;
  if (!workspace.is_none()) {
    if (!nb::isinstance<Workspace>(workspace) || !nb::inst_ready(workspace)) {
      wrong_type("workspace", "a Workspace or None", workspace);
    }
    lease.emplace(nb::cast<Workspace&>(workspace), gpu);
  }
  const auto work = [&] {
    std::optional<uniq::Workspace> own;
    body(lease ? lease->get() : own.emplace());
  };
  const WithoutGil released;
  if (gpu) {
    with_current_gpu(*gpu, std::ref(work));
  } else {
    work();
  }
}

}  // namespace

Block::Block(uniq::Memory memory, std::size_t bytes) : bytes_(bytes) {
  std::size_t room = std::max(bytes, bytes + block_alignment);  // The sum may wrap around.
  allocation_ = std::make_unique<uniq::Allocation>(memory, room);
  data_ = allocation_->data();
  std::align(block_alignment, bytes, data_, room);
}

nb::capsule Block::release() {
  nb::capsule owner(allocation_.get(), [](void* allocation) noexcept {
    delete static_cast<uniq::Allocation*>(allocation);
  });
  std::ignore = allocation_.release();
  return owner;
}

uniq::Options options_for(const Input& input, const Settings& settings) {
  uniq::Options options = settings.options(seen_dtype(input), input.shape.size());
  // The library cannot fill strings, so the package does that afterwards.
  if (input.dtype == uniq::DType::string) options.fill_value.reset();
  return options;
}

const uniq::Backend& backend_for(const Input& input, const Settings& settings,
                                 const uniq::Options& options) {
  return settings.backend({input.data, product(input.shape), seen_dtype(input), memory_of(input),
                           input.shape, nullptr, 0, input.segments},
                          options);
}

nb::tuple call(const Input& input, const Settings& settings, nb::handle workspace,
               const Wrapper& wrapper) {
  Call one(input, settings, wrapper);
  with_workspace(workspace, input.gpu,
                 [&](uniq::Workspace& scratch) { one.run(scratch, settings.threads()); });
  return one.outputs();
}

nb::list call_each(std::span<const Source> sources, const Settings& settings,
                   nb::handle workspace) {
  std::vector<Call> calls;
  std::vector<std::size_t> sizes;
  calls.reserve(sources.size());
  for (const Source& source : sources) {
    if (source.input.gpu) throw nb::type_error("a tensor on a GPU needs a call of its own");
    calls.emplace_back(source.input, settings, *source.wrapper);
    sizes.push_back(product(source.input.shape));
  }
  with_workspace(workspace, std::nullopt, [&](uniq::Workspace& scratch) {
    uniq::detail::spread_calls(
        sizes, settings.threads(), scratch,
        [&](std::size_t i, uniq::Workspace& own, unsigned threads) { calls[i].run(own, threads); });
  });
  nb::list results;
  for (Call& each : calls) results.append(each.outputs());
  return results;
}

}  // namespace bindings
