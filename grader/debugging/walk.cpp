#include "debugging/walk.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "debugging/choice.hpp"
#include "debugging/frames.hpp"
#include "debugging/histories.hpp"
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
constexpr std::size_t most_listed_launches = 8;
constexpr std::size_t most_listed_calls = 4;
constexpr std::size_t most_pictured_tests = 3;

std::string shape_of(const protocol::Extent& shape, std::string_view noun) {
  if (shape.z > 1) return fmt::format("{} x {} x {} {}s", shape.x, shape.y, shape.z, noun);
  return shape.y > 1 ? fmt::format("{} x {} {}s", shape.x, shape.y, noun) : counted(shape.x, noun);
}

std::vector<std::string> launches_in(const trail::Trail& outline, const Atlas& atlas) {
  std::vector<std::string> lines;
  const std::size_t count = outline.launches.size();
  for (std::size_t i = 0; i < std::min(count, most_listed_launches); ++i) {
    const trail::Launch& launch = outline.launches[i];
    const SourceLine where = atlas.line_of(launch.stack);
    lines.push_back(fmt::format("launch{}{}: {}, {} of {}{}", count > 1 ? fmt::format(" {}", i + 1) : "",
                                where.line > 0 ? " at " + line_name(where) : "", shortened(launch.kernel, 80),
                                shape_of(launch.grid, "block"), shape_of(launch.block, "thread"),
                                launch.shared_bytes > 0 ? fmt::format(", {} of dynamic shared memory",
                                                                      counted(launch.shared_bytes, "byte"))
                                                        : ""));
  }
  if (count > lines.size())
    lines.push_back(fmt::format("and {}{} more", outline.has_all_work ? "" : "over ", count - lines.size()));
  if (count == 0 && outline.has_all_work) lines.emplace_back("no kernel ran");
  return lines;
}

std::uint64_t index_for(const char* option, fact::Coordinates at, const protocol::Extent& shape,
                        std::string_view holder, std::string_view noun) {
  const std::string typed = fmt::format("{}", fmt::join(at, ","));
  at.resize(3);
  if (at[0] < shape.x && at[1] < shape.y && at[2] < shape.z)
    return (std::uint64_t{at[2]} * shape.y + at[1]) * shape.x + at[0];
  throw InputError(
      fmt::format("{} {}: {} has {}, counted from 0", option, typed, holder, shape_of(shape, noun)));
}

trail::BlockOfLaunch block_for(const Wishes& wishes, const trail::Trail& outline, const Origin& origin) {
  if (wishes.launch > outline.launches.size())
    throw InputError(
        fmt::format("--launch {}: the test has only {}", wishes.launch, outline.launches.size()));
  trail::BlockOfLaunch block = origin.writer ? origin.writer->block : trail::BlockOfLaunch();
  if (wishes.launch != 0 && wishes.launch != block.launch + 1) block = {std::uint32_t(wishes.launch - 1), 0};
  if (!wishes.block.empty())
    block.index =
        index_for("--block", wishes.block, outline.launches[block.launch].grid, "that launch", "block");
  return block;
}

std::string options_to_follow(const trail::Access& writer, const trail::Trail& outline, const Atlas& atlas) {
  const fact::Thread thread = atlas.thread_of(writer.block, writer.thread);
  std::string options = fmt::format("--thread {}", fmt::join(thread.in_block, ","));
  if (!thread.block.empty()) options += fmt::format(" --block {}", fmt::join(thread.block, ","));
  return outline.launches.size() > 1 ? fmt::format("{} --launch {}", options, writer.block.launch + 1)
                                     : options;
}

void follow(const Following& following, const Wishes& wishes, const Origin& origin, Walkthrough& walk) {
  const trail::Trail& outline = following.replays.outline();
  const bool wants_a_thread = !wishes.thread.empty() ||
                              (wishes.element.empty() &&
                               (!wishes.block.empty() || wishes.launch != 0 || wishes.wants_only_histories));
  if (outline.launches.empty()) {
    if (wants_a_thread || !wishes.element.empty())
      walk.notes.emplace_back("There is nothing to follow, since the emulator saw no kernel run to its end.");
    return;
  }
  const trail::BlockOfLaunch block = block_for(wishes, outline, origin);
  const trail::Launch& launch = outline.launches[block.launch];
  if (wants_a_thread) {
    const std::uint64_t thread =
        wishes.thread.empty() && origin.writer && origin.writer->block == block
            ? origin.writer->thread
            : index_for("--thread", wishes.thread, launch.block, "a block", "thread");
    walk.histories.push_back(history_of_a_thread(following, block, thread));
  }
  if (!wishes.element.empty())
    walk.histories.push_back(history_of_an_element(following, wishes.element, block));
  if (origin.writer && walk.histories.empty())
    walk.options_to_follow = options_to_follow(*origin.writer, outline, following.atlas);
  if (!wishes.wants_frames) return;
  walk.frames = frames_of(block, following.replays, following.atlas);
  walk.frames_title = fmt::format("Block ({}) of {}, barrier by barrier",
                                  fmt::join(coordinates_of(block.index, launch.grid), ", "), launch.kernel);
}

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
    walk.wrong_result = failure;
  } else if (!failure.message.empty()) {
    feedback::add_fault_of_a_run(walk.faults, failure);
  }
  quote_sources(walk.faults, sources);
  for (const feedback::Cause& cause : feedback::causes_of(walk.faults)) {
    const auto race = std::ranges::find(trial.races, cause.finding.where, &protocol::Fact::where);
    if (cause.finding.kind == FindingKind::race && race != trial.races.end())
      walk.races.push_back(race_picture_of(*race, sources).value());
  }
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
  const std::vector<std::string_view> lines = lines_of(replays.printed());
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i)
    walk.printed.push_back(shortened(lines[i], longest_printed_line));
  walk.more_printed = lines.size() - walk.printed.size();
  walk.is_printing_cut = replays.is_printing_cut();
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
  const Origin origin = wishes.wants_origin ? origin_of_the_wrong_value(replays, atlas) : Origin();
  walk.origin = origin.sentences;
  follow({replays, atlas, trial.races, wishes.most_steps}, wishes, origin, walk);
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
      feedback::add_once(wanted, {.test = finding.replay, .program = program, .wants_origin = false},
                         is_one_test);
    }
  }
  std::vector<Walkthrough> walks;
  walks.reserve(wanted.size());
  for (const Wishes& wishes : wanted) walks.push_back(walk_through(assignment, snapshot, settings, wishes));
  return walks;
}

}  // namespace cugrade::debugging
