#pragma once

#include "grading/profile.hpp"
#include "report/html.hpp"

namespace cugrade::report {

/// For a page that holds the section.
std::string_view profile_style();

/// The changes, the figures and the kernels. A grade's page has it too. Empty with no estimate.
Html profile_section(const grading::Profile& profile, std::string_view heading);

/// One self-contained page. `fault_pictures` go with the faults, which come first.
std::string for_html(const grading::Profile& profile, const Html& fault_pictures = {});

}  // namespace cugrade::report
