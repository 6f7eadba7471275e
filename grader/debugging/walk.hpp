#pragma once

// `cugrade test`: chooses one test, runs it as a grade would, and replays it to say what happened.

#include <optional>
#include <string>

#include "checks/check.hpp"
#include "debugging/gdb.hpp"
#include "debugging/walkthrough.hpp"
#include "protocol/facts.hpp"
#include "submission/snapshot.hpp"

namespace cugrade::debugging {

/// Whatever names something that is not there is an InputError.
struct Wishes {
  /// In any letter case: a whole name, the part after its dot, or a pattern. If that leaves a choice, as
  /// the empty one does, the smallest test that fails is taken.
  std::string test;
  std::string program;
  bool may_be_hidden = false;

  /// To follow. What is left out is that of the thread which wrote the first wrong element, or else the
  /// first.
  fact::Coordinates thread;
  fact::Coordinates block;
  /// Counted from 1.
  std::size_t launch = 0;
  std::string element;
  std::size_t most_steps = 60;
  std::size_t most_printed = 40;

  /// Leaves out the values and the printing, and follows a thread even if none is named.
  bool wants_only_histories = false;
  bool wants_frames = false;
};

Walkthrough walk_through(const Assignment& assignment, const submission::Snapshot& snapshot,
                         const checks::Settings& settings, const Wishes& wishes);

/// The same choice of test. With no session the code does not build, and the walkthrough says why.
std::pair<Walkthrough, std::optional<GdbSession>> prepare_for_gdb(const Assignment& assignment,
                                                                  const submission::Snapshot& snapshot,
                                                                  checks::Settings settings,
                                                                  const Wishes& wishes);

/// For a grade's page: the first few public tests in which the score has a race or a wrong result. No hidden
/// test is run, whatever the score holds.
std::vector<Walkthrough> public_tests_behind(const Score& score, const Assignment& assignment,
                                             const submission::Snapshot& snapshot, checks::Settings settings);

}  // namespace cugrade::debugging
