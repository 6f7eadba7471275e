#pragma once

#include "checks/check.hpp"

namespace cugrade::checks {

Verdict judge(const UsesSpec& spec, const Context& context);

}  // namespace cugrade::checks
