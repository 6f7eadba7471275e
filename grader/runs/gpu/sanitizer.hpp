#pragma once

#include "runs/stage.hpp"

namespace cugrade::runs {

/// Plays the script under compute-sanitizer, whose log each execution holds. If the tool cannot run here,
/// there are no executions, and the reason is a clause with no full stop.
Record sanitize(const Spec& spec, Script& script, const Stage& stage);

}  // namespace cugrade::runs
