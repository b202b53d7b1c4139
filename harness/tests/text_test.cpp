// The formatting and parsing of numbers and users' text.
#include <gmock/gmock.h>

#include <cstdio>
#include <memory>

#include "report/terminal.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

TEST(Text, CountsAreWholeAndUnambiguous) {
  EXPECT_EQ(parse_count("1e6"), 1'000'000);
  EXPECT_EQ(parse_count("18446744073709551615"), ~std::uint64_t{0});
  for (const char* bad : {"", "-1", "1.5", "1.000", "1,000", "1e-1", "1e30", "nan", "0x10", "1 "}) {
    EXPECT_EQ(parse_count(bad), std::nullopt) << bad;
  }
}

TEST(Text, ByteSizesNeedAUnit) {
  EXPECT_EQ(parse_bytes("12GiB"), std::uint64_t{12} << 30);
  EXPECT_EQ(parse_bytes("1.5 MB"), 1'500'000);
  EXPECT_EQ(parse_bytes("12"), std::nullopt);
  EXPECT_EQ(parse_bytes("GiB"), std::nullopt);
}

TEST(Text, ShortCountsAreExact) {
  EXPECT_EQ(short_count(10'000'000), "10M");
  EXPECT_EQ(short_count(258'569), "258,569");
  EXPECT_EQ(short_count(1'001'000), "1,001,000");
}

TEST(Text, ControlsAndBrokenBytesAreSpelledOut) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff\xc2\x9b é"), R"(a\x1b[2J\x0a\xff\xc2\x9b é)");
}

TEST(Text, AShellReadsAWordBackUnchanged) {
  // bash's quoting for control characters is not in every sh, so the command goes through a file.
  const std::string script = testing::TempDir() + "word-" + std::to_string(getpid());
  for (const std::string text : {"plain", "", "a b", "it's", "$(exit 1)", "*", "\\'\n\x1b", "~"}) {
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(script.c_str(), "w"), fclose);
    std::fputs(("printf %s " + shell_word(text)).c_str(), file.get());
    file.reset();  // The script is written out before the shell starts.
    file = {popen(("bash " + shell_word(script)).c_str(), "r"), pclose};
    std::string echoed(100, '\0');
    echoed.resize(std::fread(echoed.data(), 1, echoed.size(), file.get()));
    EXPECT_EQ(echoed, text);
  }
  std::remove(script.c_str());
}

TEST(Text, OnlyANearNameIsSuggested) {
  const std::vector<std::string> names{"sorted", "first", "any"};
  EXPECT_EQ(suggest("Sortd", names), "did you mean 'sorted'? allowed: sorted, first, any");
  EXPECT_EQ(suggest("descending", names), "allowed: sorted, first, any");
}

TEST(Text, WrappingKeepsCharactersWhole) {
  std::string text = "x";
  for (int i = 0; i < 80; ++i) text += "é";
  std::string wrapped = wrap(text);
  EXPECT_EQ(wrapped.find('\n'), line_width - 1);
  std::erase(wrapped, '\n');
  EXPECT_EQ(wrapped, text);
}

}  // namespace
}  // namespace uniqbench
