#pragma once

#include "runs/stage.hpp"

namespace cugrade::runs {

/// A record of the reference from the cache, which all grades and processes share. Only one that passed is
/// kept, since a failure may be the machine's.
Record kept_or_made(const Spec& spec, const Stage& stage, const std::function<Record()>& make);

}  // namespace cugrade::runs
