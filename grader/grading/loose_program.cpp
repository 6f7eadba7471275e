#include "grading/loose_program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "feedback/facts.hpp"
#include "grading/build.hpp"
#include "grading/staff_folders.hpp"
#include "runs/early_end.hpp"
#include "runs/emulated/budget.hpp"
#include "score/excerpt.hpp"
#include "submission/snapshot.hpp"
#include "support/errors.hpp"
#include "toolchain/flags.hpp"

namespace cugrade::grading {
namespace {

runs::Options worker_options_for(const LooseRunOptions& options, bool is_kept_apart) {
  runs::Options worker{
      .card = options.card,
      .experiment = {.seed = options.seed,
                     .instruction_budget = options.instruction_budget,
                     .device_memory_mb = loose_program_device_mb},
      .limits = limits_for_own_program(),
      .streams = sandbox::Streams::inherited,
      .author = sandbox::Author::user,
      .folder = is_kept_apart ? Path() : present_folder(),
      .check_card = false,
  };
  worker.experiment.estimating = options.estimating;
  for (const std::string& argument : options.arguments) {
    std::error_code error;
    const Path path = std::filesystem::canonical(argument, error);
    if (!error && !(is_directory(path) && holds_staff_files(path))) worker.readable.push_back(path);
  }
  if (const char* threads = std::getenv("OMP_NUM_THREADS")) worker.environment["OMP_NUM_THREADS"] = threads;
  return worker;
}

/// From another folder, a file must be named by its whole path.
std::vector<std::string> with_whole_paths(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    if (std::error_code error; std::filesystem::exists(argument, error))
      argument = std::filesystem::canonical(argument);
  }
  return arguments;
}

std::string note_on_being_kept_apart(const runs::Execution& execution) {
  const std::string why = "This folder holds a course or a class, so the program ran in an empty one.";
  if (execution.files.empty())
    return execution.outcome.succeeded() ? "" : why + " It can read only the files that its arguments name.";
  write_files("cugrade-run", execution.files);
  return why + " The files that it wrote are in cugrade-run/.";
}

/// The user's own headers are copied beside the sources, so that findings can name their lines. A folder
/// elsewhere, named by its whole path, holds a library and stays where it is.
class OwnIncludes {
 public:
  OwnIncludes(const std::vector<std::string>& flags, const Path& first_source)
      : flags_(toolchain::read_flags(flags)) {
    const Path top = canonical(absolute(first_source).parent_path());
    for (Path& folder : flags_.include_folders) {
      if (folder.is_absolute() && !is_within(folder, top) && !is_within(folder, present_folder())) continue;
      const Path source = weakly_canonical(absolute(folder));
      folder = source.lexically_relative(top);
      if (folder != "." && submission::is_ignored(folder.native()))
        folder = fmt::format("include-{}", folders_.size() + 1);
      folders_.push_back({source, folder});
    }
    for (Path& folder : flags_.library_folders) folder = absolute(folder);
    for (std::string& name : flags_.forced_includes) {
      if (is_within(name, top) && exists(Path(name))) name = relative(absolute(Path(name)), top);
    }
  }

  std::vector<std::string> flags() const { return flags_.all(); }

  submission::IncludeRules rules_for(const Path& source) const {
    const auto may_read = [home = absolute(source).parent_path()](const Path& file) {
      return !is_for_staff_only(file) || (is_for_staff_only(home) && is_within(file, home));
    };
    submission::IncludeRules rules{folders_, flags_.forced_includes, may_read};
    for (submission::IncludeFolder& folder : rules.folders)
      folder.source = folder.source.lexically_relative(canonical(absolute(source).parent_path()));
    return rules;
  }

 private:
  toolchain::Flags flags_;
  std::vector<submission::IncludeFolder> folders_;
};

}  // namespace

Limits limits_for_own_program() {
  constexpr double one_week = 7 * 24 * 3600;
  const std::size_t machine_mb = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
  return {.seconds = one_week, .memory_mb = machine_mb, .processes = 1024, .files = 1024, .disk_mb = 1 << 20};
}

LooseProgram build_loose_program(const std::vector<std::string>& paths, toolchain::CompileRequest request) {
  for (const std::string& path : paths) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
      throw InputError(fmt::format("there is no file {}", path));
    }
    if (!is_compiled(path)) throw InputError(fmt::format("{} is not a .cu, .cpp, .cc or .c file", path));
  }
  const OwnIncludes includes(request.flags, paths.at(0));
  request.flags = includes.flags();
  for (const std::string& path : paths) {
    const std::string name = Path(path).filename();
    const submission::Snapshot snapshot =
        submission::take_snapshot({path}, {name}, {}, includes.rules_for(path));
    if (!snapshot.usable()) throw InputError(snapshot.findings.back().message);
    for (const auto& [part, text] : snapshot.files) {
      if (request.files.emplace(part, text).first->second != text) {
        throw InputError(fmt::format("two different files are both named {}", part));
      }
    }
    if (std::ranges::count(request.sources, name) == 0) request.sources.push_back(name);
  }
  request.required_functions = {"main"};
  LooseProgram program{request.files, toolchain::compile(request)};
  quote_sources(program.build.findings, program.files);
  return program;
}

LooseRun run_loose_program(const LooseProgram& program, const LooseRunOptions& options) {
  const bool is_kept_apart = holds_staff_files(present_folder());
  const runs::Execution execution = runs::run_program(
      program.build.library,
      {.arguments = is_kept_apart ? with_whole_paths(options.arguments) : options.arguments},
      worker_options_for(options, is_kept_apart));
  const std::optional<runs::EarlyEnd> early_end = runs::early_end_of(execution);
  if (early_end && !early_end->finding) throw GraderError(early_end->pending);

  constexpr int killed_by_signal = 128;
  // The reader of its output has had enough, as in `| head`.
  if (execution.outcome.signal == SIGPIPE) return {killed_by_signal + SIGPIPE};

  LooseRun run{.note = is_kept_apart ? note_on_being_kept_apart(execution) : "",
               .estimate = execution.report.estimate};
  for (const protocol::Fact& fact : execution.report.facts) {
    run.findings.push_back(feedback::finding_for(fact));
  }
  if (early_end && (run.findings.empty() || run.findings.back().kind != early_end->finding->kind ||
                    run.findings.back().message != early_end->finding->message)) {
    run.findings.push_back(*early_end->finding);
  }
  if (runs::may_be_only_long(execution)) run.findings.back().hint += " If it is only long, raise --budget.";
  quote_sources(run.findings, program.files);

  if (!early_end) run.exit_status = execution.outcome.exit_code;
  if (execution.outcome.signal != 0 && execution.outcome.signal != SIGKILL) {
    run.exit_status = killed_by_signal + execution.outcome.signal;
  }
  return run;
}

}  // namespace cugrade::grading
