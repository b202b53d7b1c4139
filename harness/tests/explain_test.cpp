#include <gmock/gmock.h>

#include "explain/perf_text.hpp"
#include "report/explanation_formats.hpp"

namespace uniqbench {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

TEST(PerfText, AStackStartsBelowTheHarnessAndTheKernelIsOneFrame) {
  const auto samples = read_samples(
      " 12 cpu-clock: \n"
      "\tffffffff81434a43 clear_page ([kernel.kallsyms])\n"
      "\tffffffff81000cb2 asm_exc_page_fault ([kernel.kallsyms])\n"
      "\t          16e0ba __memset_avx2 (/usr/lib/libc.so.6)\n"
      "\t            11b4 clear (inlined)\n"
      "\t            11b4 fill.constprop.0 (/a (copy)/new.so)\n"
      "\t            1200 run(void (*)()) (inlined)\n"
      "\t            1800 uniqbench::load_plugin::_FUN (/bin/uniqbench)\n"
      "\t            1900 uniq::Backend::run (/bin/uniqbench)\n"
      "\t            2000 uniqbench::Caller::call (/bin/uniqbench)\n"
      "\t            3000 benchmark::Run (/usr/lib/libbenchmark.so.1)\n"
      "\t            4000 main (/bin/uniqbench)\n\n"
      "345 cpu-clock:u: \n"
      "\t            11b4 [unknown] (/old.so)\n\n",
      {"old.so", "new.so"});
  const Stack first{{"run(void (*)())"},
                    {"fill"},
                    {.function = "clear", .inlined = true},
                    {.function = "__memset_avx2", .system = true},
                    {.function = "the kernel, for page faults", .system = true}};
  EXPECT_THAT(samples, ElementsAre(FieldsAre(12, first, false),
                                   FieldsAre(345, Stack{{"unnamed code in the plugin"}}, true)));
}

TEST(PerfText, TwoKindsOfCoreGiveOneCount) {
  const std::string text =
      "100;;cpu_core/cycles/;3;75.00\n200;;cpu_atom/cycles/;1;25.00\n"
      "<not supported>;;instructions;0;100.00\n";
  EXPECT_EQ(read_count(text, "cycles"), 125);
  EXPECT_EQ(read_count(text, "instructions"), std::nullopt);
}

TEST(Explanation, EqualSamplesFromFewerCallsAreASlowdown) {
  Explanation found;
  compare_profiles({Profile{{{{{"sort"}}, 1000}}, 1}, Profile{{{{{"sort"}}, 1000}}, 4}}, found);
  EXPECT_THAT(found.functions, ElementsAre(FieldsAre("sort", "", "", BeforeAndAfter{1000, 4000})));
}

TEST(Explanation, ChargesTheCallerOfASystemFunctionAndLeavesOutChance) {
  const Stack sort{{"run"}, {"sort"}};
  const Stack probe{{"run"}, {.function = "probe", .inlined = true}};
  const Stack clear{{"run"},
                    {.function = "clear", .inlined = true},
                    {.function = "std::fill", .inlined = true},
                    {.function = "memset", .system = true}};
  Explanation found;
  compare_profiles({Profile{{{sort, 10'000}, {probe, 500}}, 1},
                    Profile{{{sort, 10'400}, {probe, 500}, {clear, 300}}, 1}},
                   found);
  EXPECT_THAT(found.functions,
              ElementsAre(FieldsAre("clear", "run", "memset", BeforeAndAfter{0, 300})));
}

TEST(Explanation, AShortNameKeepsTheFirstLevelOfTemplateArguments) {
  EXPECT_EQ(short_function_name("with<(anonymous namespace)::Table<int, Pair<int>>::find>"),
            "with<Table<>::find>");
  EXPECT_EQ(short_function_name("Key::operator<<"), "Key::operator<<");
}

}  // namespace
}  // namespace uniqbench
