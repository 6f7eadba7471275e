#pragma once

// How long a warp would take with a multiprocessor to itself. Between two branches ptxas starts each
// instruction as soon as its sources are there, so loads that do not depend on one another wait together.

#include <utility>
#include <vector>

#include "model/hopper.hpp"
#include "model/machine_code.hpp"

namespace cugrade::model {

class WarpClock {
 public:
  void start_warp(std::uint32_t registers) {
    registers_.assign(registers, {});
    branched_ = issued_ = latest_start_ = stored_ = copied_ = elapsed_ = {};
  }

  void issue(const Step& step) {
    started_ = branched_;
    for (const std::uint32_t source : step.sources) {
      const Register& value = registers_[source];
      started_.raise_to(value.ready);
      // What follows in the code waits too.
      if (value.is_from_afar) issued_.raise_to(value.ready);
    }
    if (step.follows_stores && step.code->access.space != emulator::Space::shared) started_.raise_to(stored_);
    if (step.awaits_copies) issued_.raise_to(copied_);
    issued_ = issued_ + step.cost.instructions;
    latest_start_.raise_to(started_);
    set_results(step, started_ + step.cost.latency, false);
    if (step.cost.branches) latest_start_.raise_to(started_ + step.cost.latency);
  }

  // These are about the step that was last issued.
  void load(const Step& step, const Times& latency) {
    set_results(step, started_ + latency, latency.from_dram > latency.from_l1);
  }
  void store() { stored_.raise_to(started_); }
  /// It waits for nothing until its copies are awaited.
  void copy_in(const Step& step) {
    for (const std::uint32_t source : step.sources) copied_.raise_to(registers_[source].ready);
  }
  /// ptxas has merged it with another.
  void take_back(const Step& step) { issued_ = issued_ + -step.cost.instructions; }

  /// Ends a stretch of code, which stands for `weight` like it.
  void branch(double cycles, double weight) {
    issued_.raise_to(latest_start_);
    issued_ = issued_ + cycles;
    elapsed_ = elapsed_ + (issued_ - branched_) * weight;
    branched_ = issued_;
  }
  void await_predicate() { latest_start_.raise_to(started_ + hopper::predicate_to_branch); }

  const Times& now() const { return branched_; }
  void wait_until(const Times& moment) {
    branched_.raise_to(moment);
    issued_.raise_to(moment);
  }
  /// With the iterations that were skipped.
  Times take_elapsed() { return std::exchange(elapsed_, {}); }

 private:
  struct Register {
    Times ready;
    bool is_from_afar = false;
  };

  void set_results(const Step& step, const Times& ready, bool is_from_afar) {
    for (const std::uint32_t result : step.results) registers_[result] = {ready, is_from_afar};
  }

  std::vector<Register> registers_;
  Times branched_, issued_, started_, latest_start_, stored_, copied_, elapsed_;
};

}  // namespace cugrade::model
