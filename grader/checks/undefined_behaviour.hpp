#pragma once

// Gives a program with undefined behaviour the same verdicts on every host, and charges its fault once.
//
// A card runs such a program luckily or not. So every small test also runs under the emulator's checkers, and
// where they find a fault, the emulator decides that test on every host:
//
// - If a `safety` check charges that kind of fault, a failed test gets a forgiving run, which decides it.
// - If none does, a test that passes despite a race must also pass a crowded run.
//
// Large tests and speed are too long for the checkers. While a `safety` check charges a fault, the emulator
// decides the large tests that fit it. The rest are lost if the fault makes results a matter of chance.
// While it charges none, a large test fails if the emulator sees it write outside an allocation.

#include <atomic>
#include <future>
#include <optional>
#include <vector>

#include "checks/check.hpp"

namespace cugrade::checks {

/// For one check. Any thread may use it.
class UndefinedBehaviour {
 public:
  explicit UndefinedBehaviour(const Context& context);

  /// With no card. A large test is left pending, for `decide_large`.
  runs::Record decide(const runs::Test& test);
  runs::Record decide_large(const runs::Test& test);

  /// With a card: the verdict that takes the place of the card's, if there is one.
  std::optional<runs::Record> overrule(const runs::Test& test);
  std::optional<runs::Record> overrule_large(const runs::Test& test);

  /// Whether this work has a fault of a kind that a `safety` check charges.
  bool is_charged_for(const runs::Spec& work) const;
  /// A charged fault that makes results a matter of chance.
  std::optional<Finding> charged_chance() const;

 private:
  runs::Record whatever_the_luck(const runs::Test& test, const runs::Record& checked);
  bool fails_for_an_overrun() const;
  runs::Record large_whatever_the_luck(const runs::Test& test) const;

  const Context& context_;
  std::shared_future<std::vector<Finding>> charged_;
  /// After one hang, large tests get less time to hang in.
  std::atomic<bool> has_hung_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> has_forgiven_ = false;
};

}  // namespace cugrade::checks
