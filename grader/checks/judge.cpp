#include "checks/judge.hpp"

#include "checks/efficiency.hpp"
#include "checks/error_handling.hpp"
#include "checks/fair_timing.hpp"
#include "checks/safety.hpp"
#include "checks/speed.hpp"
#include "checks/tests.hpp"
#include "checks/uses.hpp"
#include "feedback/notes.hpp"

namespace cugrade::checks {

static Verdict judge(const ManualSpec& /*spec*/, const Context& /*context*/) {
  return Verdict::undecided(feedback::notes::entered_by_staff);
}

Verdict judge(const Check& check, const Context& context) {
  return std::visit([&](const auto& spec) { return judge(spec, context); }, check.spec);
}

}  // namespace cugrade::checks
