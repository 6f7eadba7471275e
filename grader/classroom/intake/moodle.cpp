#include "classroom/intake/moodle.hpp"

#include <regex>

#include "classroom/roster/spelling.hpp"

namespace cugrade::classroom {

std::optional<EntryName> as_moodle_entry(const std::string& name, bool is_folder) {
  static const std::regex pattern(R"((([^]*?)(?:_(\d+))?_assignsubmission_)([a-z0-9]+)(?:_([^]*))?)");
  std::smatch parts;
  if (!std::regex_match(name, parts, pattern)) return std::nullopt;
  EntryName entry{.submitter = {Origin::moodle, parts[2], parts[3]}, .file = parts[5]};
  // Typed text and the like have folders of their own, beside that of the files.
  if (is_folder && entry.file.empty() && parts[4] != "file") entry.file = parts[4];
  const bool is_loose = parts[5].length() > 0;
  entry.stamp.feedback_name = is_loose ? parts.format("$1$4_feedback.html") : name + "/feedback.html";
  return entry;
}

MoodleOwners owners_in_moodle(const Submitter& submitter, const Directory& directory) {
  const Directory::Matches participants = directory.with_participant(submitter.lms_id);
  // A group's number can be a participant's too, and an earlier Moodle puts the group before each member's
  // name.
  const bool is_named = participants.size() == 1 &&
                        letters_of(submitter.name).ends_with(letters_of(participants.front()->name));
  const Directory::Matches team = directory.in_group(submitter.name);
  if (is_named || team.empty()) return {participants};
  return {team, true};
}

std::optional<WallTime> moodle_time_of(const Student& student) {
  // "Wednesday, 3 February 2027, 9:05 PM", unless a spreadsheet has rewritten it.
  if (const auto time = wall_time_in(student.submitted)) return time;
  return wall_time_in(student.submitted.substr(student.submitted.find(',') + 1));
}

}  // namespace cugrade::classroom
