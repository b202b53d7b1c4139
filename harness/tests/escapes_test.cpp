// The escaping of users' text for Markdown, XML and CSV.
#include <gtest/gtest.h>

#include "report/escapes.hpp"

namespace uniqbench {
namespace {

TEST(Escapes, MarkdownKeepsTextAsText) {
  EXPECT_EQ(markdown_text("flat_hash/size=10"), "flat_hash/size=10");
  EXPECT_EQ(markdown_text("a|b <i>_c_ [d](e) `f` *g*"),
            R"(a\|b &lt;i&gt;\_c\_ \[d\](e) \`f\` \*g\*)");
  EXPECT_EQ(markdown_text("@team #1\n"), R"(@&#8203;team \#1\\x0a)");
}

TEST(Escapes, XmlHoldsOnlyItsOwnCharacters) {
  EXPECT_EQ(xml_text("<a b=\"c\">&é"), "&lt;a b=&quot;c&quot;&gt;&amp;é");
  EXPECT_EQ(xml_text("\x01\xef\xbf\xbf\xed\xa0\x80\xe0\x80\xbc"),
            R"(\x01\xef\xbf\xbf\xed\xa0\x80\xe0\x80\xbc)");
}

TEST(Escapes, CsvHoldsNoFormula) {
  EXPECT_EQ(csv_field("size=10"), "size=10");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field(" @SUM(A1,\"b\")"), R"x("' @SUM(A1,""b"")")x");
}

}  // namespace
}  // namespace uniqbench
