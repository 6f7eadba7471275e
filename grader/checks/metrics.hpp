#pragma once

// From the emulator's counts to the metrics that a rubric bounds, and to the lines that are to blame.

#include <string>
#include <vector>

#include "protocol/experiment.hpp"
#include "rubric/efficiency_spec.hpp"

namespace cugrade::checks {

class Profile {
 public:
  void add(const protocol::RuntimeReport& report);

  std::uint64_t launches() const { return launches_; }
  /// False if the counts of some launch were lost.
  bool is_whole() const;
  double measure(Metric metric) const;

  /// The few lines that add most to a metric which is above `limit`; at least one finding.
  std::vector<Finding> blame(Metric metric, double limit) const;
  /// The lines whose accesses are plainly uncoalesced or in conflict, whatever the rest of the program does.
  std::vector<Finding> slow_patterns() const;

 private:
  /// One for each source line, whichever kernels ran it.
  std::vector<protocol::LineCounts> lines_;
  std::uint64_t launches_ = 0;
  std::uint64_t warp_instructions_ = 0;
};

}  // namespace cugrade::checks
