#pragma once

// Which files look like answers to the assignment, by their names and by the functions that they define. This
// decides no point: only which upload is graded, and when staff are asked.

#include "classroom/intake/record.hpp"
#include "rubric/assignment.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::classroom {

class Lookout {
 public:
  /// Both must outlive it.
  Lookout(const Assignment& assignment, const FileSet& starter)
      : assignment_(assignment), starter_(starter) {}

  /// Of the likeliest graded file that the student edited.
  Likeness likeness_of(const submission::Snapshot& snapshot) const;

  /// The paths of the leftovers that could be the answer instead.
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
