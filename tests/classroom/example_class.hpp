#pragma once

#include <gmock/gmock.h>

#include <mutex>

#include "classroom/gradebook/gradebook.hpp"
#include "classroom/intake/enrol.hpp"
#include "classroom/run.hpp"

namespace cugrade::classroom {

/// A course, a roster of ann, bob and cyd, and a grader that needs no nvcc: a submission's `a.cu` is the
/// number of points that it earns in the check `tests`.
class ExampleClass : public testing::Test {
 protected:
  /// By student: the grade, or "held", "missing" or "excused" where there is none.
  using Grades = std::map<std::string, std::string>;

  ExampleClass();

  Path path(const std::string& name) const { return scratch_.path() / name; }
  void write(const FileSet& files) const { write_files(scratch_.path(), files); }
  /// `more` follows the time zone, the roster, 10% a day, and a deadline of 2027-02-03 with `for_lab`.
  void set_course(const std::string& more, const std::string& for_lab = "") const;
  /// Checks that follow `tests`, which is worth 100.
  void set_more_checks(const std::string& checks) const;
  void set_staff(const std::string& text) const { write({{"out/staff.csv", text}}); }
  void set_clock(const std::string& time);
  /// Commits `points` to a repository, with the date that the student claims.
  void commit(const std::string& folder, const FileSet& files, const std::string& date) const;

  /// What `cugrade class` does. Requests that hold for one call are cleared afterwards.
  void run();

  Grades grades() const;
  std::string reason_for(const std::string& student) const;
  std::vector<std::string> unmatched() const;
  std::string gradebook(Gradebook kind = Gradebook::csv) const;
  ClassFolder folder() const { return ClassFolder(path("out")); }

  /// In memory, because a class run waits for the disk after every file.
  const TemporaryFolder scratch_{"/dev/shm"};
  Enrolment request_;
  RunOptions options_;
  std::string version_ = "1";
  bool ignores_needs_ = false;
  /// Called on each score before it is returned.
  std::function<void(Score&)> meddle_;

  // Of the last run.
  /// "70:tests" for each check that was run, not settled, on a submission worth 70.
  std::vector<std::string> checks_run_;
  std::vector<std::string> failures_;
  std::vector<ScoreChange> changes_;

 private:
  Score grade(const Assignment& assignment, const submission::Snapshot& snapshot,
              const checks::Settings& settings, const std::vector<CheckScore>& settled);

  std::mutex mutex_;
};

}  // namespace cugrade::classroom
