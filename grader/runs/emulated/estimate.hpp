#pragma once

// A run for the speed model. Its kernels are only sampled, so nothing is compared: it has passed if it ends
// with an estimate.

#include "runs/stage.hpp"

namespace cugrade::runs {

/// For a spec whose experiment is `estimating`. Every answer gets the same inputs, so a class makes them
/// once.
std::unique_ptr<Script> start_for_an_estimate(const Spec& spec, const Stage& stage, Service& service);
Record play_for_an_estimate(const Spec& spec, Script& script, const Stage& stage);

/// Of the test's last program, or of its calls. Null if the run did not get to its end.
const protocol::Estimate* estimate_in(const Record& record);

}  // namespace cugrade::runs
