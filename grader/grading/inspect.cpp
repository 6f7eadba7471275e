// One run under the checkers finds the faults and the slow patterns. Error handling and timers then take a
// traced run for each call site and each phase, so for a long program those runs skip the kernels.

#include "grading/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "checks/error_handling.hpp"
#include "checks/metrics.hpp"
#include "checks/safety.hpp"
#include "checks/suspicions.hpp"
#include "checks/timed_launches.hpp"
#include "feedback/causes.hpp"
#include "feedback/facts.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/run_notes.hpp"
#include "feedback/source_clues.hpp"
#include "feedback/swapped_launches.hpp"
#include "feedback/timers.hpp"
#include "runs/early_end.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/process_runner.hpp"
#include "score/excerpt.hpp"
#include "support/errors.hpp"

namespace cugrade::grading {
namespace {

constexpr std::uint64_t most_traced_instructions = 30'000'000;
constexpr double host_seconds = 20;
constexpr double longest_traced_seconds = 4;
constexpr std::size_t most_input_bytes = 256 << 20;

Assignment assignment_of_its_own() {
  Assignment assignment{.limits = limits_for_own_program()};
  assignment.limits.seconds = host_seconds;
  assignment.limits.disk_mb = 4096;
  assignment.limits.output_kb = 64 << 10;
  return assignment;
}

class Inspector {
 public:
  Inspector(const LooseProgram& program, const InspectionOptions& options, const checks::Settings& settings)
      : options_(options),
        runner_({assignment_, settings.cache, std::nullopt, settings.author,
                 [&] { return program.build.library; }}),
        service_(runner_, assignment_, settings.threads),
        context_{assignment_, settings, service_} {}

  Inspection run() {
    const runs::Execution& checked = service_.run(checked_spec()).executions.at(0);
    if (const auto early_end = runs::early_end_of(checked); early_end && !early_end->finding)
      throw GraderError(early_end->pending);
    note_early_end(checked);
    read_findings(checked);
    if (checked.outcome.ending != sandbox::Ending::exited ||
        checked.report.stop == protocol::Stop::unsupported ||
        checked.report.stop == protocol::Stop::deadlock) {
      say(feedback::notes::not_probed);
      return std::move(inspection_);
    }
    try {
      probe(checked.report.stop == protocol::Stop::budget ||
            checked.report.warp_instructions > most_traced_instructions);
    } catch (const GraderError& error) {
      say(feedback::notes::partly_probed(error.what()));
    }
    return std::move(inspection_);
  }

 private:
  void say(const std::string& sentence) {
    inspection_.note += (inspection_.note.empty() ? "" : " ") + sentence;
  }
  void add(const std::vector<Finding>& findings) {
    inspection_.findings.insert(inspection_.findings.end(), findings.begin(), findings.end());
  }

  // Traced, so that clocks and entropy, and with them the findings, are the same every time.
  runs::Spec checked_spec() const {
    return context_.spec_for(options_.run, {.instruction_budget = options_.instruction_budget,
                                            .device_memory_mb = loose_program_device_mb,
                                            .check_safety = true,
                                            .count_efficiency = true,
                                            .trace = true});
  }

  void note_early_end(const runs::Execution& checked) {
    const protocol::RuntimeReport& report = checked.report;
    const sandbox::Outcome& outcome = checked.outcome;
    if (report.stop == protocol::Stop::budget) {
      say(feedback::notes::seen_within(options_.instruction_budget));
    } else if (report.stop == protocol::Stop::unsupported) {
      say(feedback::notes::seen_until_unsupported);
    } else if (report.stop == protocol::Stop::none && !outcome.succeeded()) {
      say(feedback::notes::seen_until(outcome));
    } else if (report.stop == protocol::Stop::none && report.launches == 0) {
      say(feedback::notes::launched_nothing);
    }
  }

  void read_findings(const runs::Execution& checked) {
    const bool is_merely_long =
        runs::may_be_only_long(checked) || checked.outcome.ending == sandbox::Ending::time_limit;
    for (const Finding& finding : checks::audit_safety(checked).findings) {
      if (finding.kind != FindingKind::timeout || !is_merely_long) inspection_.findings.push_back(finding);
    }
    for (const Finding& finding :
         checks::try_suspicions(service_.run(checked_spec()), checked_spec(), service_))
      feedback::add_fault_of_a_run(inspection_.findings, finding);
    if (checked.report.stop == protocol::Stop::unsupported) add({*runs::early_end_of(checked)->finding});
    checks::Profile profile;
    profile.add(checked.report);
    add(profile.slow_patterns());
  }

  void read_timers(const checks::TimerProbe& probe) {
    inspection_.timers = probe.timers();
    for (const auto& [reading, launched_at, stopped_at] : checks::unawaited_launches(probe)) {
      const std::string name = feedback::name_of_time(reading->number.label, reading->number.line);
      add({feedback::with_labels({feedback::stopped_too_early(stopped_at, launched_at), {name}})});
      if (reading->phases().empty()) inspection_.timers.push_back({name});
    }
  }

  void probe(bool skip_kernels) {
    const checks::TracedProgram traced(context_, options_.run,
                                       {.instruction_budget = 2 * most_traced_instructions,
                                        .device_memory_mb = loose_program_device_mb,
                                        .skip_kernels = skip_kernels});
    if (traced.verdict_if_unusable() || traced.clean().outcome.seconds > longest_traced_seconds) {
      throw GraderError(feedback::clauses::too_long_to_repeat);
    }
    if (skip_kernels) say(feedback::notes::probed_without_kernels);
    read_timers(checks::TimerProbe(traced));
    add(checks::audit_error_handling(traced, {}, {}).findings);
  }

  const InspectionOptions& options_;
  const Assignment assignment_ = assignment_of_its_own();
  runs::ProcessRunner runner_;
  runs::Service service_;
  checks::Context context_;
  Inspection inspection_;
};

/// The name that the file has in the program's folder.
std::string give_file(const Path& path, FileSet& files) {
  std::error_code error;
  if (!is_regular_file(path, error)) throw InputError(fmt::format("there is no file {}", path.string()));
  if (file_size(path) > most_input_bytes) {
    throw InputError(
        fmt::format("{} is over inspect's limit of {} MB", path.string(), most_input_bytes >> 20));
  }
  const Path plain = path.lexically_normal();
  const bool is_below_here = plain.is_relative() && *plain.begin() != "..";
  std::string name = is_below_here ? plain : fmt::format("input-{}", files.size()) / plain.filename();
  files[name] = read_file(path);
  return name;
}

}  // namespace

SmallRun run_with_files(std::vector<std::string> arguments, const std::vector<std::string>& more_files) {
  SmallRun run;
  for (const std::string& path : more_files) {
    // The program knows such a file by its own name.
    if (const std::string name = give_file(path, run.files); name != Path(path).lexically_normal()) {
      run.files[Path(name).filename()] = std::move(run.files.extract(name).mapped());
    }
  }
  for (std::string& argument : arguments) {
    if (std::error_code error; std::filesystem::is_regular_file(argument, error))
      argument = give_file(argument, run.files);
  }
  run.arguments = std::move(arguments);
  return run;
}

Inspection inspect(const LooseProgram& program, const InspectionOptions& options,
                   const checks::Settings& settings) {
  if (!program.build.succeeded())
    return {.findings = program.build.findings, .note = feedback::notes::does_not_compile};
  Inspection inspection = Inspector(program, options, settings).run();
  feedback::drop_notes_on_early_returns(inspection.findings, program.files);
  const std::vector<Finding>& warnings = program.build.warnings;
  inspection.findings.insert(inspection.findings.end(), warnings.begin(), warnings.end());
  feedback::add_clues_from_source(inspection.findings, program.files);
  if (std::ranges::any_of(inspection.findings, feedback::may_follow_a_swapped_launch))
    std::ranges::move(feedback::swapped_launches_in(program.files), std::back_inserter(inspection.findings));
  quote_sources(inspection.findings, program.files);
  inspection.findings = feedback::in_order_of_causes(inspection.findings);
  return inspection;
}

}  // namespace cugrade::grading
