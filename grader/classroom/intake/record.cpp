#include "classroom/intake/record.hpp"

#include <fmt/core.h>

#include "classroom/intake/stored_json.hpp"
#include "support/errors.hpp"

namespace cugrade {

CUGRADE_STORED_KEYS(SourceLine, file, line)
CUGRADE_STORED_KEYS(Need, id, share)
CUGRADE_STORED_KEYS(CheckOutline, id, kind, max_score, needs)
CUGRADE_STORED_KEYS(Student, id, username, github, email, number, canvas_id, name, section, repository,
                    groups, participant, submitted)

// A finding's place is among its own keys.
inline void to_json(classroom::stored::Json& json, const Finding& value) {
  json = value.where;
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUGRADE_WRITE_KEY, kind, message, hint, detail, advisory))
}

inline void from_json(const classroom::stored::Json& json, Finding& value) {
  json.get_to(value.where);
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUGRADE_READ_KEY, kind, message, hint, detail, advisory))
}

}  // namespace cugrade

namespace cugrade::classroom {

CUGRADE_STORED_KEYS(Attempt, archive, digest, commit, findings, has_work, likeness, saved_as, others, rivals,
                    not_kept, unread, run, collected, last_seen, absent, committed, seen_in, feedback_name,
                    lms_order, lms_time, lms_late, lms_moment)
CUGRADE_STORED_KEYS(Submitter, origin, name, lms_id, number, shared_upload, found_in, problem, vanished,
                    attempts, documents)
CUGRADE_STORED_KEYS(Patch, replaces, copy)
CUGRADE_STORED_KEYS(Seat, seed, regrades, patch, decided, released)
CUGRADE_STORED_KEYS(ClassRecord, assignment, title, course, rubric_digest, graded_by, runs, checks, roster,
                    roster_is_own, students, remembered_names, submitters, common_seed, seats)

namespace {

constexpr int class_format = 1;

}  // namespace

bool ClassRecord::course_is_at_hand() const {
  std::error_code unreadable;
  return exists(Path(course) / "assignments" / assignment / "assignment.yaml", unreadable);
}

double ClassRecord::max_score() const {
  double total = 0;
  for (const CheckOutline& check : checks) total += check.max_score;
  return total;
}

std::string record_to_json(const ClassRecord& record) {
  stored::Json document = record;
  document["format"] = class_format;
  return stored::text_of(document);
}

ClassRecord record_from_json(const std::string& text, const std::string& file_name) {
  int format = 0;
  ClassRecord record;
  try {
    const auto document = stored::Json::parse(text);
    format = document.at("format").get<int>();
    if (format == class_format) document.get_to(record);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", file_name, error.what()));
  }
  if (format != class_format) {
    throw InputError(
        fmt::format("{}: this cugrade reads format {}, not {}", file_name, class_format, format));
  }
  return record;
}

}  // namespace cugrade::classroom
