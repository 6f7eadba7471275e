#pragma once

// A student's way through an assignment, from one save's score to the next.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "feedback/causes.hpp"
#include "rubric/steps.hpp"

namespace cugrade::report {

enum class StepState {
  open,
  done,
  /// It was done before, and the student has gone on.
  broken,
  /// Nothing is wrong with it, and nothing can be checked here.
  checked_later,
};

class Progress {
 public:
  explicit Progress(std::vector<TodoStep> steps) : steps_(std::move(steps)), states_(steps_.size()) {}

  void take(const Score& score);

  const std::vector<TodoStep>& steps() const { return steps_; }
  const std::vector<StepState>& states() const { return states_; }
  /// Past the last step if all are done. While an earlier one is broken, it moves neither back nor on.
  std::size_t present_step() const { return present_; }
  /// The one thing to mend next; none if no point was lost.
  const std::optional<feedback::Cause>& next_cause() const { return next_cause_; }
  /// "race", or "2 of 5 unchecked-call". What another mistake merely hides is not fixed.
  const std::vector<std::string>& fixed() const { return fixed_; }

 private:
  struct Known {
    std::size_t count = 0;
    std::vector<std::string> checks;
  };

  void update_steps(const Score& score, const std::vector<feedback::Cause>& causes);
  void update_fixed(const Score& score, const std::vector<feedback::Cause>& causes);
  bool is_for_a_later_step(const feedback::Cause& cause) const;

  std::vector<TodoStep> steps_;
  std::vector<StepState> states_;
  std::size_t present_ = 0;
  std::optional<feedback::Cause> next_cause_;
  std::map<FindingKind, Known> known_;
  std::vector<std::string> fixed_;
};

}  // namespace cugrade::report
