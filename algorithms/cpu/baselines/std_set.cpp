// Paddle-Lite's sorted kernel. A std::set gives the sorted values, and a hash map from value to
// rank gives the other outputs in a second pass.
//
// The time is O(n log k), and memory is two heap nodes per group. Strings also take a copy of their
// text. It is tolerable with a few groups. With many it loses badly, because every level of the
// tree is a cache miss.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "call/changing_input.hpp"
#include "call/job.hpp"
#include "composite/strings.hpp"
#include "cpu/baselines/copied_text.hpp"
#include "emit/emit_groups.hpp"

namespace uniq::cpu {
namespace {

/// The sizes of libstdc++'s nodes, as malloc rounds them. The map's figure includes a bucket.
constexpr std::size_t set_node_bytes = 48;
constexpr std::size_t map_entry_bytes = 40;
constexpr std::size_t string_entry_bytes = 64 + 56;  ///< In the set and the map.

/// Looks a key up in the second pass. If the input is changing, the first pass may not have seen
/// it.
auto id_in(const auto& ids, const auto& key) {
  const auto found = ids.find(key);
  detail::require_unchanged(found != ids.end());
  return found->second;
}

template <class Key, class Pos>
struct StdSet {
  static detail::Scratch<Key> sorted_keys(detail::Job<Key>& job) {
    detail::HeapCharge heap(job.pool);
    std::set<Key> seen;
    job.for_each_block(0, job.size, [&](std::size_t /*base*/, std::span<const Key> block) {
      for (const Key key : block) seen.insert(key);
      heap.grow_to(seen.size() * set_node_bytes);
    });
    detail::Scratch<Key> keys(job.pool, seen.size());
    std::copy(seen.begin(), seen.end(), keys.begin());
    return keys;
  }

  static void run(detail::Job<Key>& job) {
    const detail::Scratch<Key> keys = sorted_keys(job);
    const detail::IndexArray inverse = job.inverse;
    const detail::Scratch<Pos> counts(job.pool, job.options.counts ? keys.size() : 0);
    const detail::Scratch<Pos> first(job.pool, job.needs_first() ? keys.size() : 0);

    if (inverse || counts.data() || first.data()) {
      detail::HeapCharge heap(job.pool);
      heap.grow_to(keys.size() * map_entry_bytes);
      std::unordered_map<Key, Pos> ids(keys.size());
      for (const Key key : keys) ids.emplace(key, static_cast<Pos>(ids.size()));
      std::fill(counts.begin(), counts.end(), 0);
      std::fill(first.begin(), first.end(), static_cast<Pos>(job.size));
      job.for_each_key(0, job.size, [&](std::size_t i, Key key) {
        const Pos id = id_in(ids, key);
        if (inverse) inverse.set(i, id);
        if (counts.data()) ++counts[id];
        if (first.data()) first[id] = std::min(first[id], static_cast<Pos>(i));
      });
      for (const Pos position : first) detail::require_unchanged(position < job.size);
    }
    detail::Groups<Key, Pos>{keys.size(), detail::IdOrder::by_key, keys.data(), counts.data(),
                             first.data()}
        .emit(job);
  }
};

std::size_t std_set_on_strings(const Call& call) {
  const auto assign_ids = [&](const detail::Strings& strings, detail::IndexArray ids) {
    detail::Pool& pool = detail::pool_of(call.workspace);
    const CopiedText texts(pool, strings);
    detail::HeapCharge heap(pool);
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < strings.size; ++i) {
      seen.insert(texts[i]);
      heap.grow_to(seen.size() * string_entry_bytes);
    }
    std::unordered_map<std::string_view, std::size_t> ranks(seen.size());
    for (const std::string_view text : seen) ranks.emplace(text, ranks.size());
    for (std::size_t i = 0; i < strings.size; ++i) ids.set(i, id_in(ranks, texts[i]));
    return seen.size();
  };
  return detail::unique_strings_by(call, detail::IdOrder::by_key, assign_ids);
}

}  // namespace
}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition std_set{
    .name = "std_set",
    .description = "Paddle-Lite's sorted kernel: a std::set, then a hash map for the indices",
    .kernel = detail::cpu_kernel<cpu::StdSet>,
    .string_kernel = cpu::std_set_on_strings,
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions
