// Reading, writing and editing run.json.
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "model/json.hpp"
#include "os/files.hpp"
#include "store/differences.hpp"
#include "store/environment.hpp"
#include "store/manifest_file.hpp"

namespace uniqbench {
namespace {

class ManifestFile : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  Manifest read_back(const std::string& text) const {
    std::ofstream(fs::path(folder_) / "run.json") << text;
    return read_manifest(folder_);
  }

  /// Reads the smallest valid manifest, with these fields added.
  Manifest read_with(const char* fields) const {
    Json json = Json::parse(
        R"({"schema_version": 1, "started": "2026", "machine": {"cpu": "A", "usable_cores": 1}})");
    json.update(Json::parse(fields), /*merge_objects=*/true);
    return read_back(json_text(json));
  }

 private:
  std::string folder_ = (fs::temp_directory_path() / "uniqbench-manifest-XXXXXX").string();
};

TEST_F(ManifestFile, EveryTypedFieldIsReadAsItWasWritten) {
  Manifest manifest = new_manifest({{true, "", "A GPU", "550.1", 1024}, 64, 2e12});
  manifest.command = "uniqbench run c.json";
  manifest.config = ResolvedConfig(Json{{"name", "c"}, {"heap", "cold"}});
  manifest.constraints = Constraints{512, {"numpy"}, {"auto"}};
  manifest.backends = {"auto", "numpy"};
  manifest.cell = "auto/input=a";
  manifest.scenarios = 2;
  manifest.generator_version = 3;
  manifest.input_hashes = {{"input=a", "00ff"}};
  manifest.peer_versions = {{"numpy", "2.0"}};
  manifest.in_python = {"numpy"};
  manifest.origins = {{"auto", uniq::Origin::ours}, {"numpy", uniq::Origin::peer}};
  manifest.machine.cpu_quota = 1.5;
  manifest.machine.governor = "performance";
  manifest.shard = ShardRecord{1, 4, 9, {2, 7}};
  manifest.merged = MergeRecord{{0, 2}, 3};

  Manifest typed = read_back(manifest_text(manifest));
  typed.source = typed.build.source = {};  // So that the typed fields are written.
  EXPECT_EQ(manifest_text(typed), manifest_text(manifest));
  EXPECT_EQ(method_of(typed), "a cold heap");
}

TEST_F(ManifestFile, AReleasedOneIsWrittenAgainByteForByte) {
  for (const fs::path folder : {"released/1/run", "released/1/shard-0", "released/1/shard-1",
                                "released/2/run", "released/2/shard-0"}) {
    EXPECT_EQ(manifest_text(read_manifest(folder)), read_file(folder / "run.json")) << folder;
  }
}

TEST_F(ManifestFile, AnEditKeepsUnknownAndMistypedFields) {
  const Manifest stored = read_with(R"({"later": [1], "command": 7, "input_hashes": {"a": 1},
      "build": {"commit": "old", "linker": "mold"}, "origins": {"x": "vendor"}})");
  Manifest edited = stored;
  edit_manifest(edited, [](Manifest& manifest) {
    manifest.input_hashes["b"] = "2";
    manifest.build.commit.id = "new";
  });
  std::vector<std::string> changes;
  for (const Difference& difference : differences_between(stored, edited)) {
    changes.push_back(difference.text());
  }
  EXPECT_THAT(changes, testing::ElementsAre(R"(input_hashes/b was absent, and is now "2")",
                                            R"(build/commit was "old", and is now "new")"));
}

TEST(Difference, ShowsALibrarysVersionsButNotAPluginsHashes) {
  EXPECT_EQ((Difference{"peers/mine", R"("daac")", R"("c5a7")"}.text()),
            "the file of mine has changed");
  EXPECT_EQ((Difference{"peers/numpy", R"("1.26")", R"("2.0")"}.text()),
            R"(peers/numpy was "1.26", and is now "2.0")");
}

TEST_F(ManifestFile, AnUnknownFieldOfTheMachineIsADifferenceOfSetup) {
  const auto differences =
      differences_of_setup(read_with("{}"), read_with(R"({"machine": {"numa_nodes": 2}})"));
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].what, "machine/numa_nodes");
}

TEST_F(ManifestFile, Release1TellsPythonPeersFromPluginsByTheirVersions) {
  EXPECT_THAT(read_with(R"({"peers": {"numpy": "2.1.0", "mine": "00ff"}})").in_python,
              testing::ElementsAre("numpy"));
}

TEST_F(ManifestFile, ADamagedRecordIsNamed) {
  for (const std::string key : {"wishes", "shard", "merged"}) {
    EXPECT_THAT([&] { read_with(json_line({{key, -1}}).c_str()); },
                testing::ThrowsMessage<InputError>(
                    testing::HasSubstr("run.json is damaged in its " + key)));
  }
}

}  // namespace
}  // namespace uniqbench
