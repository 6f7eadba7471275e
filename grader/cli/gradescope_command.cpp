#include <fmt/core.h>

#include <chrono>
#include <fstream>
#include <memory>

#include "cli/answer_options.hpp"
#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "report/gradescope.hpp"
#include "report/terminal.hpp"
#include "sandbox/mechanism.hpp"
#include "score/yaml.hpp"
#include "support/allowance.hpp"

namespace cugrade::cli {
namespace {

/// An estimate holds the largest test's data several times over, and decides no point.
constexpr double memory_mb_for_estimates = 2048;

struct GradescopeOptions : AnswerOptions {
  std::string output;
  std::string visibility = "visible";
  double seconds = INFINITY;
  double min_score = 0;
};

/// How many processes the kernel has ended for want of memory. A container has its own control group at the
/// top, in either version's place.
std::size_t memory_kills() {
  for (const char* name : {"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"}) {
    std::ifstream counters(name);
    std::size_t count = 0;
    for (std::string key; counters >> key >> count;) {
      if (key == "oom_kill") return count;
    }
  }
  return 0;
}

report::GradescopeRun grade_for_gradescope(const GradescopeOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  sandbox::set_deadline(options.seconds);
  const std::size_t earlier_kills = memory_kills();
  const sandbox::SoleUse container;
  const Assignment assignment = options.course().load(options.assignment);
  const submission::Snapshot snapshot = grading::snapshot_for(assignment, options.source);
  checks::Settings settings = options.settings_for(assignment, snapshot);
  settings.estimates_speed = read_allowance().memory_mb >= memory_mb_for_estimates;
  report::GradescopeRun run{.score = grading::grade(assignment, snapshot, settings),
                            .visibility = from_name<report::Visibility>(options.visibility).value()};
  if (run.visibility != report::Visibility::visible) {
    settings.public_only = true;
    run.preview = grading::grade(assignment, snapshot, settings);
  }
  run.ran_out_of_time = sandbox::is_past_deadline();
  run.ran_out_of_memory = memory_kills() > earlier_kills;
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run;
}

int run_gradescope(const GradescopeOptions& options) {
  const report::GradescopeRun run = grade_for_gradescope(options);
  // Only staff see standard output.
  fmt::print("{}\n{}", report::for_terminal(run.score, {}), to_yaml(run.score));
  write_atomically(options.output, report::gradescope_results(run));
  return run.score.score < options.min_score ? exit_fault_found : exit_done;
}

}  // namespace

Action gradescope_command(CLI::App& command) {
  const auto options = std::make_shared<GradescopeOptions>();
  command.add_option("assignment", options->assignment, "Its name, as `cugrade list` shows it")->required();
  command.add_option("submission", options->source.location, "The student's files")->required();
  command.add_option("-o,--output", options->output, "Where results.json goes")
      ->required()
      ->type_name("FILE");
  command.add_option("--seconds", options->seconds, "Stop after this time, and leave the rest pending")
      ->check(CLI::PositiveNumber);
  command.add_option("--min-score", options->min_score, "Exit with 1 if the score is lower");
  declare_visibility(command, options->visibility);
  options->declare_course(command);
  options->declare_backend(command);
  command.footer("The bundle of `cugrade handout --for gradescope` runs this.");
  return [options] { return run_gradescope(*options); };
}

void declare_visibility(CLI::App& command, std::string& visibility) {
  command
      .add_option("--visibility", visibility,
                  "When Gradescope shows the score and the hidden tests (default: visible, at once)")
      ->transform(CLI::IsMember({"visible", "after_due_date", "after_published"}, CLI::ignore_case));
}

}  // namespace cugrade::cli
