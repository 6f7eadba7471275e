#include "debugging/choice.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "feedback/repeats.hpp"
#include "rubric/programs.hpp"
#include "runs/emulated/budget.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

bool answers_to(const std::string& name, const std::string& wanted) {
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  return wanted.empty() || matches(wanted) || matches("*." + wanted) || matches(wanted + ".*");
}

/// A program's size may show only in its work.
std::pair<std::uint64_t, std::uint64_t> size_of(const runs::Record& record) {
  return {record.data_bytes, runs::instructions_in(record)};
}

bool is_selected_by_a_check(const runs::Test& test, const Assignment& program) {
  return std::ranges::any_of(program.checks, [&](const Check& check) {
    const auto* spec = std::get_if<TestsSpec>(&check.spec);
    return spec != nullptr && runs::passes_filter(test.name, spec->selection.filter);
  });
}

}  // namespace

Choice::Choice(const Assignment& assignment, const submission::Snapshot& snapshot,
               const checks::Settings& settings, const Wishes& wishes) {
  const std::span<const Assignment> programs = wishes.program.empty()
                                                   ? programs_of(assignment)
                                                   : std::span(&program_named(assignment, wishes.program), 1);
  for (const Assignment& program : programs)
    benches_.emplace_back(program, snapshot, settings,
                          programs.size() == 1 ? std::launch::async : std::launch::deferred);
  std::vector<Entrant> entrants = entrants_for(wishes);
  const Purpose first = entrants.front().candidate.purpose;
  for (const Purpose purpose : {Purpose::example, Purpose::correctness, Purpose::counting, Purpose::timing}) {
    if ((purpose != Purpose::timing || first == purpose) && try_those_for(purpose, entrants)) return;
  }
  bench_ = entrants.front().bench;
  trial_ = entrants.front().trial;
  std::vector<std::string> left_out;
  for (const Entrant& entrant : entrants) {
    if (!entrant.trial || !entrant.trial->record.passed()) left_out.push_back(entrant.candidate.test.name);
  }
  if (entrants.size() == 1) return;
  const std::size_t passed = entrants.size() - left_out.size();
  note_ = fmt::format("{} passed, and none failed.",
                      counted(passed, wishes.may_be_hidden ? "test" : "public test"));
  if (!left_out.empty()) note_ += fmt::format(" Not run to the end here: {}.", listed(left_out, 4));
  note_ += " `cugrade grade` runs the other checks.";
}

std::vector<Choice::Entrant> Choice::entrants_for(const Wishes& wishes) {
  std::vector<Entrant> all, named;
  for (Bench& bench : benches_) {
    for (const Candidate& candidate : bench.candidates()) {
      if (candidate.test.hidden && !wishes.may_be_hidden) continue;
      // An example is the first program's, unless a check of another selects it.
      const auto is_the_same = [](const Entrant& one, const Entrant& other) {
        return one.candidate.purpose == Purpose::example &&
               one.candidate.test.name == other.candidate.test.name;
      };
      Entrant* earlier = feedback::add_once(all, {&bench, candidate}, is_the_same);
      if (earlier != nullptr && is_selected_by_a_check(candidate.test, bench.context().assignment) &&
          !is_selected_by_a_check(candidate.test, earlier->bench->context().assignment))
        earlier->bench = &bench;
    }
  }
  std::ranges::stable_sort(all, {}, [](const Entrant& entrant) { return entrant.candidate.purpose; });
  std::vector<std::string> names;
  for (const Entrant& entrant : all) feedback::add_once(names, entrant.candidate.test.name);
  const bool is_exact = std::ranges::count(names, wishes.test) > 0;
  std::ranges::copy_if(all, std::back_inserter(named), [&](const Entrant& entrant) {
    const std::string& name = entrant.candidate.test.name;
    return is_exact ? name == wishes.test : answers_to(name, wishes.test);
  });
  if (!named.empty()) return named;
  if (names.empty()) throw InputError("this assignment has no public test; `cugrade grade` runs its checks");
  // A hidden test's name gets the same answer as one that is no test's.
  throw InputError(fmt::format("no {}test is called '{}'. The tests are: {}",
                               wishes.may_be_hidden ? "" : "public ", wishes.test, listed(names, 40)));
}

bool Choice::try_those_for(Purpose purpose, std::vector<Entrant>& entrants) {
  std::vector<Entrant*> due;
  for (Entrant& entrant : entrants) {
    if (entrant.candidate.purpose == purpose) due.push_back(&entrant);
    if (entrant.candidate.purpose <= std::max(purpose, Purpose::correctness))
      entrant.bench->prepare(entrant.candidate);
  }
  if (due.empty()) return false;
  const checks::Settings& settings = due.front()->bench->context().settings;
  // A card takes its tests in turn, and after one hang the rest would only add to the wait.
  std::atomic<bool> has_hung = false;
  parallel_for(due.size(), settings.card ? 1 : settings.threads, [&](std::size_t i) {
    Entrant& entrant = *due[i];
    if (has_hung || !entrant.bench->build().succeeded()) return;
    entrant.trial = entrant.bench->try_out(entrant.candidate, entrants.size() == 1);
    if (entrant.trial->record.timed_out()) has_hung = true;
  });
  std::erase_if(due, [](const Entrant* entrant) {
    return entrant->trial ? entrant->trial->is_sound() : entrant->bench->build().succeeded();
  });
  if (due.empty()) return false;
  const Entrant& smallest = **std::ranges::min_element(due, {}, [](const Entrant* entrant) {
    const std::optional<Trial>& trial = entrant->trial;
    return trial ? std::tuple(true, !trial->record.failed(), size_of(trial->record))
                 : std::tuple(false, false, size_of({}));
  });
  bench_ = smallest.bench;
  trial_ = smallest.trial;
  std::vector<std::string> others;
  for (const Entrant* entrant : due) {
    if (entrant != &smallest && entrant->trial) others.push_back(entrant->candidate.test.name);
  }
  if (!others.empty()) note_ = fmt::format("Also wrong: {}.", listed(others, 4));
  return true;
}

}  // namespace cugrade::debugging
