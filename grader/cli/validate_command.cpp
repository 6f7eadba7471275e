#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "authoring/validate.hpp"
#include "cli/shared_options.hpp"
#include "report/terminal.hpp"
#include "support/text.hpp"
#include "support/thread_budget.hpp"

namespace cugrade::cli {
namespace {

struct ValidateOptions : SharedOptions {
  std::vector<std::string> assignments;
  authoring::ValidationOptions validation = {.jobs = Machine::here().polite_threads()};
  bool show_reports = false;
};

void print_proof(const authoring::Proof& proof, bool with_report) {
  std::string points;
  if (proof.score) {
    points = fmt::format(": {:g}", proof.score->score);
    if (proof.score->pending > 0) points += fmt::format(", {:g} pending", proof.score->pending);
  }
  const char* mark = !proof.faults.empty() ? "FAULT" : !proof.weaknesses.empty() ? "WEAK" : "ok";
  fmt::print("  {:<5} {}{}\n", mark, printable(proof.subject), points);
  for (const auto* entries : {&proof.faults, &proof.weaknesses}) {
    for (const std::string& entry : *entries) {
      for (const std::string_view line : lines_of(entry)) fmt::print("          {}\n", printable(line));
    }
  }
  if (with_report && proof.score) {
    fmt::print("\n{}\n",
               report::for_terminal(*proof.score, report::TerminalStyle::for_descriptor(STDOUT_FILENO)));
  }
}

int run_validate(const ValidateOptions& options) {
  const Course course = options.course();
  checks::Settings settings = options.settings(1);
  settings.author = sandbox::Author::user;
  settings.threads = 1;
  std::size_t passed = 0, failed = 0, weaknesses = 0;
  for (const std::string& name :
       options.assignments.empty() ? course.assignment_names() : options.assignments) {
    const Assignment assignment = course.load(name);
    fmt::print("{}, on {}\n", printable(assignment.name), settings.card ? settings.card->name : "the CPU");
    std::fflush(stdout);
    for (const authoring::Proof& proof : authoring::validate(assignment, settings, options.validation)) {
      print_proof(proof, options.show_reports);
      ++(proof.faults.empty() ? passed : failed);
      weaknesses += proof.weaknesses.size();
    }
  }
  if (weaknesses > 0) {
    fmt::print("Add a test for each missed mutant, or explain it under 'survivors' in its variants.yaml.\n");
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 ? exit_done : exit_fault_found;
}

}  // namespace

Action validate_command(CLI::App& command) {
  const auto options = std::make_shared<ValidateOptions>();
  command.add_option("assignment", options->assignments, "The assignments to prove (default: all)");
  command
      .add_option("--only", options->validation.only,
                  "Grade only these: reference, starter, mutants, or variants by name")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--strict", options->validation.is_strict,
                   "Fail if a mutant that is not explained keeps full marks");
  command.add_flag("--reports", options->show_reports, "Show each answer's report");
  command
      .add_option("-j,--jobs", options->validation.jobs,
                  "Answers graded at once (default: by the idle or allocated cores)")
      ->check(CLI::Range(1, 1024).description(""))
      ->each(SharedOptions::limit_threads);
  options->declare_course(command);
  options->declare_backend(command);
  options->declare_seed(command);
  command.footer(
      "Examples:\n"
      "  cugrade validate\n"
      "  cugrade validate scan --only mutants\n"
      "  cugrade validate fair-timing --only no-wait --reports");
  return [options] { return run_validate(*options); };
}

}  // namespace cugrade::cli
