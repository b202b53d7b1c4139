// The worker protocol. The texts here are what other builds and peers/worker.py send and expect.
#include "model/messages.hpp"

#include <gmock/gmock.h>

namespace uniqbench {
namespace {

TEST(Messages, EachIsEncodedAsItWasDecoded) {
  const std::string load =
      R"({"op":"load","dtype":"float32","inputs":3,"stream":true,"request":{"order":"first",)"
      R"("nan":"merge","outputs":["counts"],"index_type":"int32","threads":"all",)"
      R"("allocation":"reused","residency":"host","huge_pages":false},"thread_count":8,)"
      R"("heap":"cold",)";
  for (const std::string& text : std::vector<std::string>{
           R"({"op":"describe"})", load + R"("backend":"auto"})", load + R"("floor_groups":0})",
           R"({"op":"unload"})", R"({"op":"answer"})", R"({"op":"answer_as_timed"})",
           R"({"op":"time","seconds":0.5,"flush_bytes":64})", R"({"op":"time_each","seconds":0.5})",
           R"({"op":"memory","calls":4})"}) {
    EXPECT_EQ(encode_message(decode_message(text)), text);
  }
}

TEST(Messages, ABackendsOriginIsOptional) {
  const ProgramDescription program = read_program_description(
      describe_reply({{{.name = "a", .origin = uniq::Origin::baseline}, {.name = "b"}}}));
  ASSERT_EQ(program.backends.size(), 2);
  EXPECT_EQ(program.backends[0].origin, uniq::Origin::baseline);
  EXPECT_FALSE(program.backends[1].origin.has_value());
}

TEST(Messages, AnotherProtocolIsRefused) {
  EXPECT_THAT([] { read_package_version(R"({"status":"ok","protocol":3,"version":"9"})"); },
              testing::ThrowsMessage<CellFailure>(testing::HasSubstr("it speaks protocol 3")));
}

TEST(Messages, AWorkerTakesThoseOfTheFirstRelease) {
  const auto load = std::get<message::Load>(decode_message(
      R"({"op":"load","backend":"auto","dtype":"int64","inputs":1,"stream":false,"request":)"
      R"({"order":"sorted","nan":"merge","outputs":[],"index_type":"int64","threads":"all",)"
      R"("allocation":"included","residency":"host","huge_pages":true}})"));
  EXPECT_EQ(load.backend, "auto");
  EXPECT_EQ(load.heap, Heap::warm);
  EXPECT_EQ(std::get<message::Memory>(decode_message(R"({"op":"memory"})")).calls, 1);
}

}  // namespace
}  // namespace uniqbench
