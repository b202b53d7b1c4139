#include "verify/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "common/names.hpp"
#include "workload/random.hpp"

namespace uniqbench {
namespace {

using uniq::DType;
using Bits = std::vector<std::uint64_t>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <class Element>
Bits series(std::size_t size, Element element) {
  Bits bits(size);
  for (std::size_t i = 0; i < size; ++i) bits[i] = element(i);
  return bits;
}

Bits floats(DType dtype, const std::vector<double>& values) {
  const std::uint64_t quiet_nan = float_format(dtype).sign() - 1;
  return series(values.size(), [&](std::size_t i) {
    return std::isnan(values[i]) ? quiet_nan : float_bits(dtype, values[i]);
  });
}

std::uint64_t top_bit(DType dtype) { return std::uint64_t{1} << (8 * uniq::size_of(dtype) - 1); }

/// The patterns at which encodings, empty markers and comparisons go wrong.
Bits edge_values(DType dtype) {
  const std::uint64_t top = top_bit(dtype);
  Bits edges{0, 1, 2, top - 1, top, top + 1, 2 * top - 1, 2 * top - 2};
  if (kind_of(dtype) == Kind::floating) {
    const std::uint64_t infinity = float_format(dtype).infinity();
    for (const std::uint64_t near : {infinity - 1, infinity, infinity + 1}) {
      edges.insert(edges.end(), {near, near | top});
    }
  }
  return edges;
}

class FixedCases {
 public:
  /// In every order and NaN rule, with the index types taking turns.
  void add(const std::string& name, DType dtype, const std::vector<Bits>& calls) {
    Inputs inputs{dtype};
    for (const Bits& call : calls) inputs.append(call);
    for (const uniq::Order order : all_values<uniq::Order>()) {
      for (const uniq::NanRule rule : all_values<uniq::NanRule>()) {
        if (rule != uniq::NanRule::merge && kind_of(dtype) != Kind::floating) continue;
        const auto index_type = all_values<uniq::IndexType>().at(cases.size() % 2);
        cases.push_back({name, inputs, {order, rule, index_type, true, true, true}});
      }
    }
    cases.push_back({name, inputs, {.counts = true}});  // Sorts then carry no positions.
  }

  void add(const std::string& name, DType dtype, const Bits& input) {
    add(name, dtype, std::vector<Bits>(1, input));
  }

  std::vector<Case> cases;
};

void add_small_cases(FixedCases& all) {
  all.add("sorted-example", DType::int32, Bits{4, 5, 1, 2, 3, 3, 4, 5});
  all.add("first-example", DType::int64, Bits{30, 10, 30, 20, 10});
  all.add("nans", DType::float32, floats(DType::float32, {7, nan, 7, nan, nan}));
  all.add("nans-between", DType::float64, floats(DType::float64, {5, nan, 3, 5, nan, 3}));
  all.add("dirty-buffers", DType::float32,
          {floats(DType::float32, {8}), floats(DType::float32, {nan})});
  all.add("half-floats", DType::float16, floats(DType::float16, {6, nan, -1, 6, 0.5}));
  all.add("zeros-and-nans", DType::float32, Bits{0x00000000, 0x80000000, 0x7fc00000, 0xffc00001});
  all.add("negative-zero-first", DType::float32,
          Bits{0xffc00001, 0x80000000, 0x7fc00000, 0x00000000});
  all.add("true-bytes", DType::boolean, Bits{2, 0, 1, 255, 0});
  for (const DType dtype : all_values<DType>()) {
    const std::uint64_t lowest = kind_of(dtype) == Kind::signed_integer ? top_bit(dtype) : 0;
    all.add("extremes", dtype, Bits{lowest - 1, lowest, 0, lowest - 1});
    all.add("edge-values", dtype, edge_values(dtype));
    all.add("empty", dtype, Bits{});
    all.add("one-element", dtype, Bits{1});
  }
  all.add("all-zeros", DType::int64, Bits(1000));
  all.add("first-index-race", DType::int32, series(1000, [](std::size_t i) { return 2 - i % 3; }));
}

void add_large_cases(FixedCases& all) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    all.add("all-bit-patterns", dtype, series(65536, [](std::size_t i) { return i; }));
  }
  // Backends change method at powers of two, and CUB's sort at 2304 items.
  for (const std::size_t threshold : {16, 32, 64, 256, 512, 1024, 2304, 4096, 16384, 32768}) {
    for (const std::size_t size : {threshold - 1, threshold, threshold + 1}) {
      const std::string name = fmt::format("size-{}", size);
      all.add(name, DType::int32, series(size, [](std::size_t i) { return 3 * i % 5; }));
      all.add(name, DType::uint64,
              series(size, [](std::size_t i) { return i * 0x2545f4914f6cdd1d; }));
    }
  }
  for (const int shift : {16, 32, 40}) {
    all.add("high-bits-only", DType::int64,
            series(1 << 16, [&](std::size_t i) { return i << shift; }));
  }
  all.add("whole-floats", DType::float64, series(1 << 15, [](std::size_t i) {
            return float_bits(DType::float64, 0x1p30 + static_cast<double>(i % 8192));
          }));
  // Enough keys for each of a card's threads to take several, and for Thrust's TBB sort to split.
  const auto group_of = [](std::size_t i) { return i % 2 == 0 ? i % 6 : i % 20'011; };
  all.add("many-groups", DType::int64,
          series(300'000, [&](std::size_t i) { return group_of(i) * 0x2545f4914f6cdd1d; }));
  all.add("narrow-range", DType::int32,
          series(300'000, [&](std::size_t i) { return 8 * group_of(i) - 9001; }));
  all.add("all-bytes", DType::uint8, series(5000, [](std::size_t i) { return 7 * i; }));
  all.add("only-nans", DType::float32, Bits(1 << 17, 0x7fc00000));
}

template <class Enum>
Enum any_of(Random& random) {
  return static_cast<Enum>(random.below(names<Enum>.size()));
}

/// Up to 2^limit_bits, with each order of magnitude about as likely.
std::size_t any_size(Random& random, int limit_bits) {
  return 1 + random.below(std::uint64_t{1} << random.below(limit_bits + 1));
}

Bits random_input(Random& random, DType dtype, std::size_t size) {
  const Bits edges = edge_values(dtype);
  const std::uint64_t edge_percent = std::array{0, 2, 30}.at(random.below(3));
  // Keys that vary in a random window of bits, round a random base.
  const std::uint64_t window = (~std::uint64_t{0} >> random.below(64))
                               << random.below(8 * uniq::size_of(dtype));
  const std::uint64_t base = random.below(2) == 0 ? 0 : random.next();
  const Bits values = series(random.below(2) == 0 ? size : any_size(random, 10), [&](std::size_t) {
    return random.below(100) < edge_percent ? edges[random.below(edges.size())]
                                            : base + (random.next() & window);
  });
  Bits input = series(size, [&](std::size_t) { return values[random.below(values.size())]; });
  if (random.below(5) == 0) std::ranges::sort(input);
  return input;
}

}  // namespace

std::vector<Case> fixed_cases() {
  FixedCases all;
  add_small_cases(all);
  add_large_cases(all);
  return std::move(all.cases);
}

Case random_case(std::uint64_t seed, std::size_t number) {
  Random random = Random(seed).split("verify").split(number);
  Case result{fmt::format("random-{}", number), {any_of<DType>(random)}, {}};
  const auto coin = [&] { return random.below(2) == 0; };
  result.options = {any_of<uniq::Order>(random),
                    any_of<uniq::NanRule>(random),
                    any_of<uniq::IndexType>(random),
                    coin(),
                    coin(),
                    coin(),
                    static_cast<unsigned>(random.below(4))};
  const std::size_t size = any_size(random, 16);
  // The second call finds what the first left in the workspace.
  for (int call = 0; call < 2; ++call) {
    result.inputs.append(random_input(random, result.inputs.dtype, size));
  }
  return result;
}

}  // namespace uniqbench
