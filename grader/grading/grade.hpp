#pragma once

#include "checks/check.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::grading {

/// Takes one submission through its checks. A failure of ours gives pending points or the status `error`;
/// only a fault in the assignment throws, as an InputError. Checks in `settled` are not run again.
Score grade(const Assignment& assignment, const submission::Snapshot& snapshot,
            const checks::Settings& settings, const std::vector<CheckScore>& settled = {});

/// Leaves the builds that `grade` will want in the cache. What goes wrong is left for `grade` to report.
void build_ahead(const Assignment& assignment, const submission::Snapshot& snapshot,
                 const checks::Settings& settings);

}  // namespace cugrade::grading
