// The groups are estimated by HyperLogLog over every key, so no order of the keys can mislead it.
#include "cuda/probe.hpp"

#include <cmath>

#include "call/hash.hpp"

namespace uniq::gpu {
namespace {

constexpr unsigned register_bits = 8;
constexpr unsigned register_count = 1U << register_bits;
/// The seed is fixed, since the estimate picks the route and so the order that `any` gives. Keys
/// that were made to mislead the estimate still meet a table with a random seed, which then grows
/// or gives way to the sort.
constexpr std::uint64_t seed = 0x2545f4914f6cdd1d;

using Wide = unsigned long long;

/// Each member starts at zero and only rises, so threads and blocks can be merged in any order.
struct Extremes {
  Wide high;
  Wide inverted_low;
  /// 64 minus the index of the lowest bit in which two keys differ.
  unsigned inverted_shift;
  unsigned repeats;

  UNIQ_DEVICE void include(const Extremes& other) {
    high = other.high > high ? other.high : high;
    inverted_low = other.inverted_low > inverted_low ? other.inverted_low : inverted_low;
    inverted_shift = other.inverted_shift > inverted_shift ? other.inverted_shift : inverted_shift;
    repeats += other.repeats;
  }

  UNIQ_DEVICE void include_atomically(const Extremes& other) {
    raise_to(&high, other.high);
    raise_to(&inverted_low, other.inverted_low);
    raise_to(&inverted_shift, other.inverted_shift);
    atomic_add(&repeats, other.repeats);
  }
};

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array has no device functions.
struct Summary {
  Extremes extremes;
  unsigned registers[register_count];
};

struct BlockSummary {
  Extremes of_thread[block_threads];
  unsigned registers[register_count];
};
// NOLINTEND(modernize-avoid-c-arrays)

template <class Key>
struct Summarise {
  Input<Key> input;
  Summary* total;

  UNIQ_DEVICE void operator()(BlockSummary& block) const {
    const unsigned thread = thread_index();
    for (unsigned at = thread; at < register_count; at += block_threads) block.registers[at] = 0;
    barrier();

    block.of_thread[thread] = read_keys(block.registers);
    for (unsigned half = block_threads / 2; half > 0; half /= 2) {
      barrier();
      if (thread < half) block.of_thread[thread].include(block.of_thread[thread + half]);
    }

    for (unsigned at = thread; at < register_count; at += block_threads) {
      raise_to(&total->registers[at], block.registers[at]);
    }
    if (thread == 0) total->extremes.include_atomically(block.of_thread[0]);
  }

  UNIQ_DEVICE Extremes read_keys(unsigned* registers) const {
    Extremes own{};
    Wide differing = 0;
    for (std::size_t i = grid_index(); i < input.size; i += grid_threads()) {
      const Wide key = input.key(i);
      const Wide change = i > 0 ? key ^ input.key(i - 1) : 0;
      // A repeat adds nothing, and hot keys would queue at their register.
      if (i > 0 && change == 0) {
        ++own.repeats;
        continue;
      }
      own.include({key, ~key, 0, 0});
      differing |= change;
      // The key is hashed twice. With one hash, the estimate for keys that differ only in their
      // high bits can be wrong by a factor of three.
      const std::uint64_t hash = detail::hash(detail::hash(key, seed), seed);
      atomic_max(&registers[hash >> (64 - register_bits)],
                 leading_zeros(hash << register_bits) + 1);
    }
    if (differing != 0) own.inverted_shift = leading_zeros(differing & (0 - differing)) + 1;
    return own;
  }
};

/// Flajolet and others, 2007, with their linear counting for few groups.
double estimate_groups(const Summary& summary) {
  constexpr double count = register_count;
  double sum = 0;
  int unused = 0;
  for (const unsigned rank : summary.registers) {
    sum += std::ldexp(1, -static_cast<int>(rank));
    unused += rank == 0 ? 1 : 0;
  }
  const double estimate = 0.7213 / (1 + 1.079 / count) * count * count / sum;
  return estimate < 2.5 * count && unused > 0 ? count * std::log(count / unused) : estimate;
}

void clear_summary(const Queue& queue, Summary* summary) {
  for_each(queue, register_count, [=] UNIQ_DEVICE(std::size_t i) {
    summary->registers[i] = 0;
    if (i == 0) summary->extremes = {};
  });
}

}  // namespace

template <class Key>
Profile<Key> probe(const Job<Key>& job) {
  const Queue& queue = job.queue;
  const auto total = queue.array<Summary>(1);
  clear_summary(queue, total.data());
  launch<BlockSummary>(queue.stream, queue.blocks_for(job.input.size),
                       Summarise<Key>{job.input, total.data()});
  const Summary summary = queue.read(total.data());

  const Extremes& seen = summary.extremes;
  const Wide low = ~seen.inverted_low;
  const unsigned shift = seen.inverted_shift == 0 ? 0 : 64 - seen.inverted_shift;
  return {{static_cast<Key>(low), static_cast<Key>((seen.high - low) >> shift), shift},
          estimate_groups(summary),
          static_cast<double>(seen.repeats) / job.input.size};
}

#define UNIQ_PROBE(Key) template Profile<Key> probe(const Job<Key>&);
UNIQ_FOR_EACH_KEY(UNIQ_PROBE)

}  // namespace uniq::gpu
