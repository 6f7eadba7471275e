#pragma once

// `class.json`: who is in the class, and all that was ever collected. It holds facts only. Which submission
// is whose, which attempt counts and how late it is are worked out afresh from these facts, `course.yaml` and
// `staff.csv`, so that correcting any of them needs no second download.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classroom/roster/staff_sheet.hpp"
#include "score/finding.hpp"

namespace cugrade::classroom {

/// Where a submission came from.
enum class Origin { folder, url, d2l, canvas, blackboard, moodle, gradescope };

inline Names names_of(Origin /*tag*/) {
  static constexpr std::string_view names[] = {"folder",     "url",    "d2l",       "canvas",
                                               "blackboard", "moodle", "gradescope"};
  return names;
}

inline bool is_lms(Origin origin) { return origin != Origin::folder && origin != Origin::url; }

/// Whether a file looks like an answer to this assignment. The likeliest comes first.
enum class Likeness { answer, unsure, other };

inline Names names_of(Likeness /*tag*/) {
  static constexpr std::string_view names[] = {"answer", "unsure", "other"};
  return names;
}

/// One version of someone's work.
struct Attempt {
  /// Names its files: `attempts/<archive>.zip`.
  std::string archive;
  std::string digest;
  std::string commit;
  std::vector<Finding> findings;
  /// It holds the assignment's files, and they are not just the starter's.
  bool has_work = false;
  Likeness likeness = Likeness::answer;
  /// The student's name for the file that is graded, if it is not the assignment's.
  std::string saved_as;

  /// Names the files that came with it and are not graded, as `archive` does; empty if there are none.
  std::string others;
  /// Those of them that could be the answer instead.
  std::vector<std::string> rivals;
  /// Files that were too large to keep.
  std::vector<std::string> not_kept;
  /// Why a part that could hold the answer was not read; else empty.
  std::string unread;

  /// How many runs had reported on the class before one collected it.
  std::uint64_t run = 0;
  /// When we first and last saw it.
  Moment collected{};
  Moment last_seen{};
  /// When we last saw other work in its place.
  std::optional<Moment> absent;
  std::optional<Moment> committed;
  /// The downloads and folders that have held it, if no LMS gave it.
  std::vector<std::string> seen_in;

  /// The name under which the LMS takes feedback for it back; empty if no LMS gave it.
  std::string feedback_name;
  /// Grows with the time of upload.
  std::int64_t lms_order = 0;
  std::optional<WallTime> lms_time;
  /// Canvas says whether work is late, but not when it came.
  std::optional<bool> lms_late;
  /// In place of `lms_time`, where the LMS gives the zone too.
  std::optional<Moment> lms_moment;

  bool may_hide_work() const { return !rivals.empty() || !unread.empty(); }
  /// Changes with all in it that could be the answer.
  std::string work_digest() const { return may_hide_work() ? archive + others : archive; }
};

/// A name under which work was handed in.
struct Submitter {
  Origin origin = Origin::folder;
  /// A folder's name, the name that the LMS gives, or for a URL the student's id.
  std::string name;
  /// The LMS's own number for the person.
  std::string lms_id;
  /// Gradescope's: their student number, and the name of the upload if others handed it in with them.
  std::string number;
  std::string shared_upload;
  /// The download or folder that last held it.
  std::string found_in;
  /// Why it could not be collected last time.
  std::string problem;
  /// It has since left that folder.
  bool vanished = false;
  /// Oldest first.
  std::vector<Attempt> attempts;
  /// The versions of each of the rubric's documents, oldest first. No score depends on them.
  std::map<std::string, std::vector<Attempt>> documents;
};

/// Staff's corrected copy of one attempt.
struct Patch {
  /// The `archive` of the attempt that it stands in for; empty if there was none.
  std::string replaces;
  Attempt copy;
};

/// What stays a student's own, even if they leave the roster for a while.
struct Seat {
  std::uint64_t seed = 0;
  /// How often staff have asked for a fresh grade.
  std::uint64_t regrades = 0;
  std::optional<Patch> patch;
  /// For each of staff's decisions on the work: how many runs had reported when they made it.
  std::map<std::string, std::uint64_t> decided;
  /// The keys of the questions that staff have answered with `--release`.
  std::set<std::string> released;
};

struct ClassRecord {
  std::string assignment;
  std::string title;
  std::string course;
  /// A digest of all that the course contributes to a score.
  std::string rubric_digest;
  /// The version of cugrade whose scores count. Release 0.1.0 left it empty.
  std::string graded_by;
  /// How many runs have reported on the class.
  std::uint64_t runs = 0;
  std::vector<CheckOutline> checks;
  /// Empty if the students are just those who handed something in.
  std::string roster;
  /// It was given for this class, in place of the course's.
  bool roster_is_own = false;
  std::vector<Student> students;
  /// A folded name of a submission to a student, or to `ignored_name`.
  std::map<std::string, std::string> remembered_names;
  std::vector<Submitter> submitters;
  /// The seed of every student, if staff chose one.
  std::optional<std::uint64_t> common_seed;
  /// By student id.
  std::map<std::string, Seat> seats;

  double max_score() const;
  /// False if the course is gone, or is not ours to read.
  bool course_is_at_hand() const;
};

/// Stands for a student where a submission is nobody's.
constexpr std::string_view ignored_name = "ignore";

std::string record_to_json(const ClassRecord& record);

/// Throws an InputError that names `file_name` unless `text` is a record in a known format.
ClassRecord record_from_json(const std::string& text, const std::string& file_name);

}  // namespace cugrade::classroom
