#include "grading/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "checks/chosen_tests.hpp"
#include "checks/efficiency.hpp"
#include "checks/estimated_speed.hpp"
#include "checks/judge.hpp"
#include "feedback/causes.hpp"
#include "grading/build.hpp"
#include "protocol/wire.hpp"
#include "rubric/programs.hpp"
#include "runs/emulated/estimate.hpp"
#include "runs/process_runner.hpp"
#include "score/excerpt.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/student_names.hpp"

namespace cugrade::grading {
namespace {

using Unit = ProfileFigure::Unit;

template <class Spec>
const Spec* first_check_of(const Assignment& program) {
  for (const Check& check : program.checks) {
    if (const auto* spec = std::get_if<Spec>(&check.spec)) return spec;
  }
  return nullptr;
}

const Assignment& program_to_profile(const Assignment& assignment, const std::string& name) {
  if (!name.empty()) return program_named(assignment, name);
  const std::span<const Assignment> programs = programs_of(assignment);
  const auto found = std::ranges::find_if(programs, [](const Assignment& program) {
    return first_check_of<SpeedSpec>(program) != nullptr ||
           first_check_of<EfficiencySpec>(program) != nullptr;
  });
  return found == programs.end() ? programs.front() : *found;
}

void add_totals(Profile& profile) {
  double dram_bytes = 0, instructions = 0, active_lanes = 0;
  protocol::Requests global, shared;
  for (const protocol::KernelProfile& kernel : profile.estimate->kernels) {
    dram_bytes += kernel.dram_bytes;
    for (const protocol::LineProfile& line : kernel.lines) {
      instructions += line.instructions;
      active_lanes += line.active_lanes;
      global.cost += line.global_loads.cost + line.global_stores.cost;
      global.least_cost += line.global_loads.least_cost + line.global_stores.least_cost;
      shared.cost += line.shared_loads.cost + line.shared_stores.cost;
      shared.least_cost += line.shared_loads.least_cost + line.shared_stores.least_cost;
    }
  }
  std::vector<ProfileFigure>& figures = profile.figures;
  figures.push_back({"moved through DRAM", Unit::bytes, dram_bytes});
  if (global.cost > 0)
    figures.push_back({"sectors that were not needed", Unit::share, 1 - global.least_cost / global.cost});
  if (shared.cost > 0)
    figures.push_back({"bank turns that were not needed", Unit::share, 1 - shared.least_cost / shared.cost});
  if (instructions > 0)
    figures.push_back({"idle lanes", Unit::share, std::max(0.0, 1 - active_lanes / instructions / 32)});
}

/// All but the figures that need a rubric.
void take_estimate(Profile& profile, protocol::Estimate estimate, const Path& library,
                   bool is_a_whole_program) {
  const toolchain::StudentNames names(library);
  for (protocol::KernelProfile& kernel : estimate.kernels) {
    for (protocol::LineProfile& line : kernel.lines) {
      for (auto* access : {&line.global_access, &line.shared_access}) {
        if (!*access) continue;
        fact::Element element{(*access)->buffer};
        names.declare(element, line.where);
        (*access)->buffer = element.buffer;
      }
    }
  }
  profile.advice = feedback::advice_on(estimate, is_a_whole_program);
  profile.estimate = std::move(estimate);
  add_totals(profile);
}

ProfileFigure figure_for(const checks::BoundedCount& count) {
  constexpr std::pair<const char*, Unit> looks[] = {
      {"sectors per request", Unit::number},      {"extra bank turns per request", Unit::number},
      {"global memory moved", Unit::bytes},       {"atomics in global memory", Unit::number},
      {"atomics in shared memory", Unit::number}, {"share of idle lanes", Unit::share}};
  const auto& [name, unit] = looks[static_cast<std::size_t>(count.metric)];
  return {name, unit, count.measured, count.limit};
}

class AnswerProfiler {
 public:
  AnswerProfiler(const Assignment& program, const submission::Snapshot& snapshot,
                 const checks::Settings& settings)
      : program_(program),
        build_(
            std::async(std::launch::async, [&] { return build_answer(program, snapshot.files, settings); })),
        runner_({program, settings.cache, std::nullopt, settings.author,
                 [this] { return build_.get().succeeded() ? build_.get().library : throw runs::Abandoned(); },
                 [&] { return build_reference(program, settings); }}),
        service_(runner_, program, settings.threads),
        context_{program, settings, service_} {}

  void fill(Profile& profile, const ProfileChoice& choice) try {
    const SpeedSpec* speed = first_check_of<SpeedSpec>(program_);
    const runs::Spec spec = spec_for(choice.test, speed);
    profile.title = fmt::format("{}, {}", profile.title, spec.main ? "its small run" : spec.test.name);
    auto faults = std::async(
        std::launch::async, [&] { return choice.looks_for_faults ? find_faults() : std::vector<Finding>(); });
    auto bounded = std::async(std::launch::async, [&] { return bounded_figures(); });
    if (!spec.main) service_.prepare(spec);
    const double reference =
        speed != nullptr ? checks::reference_estimate(spec.test, *speed, context_).value_or(0) : 0;
    const runs::Record& record = service_.run(spec);
    profile.faults = faults.get();
    profile.bounded = bounded.get();
    const protocol::Estimate* estimate = runs::estimate_in(record);
    if (estimate == nullptr) {
      if (profile.faults.empty()) profile.faults = checks::findings_from({record}, program_);
      profile.note =
          std::string(trimmed("The test did not run to its end, so there is no estimate. " + record.reason));
      return;
    }
    profile.note = feedback::caveats_of(*estimate, false);
    if (estimate->launches == 0) return;
    profile.figures.push_back({"time", Unit::seconds, estimate->seconds});
    if (reference > 0) {
      profile.figures.back().goal = reference * speed->full_marks_ratio;
      profile.figures.push_back(
          {"times the reference's", Unit::number, estimate->seconds / reference, speed->full_marks_ratio});
    }
    take_estimate(profile, *estimate, build_.get().library, record.ran_main);
  } catch (const runs::Abandoned&) {
    profile.faults = build_.get().findings;
  }

 private:
  runs::Spec spec_for(const std::string& name, const SpeedSpec* speed) const {
    std::vector<runs::Test> tests =
        speed != nullptr ? checks::choose_tests(speed->selection, context_).tests : std::vector<runs::Test>();
    if (name.empty() && !tests.empty()) return checks::spec_for_an_estimate(tests.front(), context_);
    const auto* counted = name.empty() ? first_check_of<EfficiencySpec>(program_) : nullptr;
    if (counted != nullptr && counted->workload.main)
      return context_.spec_for(*counted->workload.main,
                               checks::spec_for_an_estimate({}, context_).experiment);
    for (const runs::Test& test :
         checks::choose_among_all_tests(counted != nullptr ? counted->workload.filter : "*", context_).tests)
      tests.push_back(test);
    if (tests.empty()) throw InputError(fmt::format("{} has no public test to profile", program_.name));
    if (name.empty()) return checks::spec_for_an_estimate(tests.back(), context_);
    std::vector<std::string_view> names;
    for (const runs::Test& test : tests) {
      if (lowercase(test.name) == lowercase(name)) return checks::spec_for_an_estimate(test, context_);
      names.push_back(test.name);
    }
    throw InputError(
        fmt::format("there is no public test '{}'; the nearest is '{}'", name, nearest(name, names)));
  }

  /// The first cause among what the tests and the checkers find.
  std::vector<Finding> find_faults() const {
    std::vector<Finding> findings;
    for (const Check& check : program_.checks) {
      if (!std::holds_alternative<TestsSpec>(check.spec) && !std::holds_alternative<SafetySpec>(check.spec))
        continue;
      for (Finding& finding : checks::judge(check, context_).findings) {
        const bool spoils = feedback::stage_of(finding.kind) <= feedback::Stage::wrong_result;
        if (spoils && !finding.advisory) findings.push_back(std::move(finding));
      }
    }
    if (findings.empty()) return {};
    return {feedback::causes_of(findings).front().finding};
  }

  std::vector<ProfileFigure> bounded_figures() const {
    std::vector<ProfileFigure> figures;
    for (const Check& check : program_.checks) {
      const auto* spec = std::get_if<EfficiencySpec>(&check.spec);
      if (spec == nullptr) continue;
      for (const checks::BoundedCount& count : checks::bounded_counts(*spec, context_))
        figures.push_back(figure_for(count));
    }
    return figures;
  }

  const Assignment& program_;
  std::shared_future<toolchain::Build> build_;
  runs::ProcessRunner runner_;
  runs::Service service_;
  checks::Context context_;
};

struct KeptFigures {
  std::string sources;
  std::map<std::string, double> latest, before;

  static auto members(auto& self) { return std::tie(self.sources, self.latest, self.before); }
};

}  // namespace

Profile profile_answer(const Assignment& assignment, const submission::Snapshot& snapshot,
                       const ProfileChoice& choice, checks::Settings settings) {
  const Assignment& program = program_to_profile(assignment, choice.program);
  settings.card.reset();
  settings.public_only = true;
  settings.emulates_large_tests = false;
  Profile profile{assignment.name, supplied_files(program)};
  profile.sources.insert(snapshot.files.begin(), snapshot.files.end());
  if (snapshot.usable()) {
    AnswerProfiler(program, snapshot, settings).fill(profile, choice);
  } else {
    profile.faults = snapshot.findings;
  }
  quote_sources(profile.faults, profile.sources);
  return profile;
}

Profile profile_program(const LooseProgram& program, LooseRunOptions options, bool runs_whole) {
  // About half a second of the emulator.
  constexpr std::uint64_t instructions_run_whole = 30'000'000;
  Profile profile{.sources = program.files, .faults = program.build.findings};
  if (!program.build.succeeded()) return profile;
  options.estimating = {.instructions_run_whole = runs_whole ? UINT64_MAX : instructions_run_whole,
                        .explains = true};
  const LooseRun run = run_loose_program(program, options);
  profile.faults = run.findings;
  if (!run.estimate) return profile;
  const protocol::Estimate& estimate = *run.estimate;
  profile.note = std::string(trimmed(feedback::caveats_of(estimate, true) + " " + run.note));
  if (estimate.launches == 0) return profile;
  profile.figures = {{"time in kernels", Unit::seconds, estimate.kernel_seconds},
                     {"time in copies and memsets", Unit::seconds, estimate.copying_seconds},
                     {"the host's time to launch and wait", Unit::seconds, estimate.launching_seconds}};
  take_estimate(profile, estimate, program.build.library, true);
  return profile;
}

void compare_with_the_last(Profile& profile, const std::string& name, const toolchain::Cache& cache) {
  if (!profile.estimate) return;
  const Path file = cache.folder() / "last-profiles" / Digest().add(name).add(profile.title).hex();
  KeptFigures kept;
  if (exists(file)) kept = protocol::from_wire<KeptFigures>(read_file(file)).value_or(KeptFigures());
  Digest sources;
  for (const auto& [file_name, text] : profile.sources) sources.add(file_name).add(text);
  if (std::exchange(kept.sources, sources.hex()) != sources.hex())
    kept.before = std::exchange(kept.latest, {});
  for (std::vector<ProfileFigure>* figures : {&profile.figures, &profile.bounded}) {
    for (ProfileFigure& figure : *figures) {
      if (kept.before.contains(figure.name)) figure.last = kept.before[figure.name];
      kept.latest[figure.name] = figure.value;
    }
  }
  create_directories(file.parent_path());
  write_atomically(file, protocol::to_wire(kept));
}

}  // namespace cugrade::grading
