#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "cli/answer_options.hpp"
#include "debugging/walk.hpp"
#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "report/classroom50.hpp"
#include "report/github.hpp"
#include "report/html_report.hpp"
#include "report/status_line.hpp"
#include "report/terminal.hpp"
#include "report/walkthrough_page.hpp"
#include "score/excerpt.hpp"
#include "score/yaml.hpp"
#include "support/descriptor.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace cugrade::cli {
namespace {

struct GradeOptions : AnswerOptions {
  std::string output = "score.yaml";
  std::string html;
  bool for_staff = false;
  bool github = false;
  bool classroom50 = false;
  std::optional<double> min_score;
};

Score grade_with_status(const GradeOptions& options, const Assignment& assignment,
                        const submission::Snapshot& snapshot) {
  report::StatusLine status;
  status.show("Starting");
  checks::Settings settings = options.settings_for(assignment, snapshot);
  settings.waiting_for = [&](const std::string& work) { status.show("Waiting for " + work); };
  const Score score = grading::grade(assignment, snapshot, settings);
  return options.for_staff ? score : without_staff_details(score);
}

void append_to_file_in(const char* variable, std::string_view text) {
  const std::string path = environment_variable(variable);
  if (path.empty()) return;
  const Descriptor file(
      checked(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666), "write " + path));
  write_all(file.get(), text);
}

std::string printed_report(const GradeOptions& options, const Score& score, const Assignment& assignment,
                           const submission::Snapshot& snapshot) {
  if (options.github) return report::github_log(score, snapshot.original_paths);
  if (options.wants_yaml()) return to_yaml(score);
  if (options.wants_gcc()) return report::in_gcc_format(score, options.editor_files(assignment, snapshot));
  return report::for_terminal(score, report::TerminalStyle::for_descriptor(STDOUT_FILENO));
}

void refuse_to_overwrite_work(const GradeOptions& options) {
  for (const Path output : {options.output, options.html}) {
    if (is_compiled(output) || is_same_place(output, options.source.location))
      throw InputError(fmt::format("the report would replace {}; name another file", output.string()));
  }
}

int run_grade(GradeOptions options) {
  options.complete();
  refuse_to_overwrite_work(options);
  options.github |= options.classroom50;
  const auto job =
      options.classroom50 ? std::optional(report::Classroom50Job::from_environment()) : std::nullopt;
  const Assignment assignment = options.course().load(options.assignment);
  const submission::Snapshot snapshot = grading::snapshot_for(assignment, options.source);

  const Score score = grade_with_status(options, assignment, snapshot);
  fmt::print("{}", printed_report(options, score, assignment, snapshot));
  write_atomically(options.output, to_yaml(score));
  if (!options.html.empty()) {
    const report::PageExtras pictures = report::pictures_of(debugging::public_tests_behind(
        score, assignment, snapshot, options.settings_for(assignment, snapshot)));
    write_atomically(options.html, report::for_html(score, assignment, snapshot.files, pictures));
  }
  if (options.github) {
    append_to_file_in("GITHUB_STEP_SUMMARY", report::github_summary(score));
    append_to_file_in("GITHUB_OUTPUT", report::github_outputs(score));
  }
  if (score.status == ScoreStatus::error) return exit_grader_failed;
  if (job) {
    write_atomically("result.json", report::classroom50_result(score, *job));
    write_atomically("release-body.md", report::github_summary(score));
  }
  return options.min_score && score.score < *options.min_score ? exit_fault_found : exit_done;
}

}  // namespace

Action grade_command(CLI::App& command) {
  const auto options = std::make_shared<GradeOptions>();
  command.add_option("assignment", options->assignment,
                     "Its name, as `cugrade list` shows it; implied in a handout");
  command.add_option("submission", options->source.location,
                     "A folder, file, notebook, zip, tar, git repository or git URL (default: this folder)");
  command.add_option("--revision", options->source.revision, "The git commit, tag or branch to grade");
  command.add_option("-o,--output", options->output, "Where the score goes (default: score.yaml)")
      ->type_name("FILE");
  command.add_option("--html", options->html, "Also write a page with the findings in the source")
      ->type_name("FILE");
  command.add_flag("--public", options->public_only, "Use the public tests only; implied in a handout");
  command.add_flag("--staff", options->for_staff, "Show what hidden tests keep from students");
  command.add_flag("--own-code", options->own_code, "Run it even where this machine has no sandbox");
  command.add_option("--min-score", options->min_score, "Exit with 1 if the score is lower");
  options->declare_course(command);
  options->declare_backend(command);
  options->declare_seed(command);
  options->declare_format(command, {"text", "yaml", "gcc"});
  command
      .add_flag("--github", options->github,
                "In GitHub Actions: annotate lines, and write the step's summary")
      ->excludes("--format");
  command
      .add_flag("--classroom50", options->classroom50, "As --github, and write Classroom 50's result.json")
      ->excludes("--format");
  command.footer(
      "Examples:\n"
      "  cugrade grade                        (in a handout)\n"
      "  cugrade grade --html report.html\n"
      "  cugrade grade fair-timing starter/fair-timing\n"
      "  cugrade grade vector-add answer.zip --backend cpu --format yaml");
  return [options] { return run_grade(*options); };
}

}  // namespace cugrade::cli
