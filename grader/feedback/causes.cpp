#include "feedback/causes.hpp"

#include <algorithm>
#include <tuple>

#include "feedback/remarks.hpp"
#include "feedback/repeats.hpp"

namespace cugrade::feedback {
namespace {

struct Reported {
  Finding finding;
  /// Empty for a finding about the whole submission.
  std::string check;
};

bool is_a_symptom(const Finding& finding) {
  using enum FindingKind;
  return finding.kind == wrong_result || finding.kind == no_kernel || finding.kind == crash ||
         finding.kind == timeout || finding.kind == too_slow;
}

/// Only hidden tests met it, so it has few details. Students' scores lack `staff_detail`, so that cannot
/// tell.
bool is_from_hidden_tests(const Finding& finding) {
  return finding.replay.empty() &&
         (!finding.tests.empty() || finding.message.find("hidden test") != std::string::npos);
}

bool is_a_defect(const Finding& finding) {
  return stage_of(finding.kind) >= Stage::refused_call && stage_of(finding.kind) <= Stage::race;
}

/// A hidden test most likely met the fault that a public one shows, if they agree in kind or in line.
bool speaks_for(const Finding& shown, const Finding& hidden) {
  return !shown.replay.empty() && is_from_hidden_tests(hidden) && is_a_defect(shown) && is_a_defect(hidden) &&
         (shown.kind == hidden.kind || (shown.where.line > 0 && share_a_line(shown, hidden)));
}

/// Findings with no tests come from a run of `main`.
bool met_in_one_run(const Finding& one, const Finding& other) {
  return (one.tests.empty() && other.tests.empty()) ||
         std::ranges::find_first_of(one.tests, other.tests) != one.tests.end();
}

/// Whether `later` is what a program with the fault `cause` goes on to do.
bool is_follow_on(const Finding& cause, const Finding& later) {
  using enum FindingKind;
  const bool reads_garbage = later.kind == uninitialized_read;
  switch (cause.kind) {
    case out_of_bounds:
      // A stray thread reaches other threads' elements, and what it reads makes a wild index.
      return later.kind == host_pointer ||
             ((later.kind == race || reads_garbage) && share_a_line(cause, later));
    case barrier_divergence:
      return later.kind == race || reads_garbage;
    case race:
    case missing_wait:
      return reads_garbage && share_a_line(cause, later);
    case api_error:
      return reads_garbage && later.advisory;
    case uncoalesced:
      return later.kind == memory_traffic && share_a_line(cause, later);
    default:
      return false;
  }
}

/// `comes_first` says whether `cause` stands before `later` in the order of stages.
bool explains(const Finding& cause, const Finding& later, bool comes_first) {
  if (cause.advisory) return false;
  const Stage stage = stage_of(cause.kind);
  if (speaks_for(cause, later)) return true;
  if (!later.advisory && speaks_for(later, cause)) return false;
  if (met_in_one_run(cause, later) && is_follow_on(cause, later)) return true;
  if (!comes_first) return false;
  if (later.kind == FindingKind::too_slow)
    return cause.kind == FindingKind::technique || (stage == Stage::efficiency && cause.kind != later.kind);
  if (stage == Stage::compile || stage >= Stage::practice || later.advisory) return false;
  if (later.unexamined) return true;
  if (!is_a_symptom(later)) return false;
  if (later.where.line > 0 && cause.where == later.where && cause.hint == later.hint) return true;
  // One function that fails in several tests most likely has one mistake.
  if (stage == Stage::wrong_result)
    return later.where.line > 0 ? cause.where == later.where
                                : later.tests.empty() && is_from_hidden_tests(later);
  return met_in_one_run(cause, later) || (later.tests.empty() && later.kind == FindingKind::wrong_result);
}

/// Several checks can meet one fault, each in other threads.
bool is_met_again(const Reported& first, const Reported& later) {
  const Finding &one = first.finding, &other = later.finding;
  if (one.kind != other.kind || first.check == later.check) return false;
  if (one.where == other.where && one.message == other.message) return true;
  return can_spoil_a_result(one.kind) && one.where.line > 0 && share_a_line(one, other);
}

bool has_one_remedy(const Finding& one, const Finding& other) {
  if (one.advisory != other.advisory || one.hint.empty() || other.hint.empty()) return false;
  const bool are_of_practice =
      stage_of(one.kind) == Stage::practice && stage_of(other.kind) == Stage::practice;
  if (one.kind != other.kind && !are_of_practice) return false;
  const bool is_one_hint = one.hint.starts_with(other.hint) || other.hint.starts_with(one.hint);
  return is_one_hint && stage_of(one.kind) != Stage::compile && !is_a_symptom(one);
}

/// A hidden test says the least, so its fault follows those of public tests. Within a stage, a crash follows
/// the faults that the checkers saw.
auto rank_of(const Reported& reported) {
  const Finding& finding = reported.finding;
  const Stage stage = finding.unexamined ? Stage::wrong_result : stage_of(finding.kind);
  const Stage tier = is_a_defect(finding) && !finding.unexamined ? Stage::refused_call : stage;
  return std::tuple(finding.advisory && finding.kind != FindingKind::submission, tier, finding.unexamined,
                    is_a_symptom(finding), is_from_hidden_tests(finding), stage);
}

/// What was printed belongs to the test that is replayed.
void adopt_replay(Finding& finding, const Finding& other) {
  if (finding.replay.empty()) finding.replay = other.replay;
  if (finding.printed.empty() && finding.replay == other.replay) finding.printed = other.printed;
}

/// Makes one cause of each finding, however many checks met it.
std::vector<Cause> separate_causes(std::vector<Reported> findings) {
  std::ranges::stable_sort(findings, {}, rank_of);
  std::vector<Reported> firsts;
  std::vector<Cause> causes;
  for (const Reported& reported : findings) {
    const Reported* first = add_once(firsts, reported, is_met_again);
    Cause& cause =
        first == nullptr ? causes.emplace_back(Cause{reported.finding}) : causes[first - firsts.data()];
    if (!reported.check.empty()) add_once(cause.checks, reported.check);
    for (const std::string& test : reported.finding.tests) add_once(cause.finding.tests, test);
    adopt_replay(cause.finding, reported.finding);
  }
  return causes;
}

/// For each cause, the one at the start of the chain that explains it; or itself.
std::vector<std::size_t> roots_of(const std::vector<Cause>& causes) {
  std::vector<std::size_t> roots(causes.size());
  for (std::size_t i = 0; i < causes.size(); ++i) roots[i] = i;
  for (std::size_t later = 0; later < causes.size(); ++later) {
    for (std::size_t i = 0; i < causes.size() && roots[later] == later; ++i) {
      if (roots[i] == later || !explains(causes[i].finding, causes[later].finding, i < later)) continue;
      std::ranges::replace(roots, later, std::size_t{roots[i]});
    }
  }
  return roots;
}

void join(Cause& cause, std::vector<Finding>& part, const Cause& other) {
  part.push_back(other.finding);
  adopt_replay(cause.finding, other.finding);
  cause.effects.insert(cause.effects.end(), other.effects.begin(), other.effects.end());
  for (const std::string& check : other.checks) add_once(cause.checks, check);
}

/// Each test words its wrong values anew, but one example is enough.
void merge_wrong_results(std::vector<Finding>& effects) {
  const auto are_wrong_results = [](const Finding& one, const Finding& other) {
    return one.kind == FindingKind::wrong_result && other.kind == one.kind &&
           one.advisory == other.advisory && !other.tests.empty();
  };
  std::vector<Finding> merged;
  for (const Finding& effect : effects) {
    Finding* const first = add_once(merged, effect, are_wrong_results);
    if (first == nullptr) continue;
    for (const std::string& test : effect.tests) add_once(first->tests, test);
    first->staff_detail += effect.staff_detail;
  }
  effects = std::move(merged);
}

/// A warning costs nothing, but one that nearly always means a mistake points at the very line.
void lead_with_grave_warnings(std::vector<Cause>& causes) {
  const auto is_a_failure = [](const Cause& cause) {
    return !cause.finding.advisory &&
           (is_a_defect(cause.finding) || stage_of(cause.finding.kind) == Stage::wrong_result);
  };
  const auto first = std::ranges::find_if(causes, is_a_failure);
  std::stable_partition(first, causes.end(),
                        [](const Cause& cause) { return is_a_grave_warning(cause.finding); });
}

/// An index that is wrong in many tests often makes too much work in a larger one.
void put_a_lone_timeout_second(std::vector<Cause>& causes) {
  if (causes.size() < 2) return;
  const Finding &first = causes[0].finding, &second = causes[1].finding;
  if (first.kind == FindingKind::timeout && first.tests.size() == 1 &&
      second.kind == FindingKind::wrong_result && !second.advisory && second.tests.size() > 2)
    std::swap(causes[0], causes[1]);
}

std::vector<Cause> folded(std::vector<Reported> findings) {
  std::vector<Cause> separate = separate_causes(std::move(findings));
  const std::vector<std::size_t> roots = roots_of(separate);
  for (std::size_t i = 0; i < separate.size(); ++i) {
    if (roots[i] != i) join(separate[roots[i]], separate[roots[i]].effects, separate[i]);
  }
  std::vector<Cause> causes;
  const auto is_alike = [](const Cause& one, const Cause& other) {
    return has_one_remedy(one.finding, other.finding);
  };
  for (std::size_t i = 0; i < separate.size(); ++i) {
    Cause* const first = roots[i] == i ? add_once(causes, separate[i], is_alike) : nullptr;
    if (first != nullptr) join(*first, first->repeats, separate[i]);
  }
  for (Cause& cause : causes) merge_wrong_results(cause.effects);
  put_a_lone_timeout_second(causes);
  lead_with_grave_warnings(causes);
  return causes;
}

}  // namespace

Stage stage_of(FindingKind kind) {
  using enum FindingKind;
  switch (kind) {
    case submission:
    case compile_error:
    case forbidden_library:
      return Stage::compile;
    case api_error:
      return Stage::refused_call;
    case out_of_bounds:
    case misaligned:
    case use_after_free:
    case host_pointer:
    case uninitialized_read:
    case barrier_divergence:
    case wrong_free:
    case overlapping_copy:
    case memset_value:
    case crash:
    case timeout:
    case limit:
      return Stage::fault;
    case race:
    case missing_wait:
      return Stage::race;
    case wrong_result:
    case no_kernel:
      return Stage::wrong_result;
    case uncoalesced:
    case bank_conflict:
    case memory_traffic:
    case too_many_atomics:
    case idle_lanes:
    case too_slow:
      return Stage::efficiency;
    case unchecked_call:
    case unchecked_launch:
    case unfair_timer:
    case leak:
    case technique:
    case compiler_warning:
    case unsupported:
    case suspicious:
      break;
  }
  return Stage::practice;
}

bool can_spoil_a_result(FindingKind kind) {
  const bool is_an_ending =
      kind == FindingKind::crash || kind == FindingKind::timeout || kind == FindingKind::limit;
  return (stage_of(kind) == Stage::fault && !is_an_ending) || stage_of(kind) == Stage::race;
}

std::vector<Cause> causes_of(const Score& score) {
  std::vector<Reported> findings;
  findings.reserve(score.findings.size());
  for (const Finding& finding : score.findings) findings.push_back({finding});
  for (const CheckScore& check : score.checks) {
    for (const Finding& finding : check.findings) findings.push_back({finding, check.id});
  }
  return folded(std::move(findings));
}

std::vector<Cause> causes_of(const std::vector<Finding>& findings) {
  return causes_of(Score{.findings = findings});
}

std::vector<Finding> in_order_of_causes(const std::vector<Finding>& findings) {
  std::vector<Finding> ordered;
  for (const Cause& cause : causes_of(findings)) {
    ordered.push_back(cause.finding);
    ordered.insert(ordered.end(), cause.repeats.begin(), cause.repeats.end());
    ordered.insert(ordered.end(), cause.effects.begin(), cause.effects.end());
  }
  return ordered;
}

}  // namespace cugrade::feedback
