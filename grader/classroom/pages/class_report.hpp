#pragma once

#include <string>
#include <vector>

#include "classroom/pages/dossier.hpp"

namespace cugrade::classroom {

/// report.html, the page for staff. The `dossiers` are in the desk's order.
std::string class_report(const Classroom& classroom, const std::vector<Dossier>& dossiers,
                         const std::vector<ScoreChange>& changes);

}  // namespace cugrade::classroom
