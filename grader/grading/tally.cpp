#include "grading/tally.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "feedback/facts.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/source_clues.hpp"
#include "feedback/swapped_launches.hpp"
#include "score/excerpt.hpp"
#include "score/points.hpp"

namespace cugrade::grading {
namespace {

// Shares are sums of fractions, so a whole can fall short of 1 by a rounding error.
constexpr double share_slack = 1e-9;

bool satisfies(double share, const Need& need) { return share > 0 && share + share_slack >= need.share; }

CheckStatus status_of(const Ruling& ruling) {
  if (ruling.blocked) return CheckStatus::blocked;
  if (ruling.verdict.pending > share_slack) return CheckStatus::pending;
  if (ruling.verdict.earned + share_slack >= 1) return CheckStatus::passed;
  return ruling.verdict.earned > 0 ? CheckStatus::partial : CheckStatus::failed;
}

// An advisory kind can still stop a program that the check must see to its end. It is then what was charged.
void mark_advisory(CheckScore& check, const Assignment& assignment) {
  const auto is_charged = [&](const Finding& finding) {
    return !finding.advisory && !assignment.is_advisory(finding.kind);
  };
  if (has_lost_points(check) && std::ranges::none_of(check.findings, is_charged)) return;
  for (Finding& finding : check.findings) finding.advisory = !is_charged(finding);
}

}  // namespace

Gate gate_of(const Check& check, const std::function<const Ruling&(const std::string& id)>& ruling_on) {
  Gate gate;
  for (const Need& need : check.needs) {
    const checks::Verdict& other = ruling_on(need.id).verdict;
    if (satisfies(other.earned, need)) continue;
    if (satisfies(other.earned + other.pending, need)) {
      gate = {Gate::State::undecided, feedback::notes::waits_for(need.id)};
      continue;
    }
    return {Gate::State::closed, feedback::notes::blocked_by(need.id, need.share)};
  }
  return gate;
}

Ruling pass_through(const Gate& gate, checks::Verdict verdict) {
  if (gate.state == Gate::State::closed) return {{.note = gate.reason}, true};
  if (gate.state == Gate::State::undecided) {
    if (verdict.pending == 0 && verdict.earned > 0) verdict.note = gate.reason;
    // What the check itself took away is lost however the gate turns out.
    verdict.pending += std::exchange(verdict.earned, 0);
  }
  return {std::move(verdict)};
}

CheckScore points_for(const Check& check, const Ruling& ruling) {
  const checks::Verdict& verdict = ruling.verdict;
  const double earned = in_hundredths(check.points * verdict.earned);
  return {
      .id = check.id,
      .kind = check.kind,
      .status = status_of(ruling),
      .score = earned,
      .pending = in_hundredths(in_hundredths(check.points * (verdict.earned + verdict.pending)) - earned),
      .max_score = check.points,
      .note = verdict.note,
      .figures = verdict.figures,
      .timers = verdict.timers,
      .findings = verdict.findings,
  };
}

Ruling ruling_from(const CheckScore& score) {
  const auto share = [&](double points, CheckStatus whole_if) {
    return score.max_score > 0 ? points / score.max_score : score.status == whole_if ? 1.0 : 0.0;
  };
  return {{share(score.score, CheckStatus::passed), share(score.pending, CheckStatus::pending), score.note,
           score.figures, score.timers, score.findings},
          score.status == CheckStatus::blocked};
}

void add_up(Score& score) {
  score.score = score.pending = score.max_score = 0;
  bool undecided = false;
  for (const CheckScore& check : score.checks) {
    score.score = in_hundredths(score.score + check.score);
    score.pending = in_hundredths(score.pending + check.pending);
    score.max_score = in_hundredths(score.max_score + check.max_score);
    undecided = undecided || check.pending > 0;
  }
  score.status = !score.error.empty() ? ScoreStatus::error
                 : undecided          ? ScoreStatus::provisional
                                      : ScoreStatus::final;
}

void tidy_findings(Score& score, const Assignment& assignment, const FileSet& sources) {
  feedback::add_clues_from_source(score.findings, sources);
  const auto went_wrong = [](const CheckScore& check) {
    return std::ranges::any_of(check.findings, feedback::may_follow_a_swapped_launch);
  };
  if (std::ranges::any_of(score.checks, went_wrong))
    std::ranges::move(feedback::swapped_launches_in(sources), std::back_inserter(score.findings));
  quote_sources(score.findings, sources);
  for (CheckScore& check : score.checks) {
    feedback::drop_notes_on_early_returns(check.findings, sources);
    feedback::add_clues_from_source(check.findings, sources);
    mark_advisory(check, assignment);
  }
  feedback::merge_across_checks(score);
  for (CheckScore& check : score.checks) quote_sources(check.findings, sources);
}

}  // namespace cugrade::grading
