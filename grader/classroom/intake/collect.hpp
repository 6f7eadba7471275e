#pragma once

#include <functional>

#include "classroom/intake/classroom.hpp"
#include "classroom/intake/download.hpp"
#include "rubric/assignment.hpp"

namespace cugrade::classroom {

/// Told how many of how many are done. Any thread may call it, one at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Turns what was delivered into attempts, whose files it keeps in the class folder.
class Collector {
 public:
  Collector(const Assignment& assignment, const ClassFolder& folder, std::function<Moment()> clock);

  /// Adds to what earlier runs collected. One delivery that fails becomes its submitter's `problem`, but a
  /// full disk is a GraderError.
  void collect(const std::vector<Delivery>& deliveries, const std::string& found_in, ClassRecord& record,
               std::size_t threads, const Progress& progress) const;

  /// Adds what a repository held at `deadline` by its commits' dates, if that was work not yet seen.
  void collect_as_of(Moment deadline, const std::string& location, Submitter& submitter) const;

  /// Throws an InputError unless `location` holds the assignment's files. Of several programs it may hold
  /// some, and the others stay as in `original`.
  Attempt collect_patch(const std::string& location, const Attempt* original) const;

 private:
  void collect_uploads(const Delivery& delivery, Submitter& submitter) const;
  /// `own` is of the last of `uploads`, which may need files from the others, or from the `earlier` attempts.
  submission::Snapshot completed_snapshot(submission::Snapshot own, std::span<const Upload> uploads,
                                          std::span<const Attempt> earlier) const;
  FileSet includable_files(std::span<const Attempt> attempts) const;
  /// Later files replace earlier ones, and all replace those `beneath`.
  submission::Snapshot snapshot_of(std::span<const Upload> uploads, const FileSet& beneath = {}) const;
  submission::Snapshot snapshot_of(submission::Source source) const;
  void keep_leftovers(const submission::Snapshot& snapshot, Attempt& attempt) const;
  Attempt attempt_from(const submission::Snapshot& snapshot, const Attempt* earlier_work = nullptr) const;
  /// By the rubric's name for each.
  std::map<std::string, Attempt> documents_from(const submission::Snapshot& snapshot) const;
  void note_times(const submission::Snapshot& snapshot, Attempt& attempt) const;

  const Assignment& assignment_;
  const ClassFolder& folder_;
  std::function<Moment()> clock_;
  submission::IncludeRules includes_;
  FileSet starter_;
};

}  // namespace cugrade::classroom
