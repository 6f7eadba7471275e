#pragma once

// Questions about one test's run. The first replay keeps all that a small test does, and then answers them
// all. For a larger test each question takes another.

#include <list>
#include <optional>

#include "debugging/bench.hpp"
#include "protocol/trail.hpp"
#include "runs/transcript.hpp"

namespace cugrade::debugging {

class Replays {
 public:
  Replays(const Bench& bench, const Trial& trial);

  const runs::Transcript& transcript() const { return *transcript_; }
  /// Has the run's launches and copies, and only some of its accesses. Empty on a card.
  const trail::Trail& outline() const { return trails_.front(); }
  /// How the test ended in the run that the transcript is of.
  const runs::Record& record() const { return *record_; }
  /// What the student's code printed.
  const std::string& printed() const { return printed_; }
  bool is_printing_cut() const { return is_printing_cut_; }

  /// It may hold more than the focus asks for.
  const trail::Trail& with(const protocol::Focus& focus);

  /// The writes and atomics that reached a cell, in their order. A shared cell needs its block; only the
  /// writes of that block have their sources. Empty if there are too many to know.
  std::optional<std::vector<trail::Access>> writes_to(const trail::Cell& cell,
                                                      std::optional<trail::BlockOfLaunch> block);

 private:
  const runs::Record& run(const protocol::Focus& focus);

  runs::Service& service_;
  runs::Spec spec_;
  const runs::Record* record_ = nullptr;
  std::shared_ptr<const runs::Transcript> transcript_;
  std::string printed_;
  bool is_printing_cut_ = false;
  std::list<trail::Trail> trails_;
};

/// Whether it is an access to this cell, as a thread of `block` means it.
bool reaches(const trail::Access& access, const trail::Cell& cell,
             const std::optional<trail::BlockOfLaunch>& block);

}  // namespace cugrade::debugging
