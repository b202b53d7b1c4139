#include "sort/merge_sort.hpp"

#include <random>

#include "support.hpp"

namespace uniq::test {
namespace {

constexpr std::array merged_sizes{0, 1, 2, 3, 64, 65, 129, 1000};

TEST(MergeSort, SortsAsTheStandardDoes) {
  Workspace workspace;
  for (const std::size_t size : merged_sizes) {
    Bits ids = scattered(size, 300);
    Bits expected = ids;
    std::ranges::sort(expected);
    detail::merge_sort(detail::pool_of(workspace), ids, std::less());
    EXPECT_EQ(ids, expected);
  }
}

TEST(MergeSort, KeepsEveryIdWhenComparisonsContradictEachOther) {
  std::mt19937_64 random(1);
  for (const std::size_t size : merged_sizes) {
    for (const double share_true : {0.0, 0.5, 1.0}) {
      Workspace workspace;
      Bits ids = series(size, std::identity());
      detail::merge_sort(detail::pool_of(workspace), ids,
                         [&](std::size_t /*a*/, std::size_t /*b*/) {
                           return std::bernoulli_distribution(share_true)(random);
                         });
      std::ranges::sort(ids);
      EXPECT_EQ(ids, series(size, std::identity())) << share_true;
    }
  }
}

}  // namespace
}  // namespace uniq::test
