// Paddle-Lite's sorted kernel. A std::set gives the sorted values, and a hash map from value to
// rank gives the other outputs in a second pass.
//
// O(n log k) time, and two heap nodes per group. Bearable for a few groups; with many, every level
// of the tree is a cache miss.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/emit_groups.hpp"
#include "core/job.hpp"
#include "core/registry.hpp"
#include "core/strings.hpp"

namespace uniq {
namespace {

/// libstdc++'s nodes, as malloc rounds them. The map's figure includes a bucket.
constexpr std::size_t set_node_bytes = 48;
constexpr std::size_t map_entry_bytes = 40;
constexpr std::size_t string_entry_bytes = 64 + 56;  ///< In the set and the map.

template <class Key, class Pos>
struct StdSet {
  static core::Scratch<Key> sorted_keys(core::Job<Key>& job) {
    core::HeapCharge heap(job.pool);
    std::set<Key> seen;
    job.for_each_block(0, job.size, [&](std::size_t /*base*/, std::span<const Key> block) {
      for (const Key key : block) seen.insert(key);
      heap.grow_to(seen.size() * set_node_bytes);
    });
    core::Scratch<Key> keys(job.pool, seen.size());
    std::copy(seen.begin(), seen.end(), keys.begin());
    return keys;
  }

  static void run(core::Job<Key>& job) {
    const core::Scratch<Key> keys = sorted_keys(job);
    const core::IndexArray inverse = job.inverse;
    const core::Scratch<Pos> counts(job.pool, job.options.counts ? keys.size() : 0);
    const core::Scratch<Pos> first(job.pool, job.needs_first() ? keys.size() : 0);

    if (inverse || counts.data() || first.data()) {
      core::HeapCharge heap(job.pool);
      heap.grow_to(keys.size() * map_entry_bytes);
      std::unordered_map<Key, Pos> ids(keys.size());
      for (const Key key : keys) ids.emplace(key, static_cast<Pos>(ids.size()));
      std::fill(counts.begin(), counts.end(), 0);
      std::fill(first.begin(), first.end(), static_cast<Pos>(job.size));
      job.for_each_key(0, job.size, [&](std::size_t i, Key key) {
        const Pos id = ids.find(key)->second;
        if (inverse) inverse.set(i, id);
        if (counts.data()) ++counts[id];
        if (first.data()) first[id] = std::min(first[id], static_cast<Pos>(i));
      });
    }
    core::Groups<Key, Pos>{keys.size(), core::Arrangement::by_key, keys.data(), counts.data(),
                           first.data()}
        .emit(job);
  }
};

std::size_t std_set_on_strings(const Call& call) {
  const auto number = [&](const core::Strings& strings, core::IndexArray ids) {
    core::HeapCharge heap(core::Pool::of(call.workspace));
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < strings.size; ++i) {
      seen.insert(strings[i]);
      heap.grow_to(seen.size() * string_entry_bytes);
    }
    std::unordered_map<std::string_view, std::size_t> ranks(seen.size());
    for (const std::string_view text : seen) ranks.emplace(text, ranks.size());
    for (std::size_t i = 0; i < strings.size; ++i) ids.set(i, ranks.find(strings[i])->second);
    return seen.size();
  };
  return core::answer_numbered(call, core::Arrangement::by_key, number);
}

}  // namespace

const core::Definition builtin::std_set{
    .name = "std_set",
    .description = "Paddle-Lite's sorted kernel: a std::set, then a hash map for the indices",
    .kernel = core::cpu_kernel<StdSet>,
    .string_kernel = std_set_on_strings,
};

}  // namespace uniq
