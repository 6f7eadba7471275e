#pragma once

// What the speed model says of a test. It decides no point.

#include <optional>

#include "checks/check.hpp"

namespace cugrade::checks {

runs::Spec spec_for_an_estimate(const runs::Test& test, const Context& context);

/// In seconds: the reference's, or in a handout what its rubric has kept of that. Empty if there is neither.
std::optional<double> reference_estimate(const runs::Test& test, const SpeedSpec& spec,
                                         const Context& context);

/// Empty if the run did not end, or if some of it could only be guessed at.
std::optional<double> estimated_seconds(const runs::Record& record);

/// Gives a pending verdict its estimated figures and a sentence on them, if there is an estimate.
void add_estimate(Verdict& verdict, const runs::Test& test, const SpeedSpec& spec, const Context& context);

}  // namespace cugrade::checks
