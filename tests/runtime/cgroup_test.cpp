#include "runtime/machine/machine.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace trefoil {
namespace {

runtime::CgroupLimits limitsOf(const std::map<std::string, std::string> &files) {
  const std::string root = fmt::format("{}trefoil-cgroup-{}", testing::TempDir(), getpid());
  for (const auto &[path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }
  const runtime::CgroupLimits limits = runtime::readCgroupLimits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(Cgroup, TheTightestAncestorCountsAndQuotasRoundUp) {
  const auto limits = limitsOf({{"/proc/self/cgroup", "0::/jobs/one\n"},
                                {"/sys/fs/cgroup/jobs/cpu.max", "250000 100000\n"},
                                {"/sys/fs/cgroup/jobs/memory.max", "8000000\n"},
                                {"/sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n"},
                                {"/sys/fs/cgroup/jobs/one/memory.max", "5000000\n"}});
  EXPECT_EQ(limits.cpus, 3);
  EXPECT_EQ(limits.memoryBytes, 5000000);
}

TEST(Cgroup, VersionOneIsReadInAContainerThatSeesOnlyItsOwnGroup) {
  const auto limits =
      limitsOf({{"/proc/self/cgroup", "4:memory:/box/1\n3:cpuset:/\n2:cpu,cpuacct:/box/1\n0::/\n"},
                {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n"}});
  EXPECT_EQ(limits.cpus, 1);
  EXPECT_EQ(limits.memoryBytes, 1048576);
}

TEST(Cgroup, AVersionOneQuotaIsFoundUnderEitherOrderOfItsControllers) {
  for (const std::string listed : {"cpu,cpuacct", "cpuacct,cpu"})
    for (const std::string mounted : {"cpu,cpuacct", "cpuacct,cpu", "cpu"}) {
      const auto limits =
          limitsOf({{"/proc/self/cgroup", "3:cpuset:/\n2:" + listed + ":/box\n"},
                    {"/sys/fs/cgroup/" + mounted + "/box/cpu.cfs_quota_us", "300\n"},
                    {"/sys/fs/cgroup/" + mounted + "/box/cpu.cfs_period_us", "100\n"}});
      EXPECT_EQ(limits.cpus, 3) << listed << " at " << mounted;
    }
}

TEST(Cgroup, NoLimitIsNotALimit) {
  const auto limits = limitsOf({{"/proc/self/cgroup", "1:cpu:/\n0::/\n"},
                                {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                                {"/sys/fs/cgroup/memory.max", "max\n"}});
  EXPECT_FALSE(limits.cpus);
  EXPECT_FALSE(limits.memoryBytes);
}

} // namespace
} // namespace trefoil
