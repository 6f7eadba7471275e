#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "cli/shared_options.hpp"
#include "feedback/tuning.hpp"
#include "grading/build.hpp"
#include "grading/loose_program.hpp"
#include "report/terminal.hpp"
#include "score/excerpt.hpp"
#include "support/errors.hpp"

namespace cugrade::cli {
namespace {

struct RunOptions : SharedOptions {
  std::vector<std::string> files;
  std::vector<std::string> nvcc_options;
  std::uint64_t budget_in_millions = grading::loose_program_budget / 1'000'000;
  bool real_clocks = false;
};

void tell_on_standard_error(const std::vector<Finding>& findings) {
  fmt::print(stderr, "{}",
             report::for_terminal(findings, report::TerminalStyle::for_descriptor(STDERR_FILENO)));
}

int build_and_run(const RunOptions& options, const std::vector<std::string>& arguments) {
  std::optional<toolchain::Card> card = options.card();
  const grading::LooseProgram program = grading::build_loose_program(
      options.files,
      {.flags = options.nvcc_options, .card = card, .host_optimization = 2, .author = sandbox::Author::user});
  if (!program.build.succeeded()) {
    tell_on_standard_error(program.build.findings);
    return exit_wrong_call;
  }
  if (std::vector<Finding> warnings = program.build.warnings; !warnings.empty()) {
    quote_sources(warnings, program.files);
    tell_on_standard_error(warnings);
  }
  if (program.build.is_too_new_for_the_card) {
    const Finding remark = grading::too_new_for(*card, program.build);
    if (options.backend == "gpu") throw GraderError(remark.message);
    tell_on_standard_error({remark});
    card.reset();
  }
  grading::LooseRunOptions how{arguments, card, options.seed.value_or(0),
                               options.budget_in_millions * 1'000'000};
  if (!card && !options.real_clocks) how.estimating.emplace();
  const grading::LooseRun run = grading::run_loose_program(program, how);
  if (!run.findings.empty()) tell_on_standard_error(run.findings);
  if (!run.note.empty()) fmt::print(stderr, "{}\n", run.note);
  if (run.estimate && run.estimate->was_read_by_a_timer && run.estimate->launches > 0)
    fmt::print(stderr, "{}\n", feedback::timers_read_estimates);
  return run.exit_status.value_or(exit_grader_failed);
}

}  // namespace

Action run_command(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  command.add_option("FILE", options->files, "The source files; the program's arguments follow --")
      ->required();
  options->declare_backend(command);
  options->declare_seed(command);
  command.add_option("--nvcc", options->nvcc_options, "An option for nvcc, as in --nvcc=-DSIZE=64")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command
      .add_option("--budget", options->budget_in_millions,
                  "On the CPU, stop after this many million warp instructions (default: 10000; 0 for never)")
      ->type_name("N")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
  command.add_flag(
      "--real-clocks", options->real_clocks,
      "On the CPU, let the program's timers measure the emulator, and not read estimates for a card");
  return [options, &command] { return build_and_run(*options, program_arguments(command)); };
}

}  // namespace cugrade::cli
