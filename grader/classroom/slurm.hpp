#pragma once

// A class as a Slurm job array. `slurm/plan.txt` has one line of students per task, and a task is an ordinary
// class run over its line. It skips what is already graded, so Slurm may requeue it at any moment. The job is
// found again by a name that comes from the class folder's path, so a second call waits instead of
// submitting.

#include <string>
#include <vector>

#include "classroom/intake/collect.hpp"

namespace cugrade::classroom {

/// Splits `students` evenly over at most `settings.max_tasks` and `site_limit` tasks.
std::vector<std::vector<std::string>> plan_tasks(const std::vector<std::string>& students,
                                                 const SlurmSettings& settings, std::size_t site_limit);

/// Loads the modules, and runs `command` with the task's index as its last argument.
std::string job_script(const std::vector<std::string>& command, const SlurmSettings& settings);

class SlurmJob {
 public:
  explicit SlurmJob(const ClassFolder& folder);

  /// Whether any task still waits or runs. Asks Slurm only if a job was submitted and not yet gathered.
  bool is_active() const;

  /// Returns the job's id. What sbatch refuses is an InputError.
  std::string submit(const std::vector<std::string>& students, const std::vector<std::string>& command,
                     const SlurmSettings& settings) const;

  void wait(const Progress& progress) const;

  std::vector<std::string> students_of_task(std::size_t task) const;
  void mark_finished(std::size_t task) const;
  /// Those that have not reached their end, such as tasks that ran out of time.
  std::vector<std::size_t> unfinished_tasks() const;
  /// The job is over: later calls need not ask Slurm.
  void mark_gathered() const;

  const Path& log_folder() const { return files_; }

 private:
  std::vector<std::vector<std::string>> plan() const;

  const ClassFolder& folder_;
  Path files_;
  std::string name_;
};

}  // namespace cugrade::classroom
