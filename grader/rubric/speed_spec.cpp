#include "rubric/speed_spec.hpp"

#include <algorithm>
#include <cmath>

namespace cugrade {

double SpeedSpec::share_for(double ratio) const {
  if (ratio <= full_marks_ratio) return 1;
  const double share = std::log(zero_marks_ratio / ratio) / std::log(zero_marks_ratio / full_marks_ratio);
  return std::max(0.0, share);
}

SpeedSpec read_speed_spec(Fields& fields) {
  SpeedSpec spec{read_test_selection(fields)};
  fields.read("full_marks_ratio", spec.full_marks_ratio);
  fields.read("zero_marks_ratio", spec.zero_marks_ratio);
  fields.read("bytes", spec.bytes);
  fields.read("flops", spec.flops);
  fields.read("hint", spec.hint);
  if (const auto estimates = fields.find("estimated_reference_ms")) {
    for (const auto& [test, time] : estimates->entries()) {
      if (time.number() == 0) time.reject("a time must be above 0");
      spec.estimated_reference_ms[test.text()] = time.number();
    }
  }
  if (spec.full_marks_ratio < 1.1) {
    fields.reject("full_marks_ratio must be at least 1.1, or noise could cost the reference points");
  }
  if (spec.zero_marks_ratio <= spec.full_marks_ratio) {
    fields.reject("zero_marks_ratio must be above full_marks_ratio");
  }
  return spec;
}

}  // namespace cugrade
