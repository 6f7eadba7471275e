#include "support/allowance.hpp"

#include <gmock/gmock.h>

#include "support/huge_pages.hpp"

namespace cugrade {
namespace {

std::size_t jobs_of_64_cores_with(const FileSet& files) {
  const TemporaryFolder root;
  write_files(root.path(), files);
  return read_allowance(root.path()).jobs_on(64);
}

TEST(Allowance, WithNoLimitEveryCoreIsUsed) {
  EXPECT_EQ(jobs_of_64_cores_with({}), 64);
  EXPECT_EQ(jobs_of_64_cores_with({{"proc/self/cgroup", "0::/\n"},
                                   {"sys/fs/cgroup/cpu.max", "max 100000\n"},
                                   {"sys/fs/cgroup/memory.max", "max\n"}}),
            64);
  EXPECT_EQ(jobs_of_64_cores_with({{"proc/self/cgroup", "4:memory:/\n1:cpu:/\n"},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}),
            64);
}

TEST(Allowance, TheTightestGroupOnThePathDecides) {
  FileSet files = {{"proc/self/cgroup", "0::/jobs/7\n"},
                   {"sys/fs/cgroup/jobs/cpu.max", "250000 100000\n"},
                   {"sys/fs/cgroup/jobs/7/cpu.max", "800000 100000\n"}};
  EXPECT_EQ(jobs_of_64_cores_with(files), 3);
  files["sys/fs/cgroup/jobs/7/memory.max"] = "1073741824\n";
  EXPECT_EQ(jobs_of_64_cores_with(files), 2);
}

TEST(Allowance, AContainerHasItsOwnGroupAtTheTop) {
  const std::string groups = "4:memory:/docker/abc\n3:cpuset:/docker/abc\n2:cpu,cpuacct:/docker/abc\n";
  EXPECT_EQ(jobs_of_64_cores_with({{"proc/self/cgroup", groups},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
  EXPECT_EQ(jobs_of_64_cores_with({{"proc/self/cgroup", groups},
                                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n"}}),
            1);
}

TEST(HugePages, AreNotAskedForWhereTheHostTakesFreeOnesBack) {
  const TemporaryFolder sysfs;
  const auto with_balloon = [&](const char* features) {
    write_files(sysfs.path(), {{"bus/virtio/drivers/virtio_balloon/virtio0/features", features}});
    return huge_page_variables(sysfs.path());
  };
  EXPECT_EQ(huge_page_variables(sysfs.path()).size(), 1);
  EXPECT_EQ(with_balloon("01100000\n").size(), 1);
  EXPECT_EQ(with_balloon("01100100\n").size(), 0);
}

}  // namespace
}  // namespace cugrade
