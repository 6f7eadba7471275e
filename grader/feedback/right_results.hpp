#pragma once

// The words for tests whose results are right, but slow or not honestly made.

#include <string>
#include <vector>

#include "feedback/test_finding.hpp"
#include "rubric/speed_spec.hpp"

namespace cugrade::feedback {

TestFinding same_without_kernels();
Finding other_kernels_on_the_card(const std::string& test, const std::vector<std::string>& on_card,
                                  const std::vector<std::string>& emulated);

TestFinding too_slow(double seconds, double reference_seconds, double ratio, const SpeedSpec& spec);
TestFinding untrusted_time(const std::string& suspicion);
TestFinding nothing_to_time();
Finding thread_left_running();

}  // namespace cugrade::feedback
