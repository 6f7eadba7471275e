#pragma once

#include <map>
#include <string>

#include "rubric/fields.hpp"
#include "rubric/tests_spec.hpp"

namespace cugrade {

struct SpeedSpec {
  /// Each test has an equal share. Its last call or launch is timed, or the kernels of its program.
  TestSelection selection;
  /// Of the submission's time to the reference's. Between the two, each doubling costs the same.
  double full_marks_ratio = 1.25;
  double zero_marks_ratio = 4;
  /// The least that one call must move and compute, for the figures. With no bytes, its buffers' sizes.
  double bytes = 0;
  double flops = 0;
  /// What a slow answer is told to try.
  std::string hint;
  /// By test. A handout has no reference, so its rubric keeps what the speed model says of that.
  std::map<std::string, double> estimated_reference_ms;

  /// The share of the points that this ratio earns: 1 on the plateau, then less by the same for each
  /// doubling.
  double share_for(double ratio) const;
};

SpeedSpec read_speed_spec(Fields& fields);

}  // namespace cugrade
