// The reading of control groups, on made-up /proc and /sys trees.
#include "uniq/detail/cgroup.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace uniq::test {
namespace {

class Cgroup : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "cgroup-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    root = name;
  }

  void TearDown() override { std::filesystem::remove_all(root); }

  /// Adds a line to the file.
  void append(const std::string& file, const std::string& line) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file, std::ios::app) << line << '\n';
  }

  /// Puts the process into `group` of version 2, of which the part from `top` down is mounted.
  void join_version_2(const std::string& group, const std::string& top = "/") const {
    append("proc/self/cgroup", "0::" + group);
    append("proc/self/mountinfo",
           "35 24 0:30 " + top + " /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,nsdelegate");
  }

  void join_version_1(const std::string& controllers, const std::string& group,
                      const std::string& top = "/") const {
    append("proc/self/cgroup", "4:" + controllers + ":" + group);
    append("proc/self/mountinfo", "37 36 0:33 " + top + " /sys/fs/cgroup/" + controllers +
                                      " rw - cgroup cgroup rw," + controllers);
  }

  void set_version_1_quota(const std::string& folder, const std::string& microseconds) const {
    append("sys/fs/cgroup/" + folder + "/cpu.cfs_quota_us", microseconds);
    append("sys/fs/cgroup/" + folder + "/cpu.cfs_period_us", "100000");
  }

  std::filesystem::path root;
};

TEST_F(Cgroup, WithoutItsFilesThereIsNoLimit) {
  EXPECT_EQ(cgroup::cpu_quota(root), std::nullopt);
  EXPECT_EQ(cgroup::free_memory(root), std::nullopt);
}

TEST_F(Cgroup, AGroupMaySetNoLimit) {
  join_version_2("/job");
  join_version_1("cpu", "/");
  join_version_1("memory", "/");
  append("sys/fs/cgroup/job/cpu.max", "max 100000");
  append("sys/fs/cgroup/job/memory.max", "max");
  set_version_1_quota("cpu", "-1");
  append("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(cgroup::cpu_quota(root), std::nullopt);
  EXPECT_EQ(cgroup::free_memory(root), std::nullopt);
}

TEST_F(Cgroup, TheTightestAncestorSetsTheQuota) {
  join_version_2("/pods/pod:1/job");
  append("sys/fs/cgroup/pods/cpu.max", "800000 100000");
  append("sys/fs/cgroup/pods/pod:1/cpu.max", "75000 50000");
  append("sys/fs/cgroup/pods/pod:1/job/cpu.max", "400000 100000");
  append("sys/fs/cgroup/pods/other/cpu.max", "10000 100000");
  EXPECT_EQ(cgroup::cpu_quota(root), 1.5);
}

TEST_F(Cgroup, Version1HasAHierarchyForEachController) {
  join_version_1("cpuset", "/other");
  join_version_1("cpu,cpuacct", "/jobs/job");
  join_version_2("/");
  set_version_1_quota("cpu,cpuacct/other", "10000");
  set_version_1_quota("cpu,cpuacct/jobs", "250000");
  set_version_1_quota("cpu,cpuacct/jobs/job", "-1");
  EXPECT_EQ(cgroup::cpu_quota(root), 2.5);
}

TEST_F(Cgroup, AContainerSeesItsOwnGroupAsTheTopOfTheMount) {
  join_version_1("cpu", "/docker/a\\x2db/job", "/docker/a\\134x2db");
  set_version_1_quota("cpu", "300000");
  EXPECT_EQ(cgroup::cpu_quota(root), 3);
  set_version_1_quota("cpu/job", "200000");
  EXPECT_EQ(cgroup::cpu_quota(root), 2);
}

TEST_F(Cgroup, TheTopCountsWhenTheGroupHasNoFolder) {
  join_version_2("/docker/abc");
  append("sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(cgroup::cpu_quota(root), 0.5);
}

TEST_F(Cgroup, TheTopCountsWhenTheGroupIsNamedFromAnotherNamespace) {
  join_version_2("/", "/docker/abc");
  append("sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(cgroup::cpu_quota(root), 0.5);
}

TEST_F(Cgroup, DamagedFilesSetNoQuota) {
  append("proc/self/cgroup", "nonsense");
  append("proc/self/mountinfo", "1 2 - cgroup2");
  join_version_2("/a/b/c");
  append("sys/fs/cgroup/cpu.max", "");
  append("sys/fs/cgroup/a/cpu.max", "100000");
  append("sys/fs/cgroup/a/b/cpu.max", "100000 0");
  append("sys/fs/cgroup/a/b/c/cpu.max", "0 100000");
  EXPECT_EQ(cgroup::cpu_quota(root), std::nullopt);
}

TEST_F(Cgroup, APartOfACoreCountsAsOne) {
  EXPECT_EQ(cgroup::cores_within(0.1, 8), 1);
  EXPECT_EQ(cgroup::cores_within(2, 8), 2);
  EXPECT_EQ(cgroup::cores_within(2.1, 8), 3);
  EXPECT_EQ(cgroup::cores_within(1e19, 8), 8);
  EXPECT_EQ(cgroup::cores_within(std::nullopt, 8), 8);
}

TEST_F(Cgroup, FreeMemoryIsThatOfTheFullestAncestor) {
  join_version_2("/pod/job");
  append("sys/fs/cgroup/pod/job/memory.max", "1000");
  append("sys/fs/cgroup/pod/job/memory.current", "100");
  EXPECT_EQ(cgroup::free_memory(root), 900);
  append("sys/fs/cgroup/pod/memory.max", "5000");
  append("sys/fs/cgroup/pod/memory.current", "4900");
  append("sys/fs/cgroup/pod/memory.stat", "active_file 50\ninactive_file 300");
  EXPECT_EQ(cgroup::free_memory(root), 400);
}

TEST_F(Cgroup, Version1CountsThePageCacheOfSubgroups) {
  join_version_1("memory", "/");
  append("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000");
  append("sys/fs/cgroup/memory/memory.usage_in_bytes", "1100");
  EXPECT_EQ(cgroup::free_memory(root), 0);
  append("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 300");
  EXPECT_EQ(cgroup::free_memory(root), 200);
}

}  // namespace
}  // namespace uniq::test
