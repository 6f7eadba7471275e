#pragma once

// Which files look like answers to the assignment, by their names and by the functions that they define. This
// decides no point: only which upload is graded, and when staff are asked.

#include "classroom/intake/record.hpp"
#include "rubric/assignment.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::classroom {

/// "add (1).cu" and "my_add_final.cu" are named after "add.cu".
bool is_named_after(const std::string& path, const std::string& wanted);

class Lookout {
 public:
  /// Both must outlive it.
  Lookout(const Assignment& assignment, const FileSet& starter)
      : assignment_(assignment), starter_(starter) {}

  /// Of the likeliest graded file that the student edited.
  Likeness likeness_of(const submission::Snapshot& snapshot) const;

  /// Whether the starter has no function to know an answer by, and `snapshot` has next to nothing in common
  /// with the student's `earlier` work.
  bool breaks_with(const FileSet& earlier, const submission::Snapshot& snapshot) const;

  /// The paths of the leftovers that could be the answer instead, or a part of it.
  std::vector<std::string> rivals_in(const submission::Snapshot& snapshot) const;

 private:
  Likeness likeness(const std::string& path, const std::string& text, const std::string& wanted,
                    const std::set<std::string>& functions) const;
  bool is_another_assignments(const std::string& file_name) const;
  bool is_nothing_new(const std::string& path, const std::string& text, const FileSet& graded) const;

  const Assignment& assignment_;
  const FileSet& starter_;
};

}  // namespace cugrade::classroom
