#include "classroom/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <thread>

#include "sandbox/process.hpp"
#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t default_max_array_size = 1001;
constexpr int queries_before_giving_up = 10;
/// Sites ask that nothing polls the controller often.
constexpr std::chrono::milliseconds longest_pause = 30s;

sandbox::Outcome ask_slurm(const std::vector<std::string>& arguments, const Path& folder) {
  if (!find_program(arguments.front())) {
    throw InputError(
        fmt::format("{} is not on the PATH; use --slurm on a node of the cluster", arguments.front()));
  }
  // A user's defaults for squeue, such as a partition or a state, could hide the job.
  std::vector<std::string> command = {"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("SQUEUE_"))
      command.insert(command.end(), {"-u", std::string(variable.substr(0, variable.find('=')))});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  return sandbox::run_trusted({.arguments = command, .folder = folder});
}

/// The clusters that sbatch is told to choose from; empty for the local one.
std::string clusters_in(const SlurmSettings& settings) {
  std::string clusters = environment_variable("SBATCH_CLUSTERS");
  for (const std::string& option : settings.options) {
    if (option.starts_with("--clusters=") || option.starts_with("--cluster="))
      clusters = option.substr(option.find('=') + 1);
  }
  return clusters;
}

std::vector<std::string> on_clusters(const std::string& clusters, std::vector<std::string> command) {
  if (!clusters.empty()) command.insert(command.begin() + 1, "--clusters=" + clusters);
  return command;
}

std::size_t max_array_size(const std::string& clusters, const Path& folder) {
  // scontrol asks one cluster only.
  const std::string configuration =
      ask_slurm(on_clusters(clusters.substr(0, clusters.find(',')), {"scontrol", "show", "config"}), folder)
          .output;
  for (const std::string_view line : lines_of(configuration)) {
    if (line.starts_with("MaxArraySize")) return std::stoul(std::string(line.substr(line.find('=') + 1)));
  }
  return default_max_array_size;
}

std::vector<std::string> words_in(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

std::vector<std::vector<std::string>> plan_tasks(const std::vector<std::string>& students,
                                                 const SlurmSettings& settings, std::size_t site_limit) {
  const std::size_t wanted = (students.size() + settings.students_per_task - 1) / settings.students_per_task;
  std::vector<std::vector<std::string>> tasks(
      std::min({wanted, settings.max_tasks, std::max<std::size_t>(site_limit, 1)}));
  for (std::size_t i = 0; i < students.size(); ++i) tasks[i % tasks.size()].push_back(students[i]);
  return tasks;
}

std::string job_script(const std::vector<std::string>& command, const SlurmSettings& settings) {
  // Only a login shell knows `module`, and jobs start with none loaded.
  std::string script = "#!/bin/bash --login\n";
  for (const std::string& item : settings.modules) {
    for (const std::string& module : words_in(item))
      script += fmt::format("module load {} || exit\n", shell_quoted(module));
  }
  script += "exec";
  for (const std::string& argument : command) script += ' ' + shell_quoted(argument);
  return script + " \"$SLURM_ARRAY_TASK_ID\"\n";
}

SlurmJob::SlurmJob(const ClassFolder& folder)
    : folder_(folder),
      files_(folder.root() / "slurm"),
      name_("cugrade-" + Digest().add(folder.root().string()).hex().substr(0, 8)) {}

bool SlurmJob::is_active() const {
  if (!exists(files_ / "submitted") || !find_program("squeue")) return false;
  const std::string submitted = read_file(files_ / "submitted");
  const std::string clusters(trimmed(submitted.substr(submitted.find('\n') + 1)));
  // With --clusters, squeue also prints each cluster's name.
  const auto is_a_job = [](std::string_view line) { return line.find_first_of("0123456789") == 0; };
  for (int query = 1;; ++query) {
    const sandbox::Outcome queue = ask_slurm(
        on_clusters(clusters, {"squeue", "--noheader", "--all", "--format=%i", "--name=" + name_}), files_);
    if (queue.succeeded()) return std::ranges::any_of(lines_of(queue.output), is_a_job);
    if (query == queries_before_giving_up)
      throw GraderError(fmt::format("squeue failed: {}", trimmed(queue.errors)));
    std::this_thread::sleep_for(query * 1s);
  }
}

std::string SlurmJob::submit(const std::vector<std::string>& students,
                             const std::vector<std::string>& command, const SlurmSettings& settings) const {
  const std::string clusters = clusters_in(settings);
  const auto tasks = plan_tasks(students, settings, max_array_size(clusters, folder_.root()));
  std::string lines;
  for (const auto& task : tasks) lines += fmt::format("{}\n", fmt::join(task, " "));
  remove_all(files_ / "finished");
  write_atomically(files_ / "plan.txt", lines);
  write_atomically(files_ / "job.sh", job_script(command, settings));
  const auto note_submission = [&](std::string_view where) {
    write_atomically(files_ / "submitted", fmt::format("{}\n{}\n", name_, where));
  };
  note_submission(clusters);

  // Of an option given twice the last counts: the site may change those before its own, but not those after.
  std::vector<std::string> sbatch = {"sbatch", "--time=1:00:00", "--requeue", "--open-mode=append",
                                     "--output=%A_%a.log"};
  sbatch.insert(sbatch.end(), settings.options.begin(), settings.options.end());
  const std::string throttle = settings.running_tasks > 0 ? fmt::format("%{}", settings.running_tasks) : "";
  sbatch.insert(sbatch.end(), {"--parsable", "--job-name=" + name_,
                               fmt::format("--array=0-{}{}", tasks.size() - 1, throttle), "job.sh"});
  const sandbox::Outcome outcome = ask_slurm(sbatch, files_);
  if (!outcome.succeeded()) {
    throw InputError(
        fmt::format("Slurm refused the job; see 'slurm' in course.yaml:\n{}", trimmed(outcome.errors)));
  }
  // "ID" or "ID;CLUSTER".
  const std::size_t divider = outcome.output.find(';');
  if (divider != std::string::npos && !clusters.empty())
    note_submission(trimmed(outcome.output.substr(divider + 1)));
  return std::string(trimmed(outcome.output.substr(0, divider)));
}

void SlurmJob::wait(const Progress& progress) const {
  const auto submitted_at = last_write_time(files_ / "plan.txt");
  const auto tasks = plan();
  for (std::chrono::milliseconds pause = 500ms; is_active(); pause = std::min(pause * 5 / 4, longest_pause)) {
    std::size_t done = 0, total = 0;
    for (const auto& task : tasks) {
      total += task.size();
      done += std::count_if(task.begin(), task.end(), [&](const std::string& student) {
        std::error_code absent;
        return last_write_time(folder_.score_of(student), absent) >= submitted_at;
      });
    }
    if (progress) progress(done, total);
    std::this_thread::sleep_for(pause);
  }
}

std::vector<std::vector<std::string>> SlurmJob::plan() const {
  std::vector<std::vector<std::string>> tasks;
  const std::string text = read_file(files_ / "plan.txt");
  for (const std::string_view line : lines_of(text)) tasks.push_back(words_in(line));
  return tasks;
}

std::vector<std::string> SlurmJob::students_of_task(std::size_t task) const {
  const auto tasks = plan();
  if (task >= tasks.size()) throw InputError(fmt::format("the job has no task {}", task));
  return tasks[task];
}

void SlurmJob::mark_finished(std::size_t task) const {
  write_atomically(files_ / "finished" / std::to_string(task), "");
}

std::vector<std::size_t> SlurmJob::unfinished_tasks() const {
  std::vector<std::size_t> unfinished;
  for (std::size_t task = 0, count = plan().size(); task < count; ++task) {
    if (!exists(files_ / "finished" / std::to_string(task))) unfinished.push_back(task);
  }
  return unfinished;
}

void SlurmJob::mark_gathered() const { remove(files_ / "submitted"); }

}  // namespace cugrade::classroom
