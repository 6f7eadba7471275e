#include "runs/suite.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include "rubric/case_files.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::runs {
namespace {

std::string owner_of(const TestSelection& selection, const Assignment& assignment) {
  const auto owner = std::ranges::find(assignment.checks, &selection, selection_of);
  return owner == assignment.checks.end() ? "" : owner->id;
}

void add_cases(std::vector<Test>& tests, const TestSelection& selection, const Assignment& assignment) {
  for (const ProgramCase& program_case : selection.cases) {
    tests.push_back(
        {program_case.name, program_case.hidden, {}, &program_case, owner_of(selection, assignment)});
  }
  std::ranges::stable_sort(tests, {}, &Test::hidden);
}

std::vector<Test> filtered(std::vector<Test> tests, const std::string& filter) {
  std::erase_if(tests, [&](const Test& test) { return !passes_filter(test.name, filter); });
  return tests;
}

bool matches_any(const std::string& name, const std::string& patterns) {
  std::istringstream stream(patterns);
  for (std::string pattern; std::getline(stream, pattern, ':');) {
    if (fnmatch(std::string(trimmed(pattern)).c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

// A case's name may have a hyphen between two letters or digits.
std::size_t exclusions_start(const std::string& filter) {
  for (std::size_t at = filter.find('-'); at != std::string::npos; at = filter.find('-', at + 1)) {
    const std::string next = filter.substr(at + 1, filter.find(':', at) - at - 1);
    const bool joins_words = at > 0 && std::isalnum(filter[at - 1]) != 0 && std::isalnum(filter[at + 1]) != 0;
    if (!joins_words || next.find('.') != std::string::npos) return at;
  }
  return std::string::npos;
}

[[noreturn]] void reject_filter(const Assignment& assignment, const std::string& filter,
                                const std::vector<Test>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Test& test : all) names.push_back(test.name);
  const std::string advice = names.empty() ? "the assignment has no public_test.cpp, hidden_test.cpp or cases"
                                           : fmt::format("the nearest is {}", nearest(filter, names));
  throw InputError(fmt::format("{}: 'tests: {}' selects no test; {}",
                               (assignment.folder / "assignment.yaml").string(), filter, advice));
}

// A misspelt pattern would drop tests in silence. A handout has no reference, and lacks hidden tests on
// purpose.
void require_every_pattern(const Assignment& assignment, const std::string& filter,
                           const std::vector<Test>& all) {
  if (!is_directory(assignment.reference_folder)) return;
  std::istringstream stream(filter.substr(0, exclusions_start(filter)));
  for (std::string pattern; std::getline(stream, pattern, ':');) {
    if (!trimmed(pattern).empty() && filtered(all, pattern).empty()) reject_filter(assignment, pattern, all);
  }
}

bool is_taken_by_a_check(const Test& test, const Assignment& assignment) {
  return std::ranges::any_of(assignment.checks, [&](const Check& check) {
    const TestSelection* selection = selection_of(check);
    return selection != nullptr && passes_filter(test.name, selection->filter);
  });
}

}  // namespace

bool passes_filter(const std::string& name, const std::string& filter) {
  const std::size_t minus = exclusions_start(filter);
  if (minus == std::string::npos) return matches_any(name, filter);
  return (minus == 0 || matches_any(name, filter.substr(0, minus))) &&
         !matches_any(name, filter.substr(minus + 1));
}

std::vector<Test> select_tests(const Assignment& assignment, const TestSelection& selection,
                               const std::function<std::vector<Test>()>& compiled) {
  const std::vector<Test> all = selection.filter.empty() ? std::vector<Test>() : compiled();
  std::vector<Test> selected = filtered(all, selection.filter);
  require_every_pattern(assignment, selection.filter, all);
  add_cases(selected, selection, assignment);
  if (selected.empty() && selection.withheld == 0) reject_filter(assignment, selection.filter, all);
  return selected;
}

std::vector<Test> select_among_all_tests(const Assignment& assignment, const std::string& filter,
                                         std::vector<Test> all) {
  // The test files serve all programs.
  if (!assignment.program.empty() && filter == "*")
    std::erase_if(all, [&](const Test& test) { return !is_taken_by_a_check(test, assignment); });
  for (const Check& check : assignment.checks) {
    if (const auto* spec = std::get_if<TestsSpec>(&check.spec)) add_cases(all, spec->selection, assignment);
  }
  std::vector<Test> selected = filtered(all, filter);
  require_every_pattern(assignment, filter, all);
  if (selected.empty()) reject_filter(assignment, filter, all);
  return selected;
}

}  // namespace cugrade::runs
