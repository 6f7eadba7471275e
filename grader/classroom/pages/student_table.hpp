#pragma once

#include <vector>

#include "classroom/pages/dossier.hpp"

namespace cugrade::classroom {

/// Students by checks, with the controls that student_table.js brings to life. It reads whole without them.
report::Html student_table(const Classroom& classroom, const std::vector<Dossier>& dossiers);

}  // namespace cugrade::classroom
