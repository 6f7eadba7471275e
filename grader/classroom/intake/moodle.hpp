#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/entry_name.hpp"

namespace cugrade::classroom {

/// "Jane Doe_501_assignsubmission_file", a folder; or a loose file, with "_kernel.cu" after that. A team has
/// its group's name and number, and the default group no number.
std::optional<EntryName> as_moodle_entry(const std::string& name, bool is_folder);

struct MoodleOwners {
  Directory::Matches students;
  bool is_team = false;
};

/// Whose an entry is, by what only some rosters have: the participants' numbers, and their groups.
MoodleOwners owners_in_moodle(const Submitter& submitter, const Directory& directory);

/// When the worksheet says that the student last handed in, if it is in English and says so.
std::optional<WallTime> moodle_time_of(const Student& student);

}  // namespace cugrade::classroom
