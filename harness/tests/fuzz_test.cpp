// The fuzzers' kept inputs. One whose name starts with "bad-" must be refused, and any other read.
#include <gtest/gtest.h>

#include "os/files.hpp"
#include "targets.hpp"

namespace uniqbench {
namespace {

class KeptInputs : public testing::TestWithParam<const char*> {};

TEST_P(KeptInputs, AreReadOrRefusedWithoutAFault) {
  std::size_t count = 0;
  for (const fs::path& file : fs::directory_iterator(fs::path("fuzz/inputs") / GetParam())) {
    const bool bad = file.filename().string().starts_with("bad-");
    EXPECT_EQ(fuzz::accepts(GetParam(), read_file(file)), !bad) << file;
    ++count;
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(, KeptInputs,
                         testing::Values("npy", "npz", "table", "config", "run", "policy",
                                         "worker"),
                         [](const auto& target) { return std::string(target.param); });

}  // namespace
}  // namespace uniqbench
