#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "cli/shared_options.hpp"
#include "feedback/causes.hpp"
#include "grading/inspect.hpp"
#include "report/gcc_format.hpp"
#include "report/terminal.hpp"
#include "score/yaml.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

struct InspectOptions : SharedOptions {
  std::vector<std::string> files;
  std::vector<std::string> nvcc_options;
  std::vector<std::string> data_files;
  std::string input_file;
  std::uint64_t budget_in_millions = 200;
};

std::string text_of(const grading::Inspection& inspection, const InspectOptions& options) {
  const std::vector<feedback::Cause> causes = feedback::causes_of(inspection.findings);
  std::string text = options.wants_gcc()
                         ? report::in_gcc_format(causes, report::EditorFiles::around(options.files))
                         : report::for_terminal(causes, report::TerminalStyle::for_descriptor(STDOUT_FILENO));
  if (!inspection.timers.empty()) text += "Printed times:\n" + report::for_terminal(inspection.timers) + '\n';
  const std::size_t warnings =
      std::ranges::count(inspection.findings, FindingKind::compiler_warning, &Finding::kind);
  const std::size_t others = std::ranges::count_if(causes, [](const feedback::Cause& cause) {
    return cause.finding.kind != FindingKind::compiler_warning;
  });
  text += others == 0 ? "No findings." : counted(others, "finding") + '.';
  text += warnings == 0 ? "\n" : fmt::format(" The compiler gave {}.\n", counted(warnings, "warning"));
  return inspection.note.empty() ? text : text + inspection.note + '\n';
}

int run_inspect(const InspectOptions& options, const std::vector<std::string>& arguments) {
  SmallRun run = grading::run_with_files(arguments, options.data_files);
  if (!options.input_file.empty()) run.input = read_file(options.input_file);
  checks::Settings settings = options.settings(0);
  settings.author = sandbox::Author::user;
  const grading::LooseProgram program =
      grading::build_loose_program(options.files, {.flags = options.nvcc_options, .author = settings.author});
  const grading::Inspection inspection =
      grading::inspect(program, {std::move(run), options.budget_in_millions * 1'000'000}, settings);
  fmt::print("{}", options.wants_yaml() ? to_yaml(inspection.findings, inspection.timers, inspection.note)
                                        : text_of(inspection, options));
  return exit_done;
}

}  // namespace

Action inspect_command(CLI::App& command) {
  const auto options = std::make_shared<InspectOptions>();
  command.add_option("FILE", options->files, "The source files; the program's arguments follow --")
      ->required();
  command.add_option("--nvcc", options->nvcc_options, "An option for nvcc, as in --nvcc=-DSIZE=64")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command.add_option("--input", options->input_file, "The program's standard input")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""));
  command
      .add_option("--data", options->data_files,
                  "A file that the program opens and its arguments do not name")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      .add_option("--budget", options->budget_in_millions,
                  "Stop after this many million warp instructions (default: 200)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  // Scripts may pass the shared option, but only the emulator has checkers.
  options->declare_backend(command);
  command.get_option("--backend")->group("");
  options->declare_seed(command);
  options->declare_format(command, {"text", "yaml", "gcc"});
  command.footer(
      "It runs on the emulator, with or without a GPU. Examples:\n"
      "  cugrade inspect scale.cu\n"
      "  cugrade inspect blur.cu --format yaml -- small.txt 3");
  return [options, &command] {
    options->backend = "cpu";
    return run_inspect(*options, program_arguments(command));
  };
}

}  // namespace cugrade::cli
