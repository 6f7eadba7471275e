#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/lateness.hpp"
#include "classroom/intake/matching.hpp"
#include "support/digest.hpp"

namespace cugrade::classroom {

/// Evidence that can be read two ways. It holds the grade until staff release the student.
struct Question {
  enum class About {
    /// Which work is theirs. A `total` from staff answers it.
    work,
    /// Whether they meant another file. So does full credit for this one.
    better_work,
    /// Whether a row of staff.csv still stands.
    decision,
  };
  About about = About::work;
  std::string text;
  /// Digests of the work in question, so that a release does not pass to other work.
  std::string evidence;

  std::string key() const { return Digest().add(text).add(evidence).hex(); }
};

/// The work that counts for one student.
struct Handin {
  const Student* student = nullptr;
  /// Whose score it is: the student's own id, or a partner's.
  std::string owner;
  /// The student and their partners.
  std::vector<std::string> team;
  /// As it was handed in; null if nothing was.
  const Attempt* original = nullptr;
  /// What is graded: the original, or staff's patched copy.
  const Attempt* attempt = nullptr;
  /// A digest of all that the score depends on.
  std::string inputs;
  std::optional<Moment> due;
  Timing timing;
  /// Why this may be the wrong work, so that no grade can be given; else empty.
  std::string doubt;
  /// Those that staff have not answered.
  std::vector<Question> questions;
  /// All that the student handed in, oldest first.
  std::vector<const Attempt*> uploads;
  /// For staff to look at.
  std::vector<std::string> remarks;

  bool is_own_work() const { return attempt != nullptr && owner == student->id; }
};

/// Where a run puts the files of a student's upload that are not graded, below the class folder.
Path ungraded_folder(const std::string& student, const Attempt& upload);

/// Chooses the attempt that counts for each student. Partners share it, and the latest of their deadlines.
std::vector<Handin> handins_of(const ClassRecord& record, const CourseSettings& settings,
                               const StaffSheet& staff, const std::vector<Match>& matches);

}  // namespace cugrade::classroom
