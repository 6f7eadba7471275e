#include "support/allowance.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace cugrade {
namespace {

/// Room for one step of nvcc, or for one test with its program and device.
constexpr double memory_mb_per_job = 512;

/// No limit is spelt "max" or -1, or its file is missing.
double limit_in(std::istream&& file) {
  double number = 0;
  return file >> number && number > 0 ? number : INFINITY;
}

/// Version 2 of control groups has the first file of each pair, and version 1 the second.
void narrow_by_group(const Path& group, Allowance& allowance) {
  double quota = 0, period = 0;
  const bool has_quota = std::ifstream(group / "cpu.max") >> quota >> period ||
                         (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                          std::ifstream(group / "cpu.cfs_period_us") >> period);
  if (has_quota && quota > 0) allowance.cores = std::min(allowance.cores, quota / period);
  for (const char* file : {"memory.max", "memory.limit_in_bytes"})
    allowance.memory_mb = std::min(allowance.memory_mb, limit_in(std::ifstream(group / file)) / (1 << 20));
}

}  // namespace

std::size_t Allowance::jobs_on(std::size_t cores_in_reach) const {
  const double most =
      std::min({std::ceil(cores), std::floor(memory_mb / memory_mb_per_job), 1.0 * cores_in_reach});
  return static_cast<std::size_t>(std::max(1.0, most));
}

Allowance read_allowance(const Path& root) {
  Allowance allowance;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, path);) {
    const bool has_cpu = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (!has_cpu && controllers != "memory" && !controllers.empty()) continue;
    // The groups above bind it too. A container is told its whole path, but has its own group at the top.
    Path group = root / "sys/fs/cgroup" / (has_cpu ? "cpu" : controllers);
    narrow_by_group(group, allowance);
    for (const Path& part : Path(path).relative_path()) narrow_by_group(group /= part, allowance);
  }
  return allowance;
}

}  // namespace cugrade
