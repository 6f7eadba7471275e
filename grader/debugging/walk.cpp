#include "debugging/walk.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "debugging/choice.hpp"
#include "debugging/following.hpp"
#include "debugging/launches.hpp"
#include "debugging/origin.hpp"
#include "debugging/race_picture.hpp"
#include "debugging/values.hpp"
#include "feedback/causes.hpp"
#include "feedback/repeats.hpp"
#include "rubric/programs.hpp"
#include "score/excerpt.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

using Outcome = Walkthrough::Outcome;

constexpr std::size_t longest_printed_line = 300;
constexpr std::size_t most_listed_calls = 4;
constexpr std::size_t most_pictured_tests = 3;

void add_verdict(const Trial& trial, const FileSet& sources, Walkthrough& walk) {
  const runs::Record& record = trial.record;
  walk.test = record.test.name;
  walk.outcome = record.failed()       ? Outcome::failed
                 : trial.has_a_fault() ? Outcome::faulty
                 : record.pending()    ? Outcome::undecided
                                       : Outcome::passed;
  walk.faults = trial.faults;
  Finding failure = record.failure.finding;
  if (failure.kind == FindingKind::wrong_result && !failure.message.empty()) {
    // The test's own advice is a guess, and a fault is evidence.
    if (trial.has_a_fault()) failure.hint.clear();
    if (record.kernels.empty() && failure.hint == feedback::store_and_copy_back)
      failure.hint = feedback::launch_a_kernel;
    walk.wrong_result = failure;
  } else if (!failure.message.empty()) {
    feedback::add_fault_of_a_run(walk.faults, failure);
  }
  quote_sources(walk.faults, sources);
  for (const feedback::Cause& cause : feedback::causes_of(walk.faults)) {
    const protocol::Fact* fact = trial.fact_behind(cause.finding);
    if (const auto picture = fact != nullptr ? race_picture_of(*fact, sources) : std::nullopt)
      walk.races.push_back(*picture);
  }
  if (walk.outcome == Outcome::faulty && record.passed())
    walk.notes.emplace_back("The results were right this time, but with a fault they need not be on a GPU.");
  if (record.pending()) walk.notes.push_back(record.reason);
  if (trial.is_from_the_card) {
    walk.notes.emplace_back("These values are from the GPU, which cannot say what its threads did.");
  } else if (!trial.was_checked && !record.pending() && !record.timed_out()) {
    walk.notes.emplace_back(
        "This test is too large for the checkers. A smaller one shows races and bad indices.");
  }
}

void add_values(const Replays& replays, const Atlas& atlas, Walkthrough& walk) {
  const std::vector<runs::Exchange>& exchanges = replays.transcript().exchanges;
  for (std::size_t i = exchanges.size() - std::min(exchanges.size(), most_listed_calls); i < exchanges.size();
       ++i) {
    const auto names = exchanges[i].call ? atlas.parameter_names(exchanges[i]) : std::vector<std::string>();
    walk.calls.push_back(spelling_of(exchanges[i], names));
    if (i + 1 < exchanges.size()) continue;
    walk.grids = grids_of(exchanges[i], names);
    walk.maps = maps_of(exchanges[i], names);
  }
  walk.launches = launches_in(replays.outline(), atlas);
}

void add_printing(const Replays& replays, std::size_t most_lines, Walkthrough& walk) {
  const std::vector<runs::Exchange>& exchanges = replays.transcript().exchanges;
  if (!exchanges.empty() && shows_all_of(replays.printed(), exchanges.back())) return;
  const std::vector<std::string_view> lines = lines_of(replays.printed());
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i)
    walk.printed.push_back(shortened(lines[i], longest_printed_line));
  walk.more_printed = lines.size() - walk.printed.size();
  walk.is_printing_cut = replays.is_printing_cut();
}

/// Where threads race, a run that is recorded may go another way than the one that was judged.
void agree_with_the_replay(const runs::Record& replay, Walkthrough& walk) {
  if (!walk.wrong_result) return;
  const Finding& failure = replay.failure.finding;
  if (replay.passed()) {
    walk.notes.emplace_back("The values above are from a second run, which passed. So the result varies.");
  } else if (replay.failed() && failure.kind == FindingKind::wrong_result) {
    walk.wrong_result->message = failure.message;
    walk.wrong_result->detail = failure.detail;
  }
}

bool has_an_unset_variable(const Trial& trial) {
  return std::ranges::any_of(trial.facts, [](const protocol::Fact& fact) {
    const auto* read = std::get_if<fact::UnwrittenRead>(&fact.what);
    return read != nullptr && read->region == fact::Region::local;
  });
}

Walkthrough about_the_build(const Bench& bench) {
  Walkthrough walk{.program = bench.context().assignment.program,
                   .outcome = Outcome::not_built,
                   .faults = bench.build().findings};
  std::ranges::copy_if(
      bench.build().warnings, std::back_inserter(walk.warnings), [&](const Finding& warning) {
        return std::ranges::count(bench.context().assignment.supplied, warning.where.file) == 0;
      });
  for (std::vector<Finding>* findings : {&walk.faults, &walk.warnings})
    quote_sources(*findings, bench.sources());
  return walk;
}

Walkthrough only_the_histories(Walkthrough whole) {
  if (whole.histories.empty()) return whole;
  return {.test = whole.test,
          .program = whole.program,
          .outcome = whole.outcome,
          .calls = std::move(whole.calls),
          .launches = std::move(whole.launches),
          .races = std::move(whole.races),
          .histories = std::move(whole.histories),
          .frames_title = whole.frames_title,
          .frames = std::move(whole.frames)};
}

Walkthrough about_the_files(const submission::Snapshot& snapshot) {
  return {.outcome = Outcome::not_built, .faults = snapshot.findings};
}

/// At any level a rubric's flags may ask for, gdb would find the variables optimised out.
Assignment without_host_optimisation(Assignment assignment) {
  assignment.build.flags.emplace_back("-Xcompiler=-O0");
  for (Assignment& program : assignment.programs) program.build.flags.emplace_back("-Xcompiler=-O0");
  return assignment;
}

}  // namespace

Walkthrough walk_through(const Assignment& assignment, const submission::Snapshot& snapshot,
                         const checks::Settings& settings, const Wishes& wishes) {
  if (!snapshot.usable()) return about_the_files(snapshot);
  const Choice choice(assignment, snapshot, settings, wishes);
  Walkthrough walk = about_the_build(choice.bench());
  if (!choice.trial()) return walk;
  const Trial& trial = *choice.trial();
  add_verdict(trial, choice.bench().sources(), walk);
  Replays replays(choice.bench(), trial);
  const Atlas atlas(choice.bench(), replays);
  add_values(replays, atlas, walk);
  add_printing(replays, wishes.most_printed, walk);
  agree_with_the_replay(replays.record(), walk);
  const Origin origin = origin_of_the_wrong_value(replays, atlas);
  walk.origin = origin.sentences;
  if (!walk.origin.empty() && has_an_unset_variable(trial))
    walk.origin.emplace_back("The compiler may leave out a line that stores a variable with no value.");
  const std::optional<Suspect> suspect = origin.writer ? Suspect{origin.writer->block, origin.writer->thread}
                                                       : thread_at_fault(trial, replays.outline());
  follow({replays, atlas, trial.facts, wishes.most_steps}, wishes, suspect, walk);
  if (wishes.wants_only_histories) return only_the_histories(std::move(walk));
  if (!choice.note().empty()) walk.notes.push_back(choice.note());
  return walk;
}

std::pair<Walkthrough, std::optional<GdbSession>> prepare_for_gdb(const Assignment& assignment,
                                                                  const submission::Snapshot& snapshot,
                                                                  checks::Settings settings,
                                                                  const Wishes& wishes) {
  if (!snapshot.usable()) return {about_the_files(snapshot), std::nullopt};
  settings.card.reset();
  const Assignment plain = without_host_optimisation(assignment);
  const Choice choice(plain, snapshot, settings, wishes);
  Walkthrough walk = about_the_build(choice.bench());
  if (!choice.trial()) return {walk, std::nullopt};
  add_verdict(*choice.trial(), choice.bench().sources(), walk);
  const Replays replays(choice.bench(), *choice.trial());
  if (replays.transcript().exchanges.empty()) return {walk, std::nullopt};
  return {walk, gdb_session_for(choice.bench(), replays.transcript())};
}

std::vector<Walkthrough> public_tests_behind(const Score& score, const Assignment& assignment,
                                             const submission::Snapshot& snapshot,
                                             checks::Settings settings) {
  settings.card.reset();
  std::vector<Wishes> wanted;
  const auto is_one_test = [](const Wishes& one, const Wishes& other) {
    return one.test == other.test && one.program == other.program;
  };
  for (std::size_t i = 0; i < score.checks.size(); ++i) {
    for (const Finding& finding : score.checks[i].findings) {
      const bool has_a_picture =
          finding.kind == FindingKind::race || finding.kind == FindingKind::wrong_result;
      if (!has_a_picture || finding.replay.empty() || wanted.size() == most_pictured_tests) continue;
      const std::string& program = program_of(assignment, assignment.checks.at(i)).program;
      feedback::add_once(wanted, {.test = finding.replay, .program = program}, is_one_test);
    }
  }
  std::vector<Walkthrough> walks;
  walks.reserve(wanted.size());
  for (const Wishes& wishes : wanted) walks.push_back(walk_through(assignment, snapshot, settings, wishes));
  return walks;
}

}  // namespace cugrade::debugging
