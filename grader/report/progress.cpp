#include "report/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "score/points.hpp"

namespace cugrade::report {
namespace {

using feedback::Cause;
using feedback::Stage;
using feedback::stage_of;

bool have_one_in_common(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

/// For a check that has lost nothing. In a handout its points may only be waiting for the hidden tests.
bool was_tried(const CheckScore& check, const Score& score) {
  if (check.status == CheckStatus::passed || check.score > 0) return true;
  const auto passed = check.figures.find("tests_passed");
  const bool ran_no_test = passed != check.figures.end() && passed->second == 0;
  const bool could_not_run = check.kind == "manual" || check.figures.contains("needs_gpu") ||
                             std::ranges::count(check.findings, FindingKind::unsupported, &Finding::kind) > 0;
  return score.public_only && !ran_no_test && !could_not_run;
}

StepState state_of(const TodoStep& step, const Score& score, const std::vector<Cause>& causes) {
  const auto is_its_own = [&](const Cause& cause) { return have_one_in_common(cause.checks, step.checks); };
  if (std::ranges::any_of(causes, is_its_own)) return StepState::open;
  bool has_evidence = false;
  for (const CheckScore& check : score.checks) {
    if (std::ranges::count(step.checks, check.id) == 0) continue;
    if (has_lost_points(check)) return StepState::open;
    has_evidence |= was_tried(check, score);
  }
  return has_evidence ? StepState::done : StepState::checked_later;
}

/// Whether the checks that met a fault of this kind may not have got as far as it this time.
bool could_be_hidden(FindingKind kind, const std::vector<std::string>& checks, const Score& score,
                     const std::vector<Cause>& causes) {
  const auto hides_it = [&](const Cause& cause) {
    const Stage stage = stage_of(cause.finding.kind);
    return stage < stage_of(kind) && (stage == Stage::compile || have_one_in_common(cause.checks, checks));
  };
  const auto did_not_run = [&](const CheckScore& check) {
    return check.status == CheckStatus::blocked && std::ranges::count(checks, check.id) > 0;
  };
  return std::ranges::any_of(causes, hides_it) ||
         (stage_of(kind) != Stage::compile && std::ranges::any_of(score.checks, did_not_run));
}

}  // namespace

void Progress::take(const Score& score) {
  fixed_.clear();
  next_cause_.reset();
  if (score.status == ScoreStatus::error) return;
  std::vector<Cause> causes = feedback::causes_of(score);
  std::erase_if(causes, [](const Cause& cause) { return cause.finding.advisory; });
  update_fixed(score, causes);
  // A typing slip says nothing about the steps.
  const bool was_built = causes.empty() || stage_of(causes.front().finding.kind) != Stage::compile;
  if (was_built) update_steps(score, causes);
  if (causes.empty()) return;
  const auto due =
      std::ranges::find_if(causes, [&](const Cause& cause) { return !is_for_a_later_step(cause); });
  next_cause_ = was_built && due != causes.end() ? *due : causes.front();
}

void Progress::update_steps(const Score& score, const std::vector<Cause>& causes) {
  for (std::size_t i = 0; i < steps_.size(); ++i) states_[i] = state_of(steps_[i], score, causes);
  const auto first_in = [&](StepState state) -> std::size_t {
    return std::ranges::find(states_, state) - states_.begin();
  };
  const std::size_t first_open = first_in(StepState::open);
  const bool broke_an_earlier_one = first_open < present_ && present_ < steps_.size();
  if (!broke_an_earlier_one)
    present_ = first_open < steps_.size() ? first_open : first_in(StepState::checked_later);
  if (present_ == steps_.size()) return;
  // The work that broke it is not done either.
  if (broke_an_earlier_one) states_[present_] = StepState::open;
  std::replace(states_.begin(), states_.begin() + static_cast<std::ptrdiff_t>(present_), StepState::open,
               StepState::broken);
}

void Progress::update_fixed(const Score& score, const std::vector<Cause>& causes) {
  std::map<FindingKind, Known> now;
  for (const Cause& cause : causes) {
    Known& known = now[cause.finding.kind];
    known.count += 1 + cause.repeats.size();
    known.checks.insert(known.checks.end(), cause.checks.begin(), cause.checks.end());
  }
  for (const auto& [kind, before] : known_) {
    const auto after = now.find(kind);
    const auto is_now_an_effect = [gone = kind](const Cause& cause) {
      return std::ranges::count(cause.effects, gone, &Finding::kind) > 0;
    };
    if (could_be_hidden(kind, before.checks, score, causes) ||
        (after == now.end() && std::ranges::any_of(causes, is_now_an_effect))) {
      now.emplace(kind, before);
    } else if (after == now.end()) {
      fixed_.emplace_back(name_of(kind));
    } else if (after->second.count < before.count) {
      fixed_.push_back(
          fmt::format("{} of {} {}", before.count - after->second.count, before.count, name_of(kind)));
    }
  }
  known_ = std::move(now);
}

bool Progress::is_for_a_later_step(const Cause& cause) const {
  const auto first = std::ranges::find_if(
      steps_, [&](const TodoStep& step) { return have_one_in_common(step.checks, cause.checks); });
  return first != steps_.end() && static_cast<std::size_t>(first - steps_.begin()) > present_;
}

}  // namespace cugrade::report
