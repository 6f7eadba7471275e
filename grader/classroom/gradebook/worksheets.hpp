#pragma once

// Moodle and Blackboard take back a file that they gave out, with the grades filled in.

#include <string>
#include <vector>

#include "classroom/gradebook/standing.hpp"

namespace cugrade::classroom {

/// The assignment's grading worksheet. A row with no grade stays as it was.
std::string filled_moodle_worksheet(const Path& file, const Classroom& classroom,
                                    const std::vector<Standing>& standings);

/// The heading of an item, with the number by which Blackboard knows it, and that of the usernames.
struct BlackboardHeadings {
  std::string username = "Username";
  std::string item;
};

/// From a downloaded gradebook. `item` is the name of one of its columns, which must be out of `scale`.
BlackboardHeadings blackboard_headings_in(const Path& file, const std::string& item, double scale);

}  // namespace cugrade::classroom
