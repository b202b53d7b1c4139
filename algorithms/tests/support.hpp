// What the library's tests share. CUDA backends run on the host emulator here, never on a GPU.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "calls.hpp"

namespace uniq::test {

class EachBackend : public testing::TestWithParam<std::size_t> {
 public:
  void SetUp() override {
    if (const Support support = backend().available(); !support) GTEST_SKIP() << support.reason;
  }

  static const Backend& backend() { return subjects().at(GetParam()); }

  static std::string name(const testing::TestParamInfo<std::size_t>& info) {
    const Backend& backend = subjects().at(info.param);
    return std::string(backend.name) + (backend.device == Device::cuda ? "_on_the_host" : "");
  }
};

}  // namespace uniq::test

#define UNIQ_FOR_EACH_BACKEND(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Range<std::size_t>(0, subjects().size()), \
                           EachBackend::name)
