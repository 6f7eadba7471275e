#include "feedback/repeats.hpp"

#include <fmt/core.h>

#include "feedback/compile_hints.hpp"
#include "score/score.hpp"

namespace cugrade::feedback {
namespace {

constexpr std::size_t most_related_errors = 10;

bool is_one_fault(const Finding& one, const Finding& other) {
  return one.kind == other.kind && share_a_line(one, other);
}

bool is_same_error(const Finding& earlier, const Finding& error) {
  return earlier.message == error.message || (earlier.where == error.where && error.where.line > 0) ||
         follows_from(error, earlier);
}

}  // namespace

bool share_a_line(const Finding& one, const Finding& other) {
  const auto names = [](const Finding& finding, const SourceLine& line) {
    return finding.where == line || std::ranges::count(finding.related, line) > 0;
  };
  return names(one, other.where) || names(other, one.where);
}

bool is_at_same_line(const Finding& one, const Finding& other) {
  return one.kind == other.kind && one.where == other.where;
}

std::string cause_key(const TestFinding& failure) {
  const Finding& finding = failure.finding;
  const std::string place = fmt::format("{}:{}", finding.where.file, finding.where.line);
  return fmt::format("{} {}", name_of(finding.kind), failure.cause.empty() ? place : failure.cause);
}

void add_fault_of_a_run(std::vector<Finding>& kept, const Finding& finding) {
  if (!finding.advisory)
    std::erase_if(kept, [&](const Finding& known) { return known.advisory && is_one_fault(known, finding); });
  add_once(kept, finding, is_one_fault);
}

void add_fault_of_a_test(std::vector<Finding>& kept, const Finding& finding) {
  Finding* const first = add_once(kept, finding, is_one_fault);
  if (first == nullptr) return;
  if (first->advisory && !finding.advisory) *first = finding;
  for (const std::string& test : finding.tests) add_once(first->tests, test);
}

void add_fault_of_a_timer(std::vector<TimerFinding>& kept, const TimerFinding& fault) {
  const auto is_equal = [](const TimerFinding& one, const TimerFinding& other) {
    return one.finding == other.finding;
  };
  if (TimerFinding* first = add_once(kept, fault, is_equal))
    first->labels.insert(first->labels.end(), fault.labels.begin(), fault.labels.end());
}

bool add_compile_error(std::vector<Finding>& kept, const Finding& error) {
  Finding* const first = add_once(kept, error, is_same_error);
  if (first == nullptr) return true;
  if (first->where == error.where) {
    if (first->hint.empty()) first->hint = error.hint;
  } else if (error.where.line > 0 && first->related.size() < most_related_errors) {
    add_once(first->related, error.where);
  }
  return false;
}

void merge_across_checks(Score& score) {
  struct Reported {
    Finding finding;
    const CheckScore* under;
  };
  const auto says_the_same = [](const Reported& one, const Reported& other) {
    return is_at_same_line(one.finding, other.finding) && one.finding.message == other.finding.message;
  };
  std::vector<Reported> reported;
  for (CheckScore& check : score.checks) {
    const CheckScore* other = nullptr;
    std::erase_if(check.findings, [&](const Finding& finding) {
      const Reported* first = add_once(reported, {finding, &check}, says_the_same);
      if (first == nullptr || first->under == &check) return false;
      if (!finding.advisory) other = first->under;
      return true;
    });
    if (other == nullptr) continue;
    check.note +=
        fmt::format("{}The same mistake also failed '{}'.", check.note.empty() ? "" : " ", other->id);
  }
}

}  // namespace cugrade::feedback
