#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/experiment.hpp"
#include "runs/suite.hpp"
#include "runs/worker.hpp"

namespace cugrade::runs {

enum class Whose { submission, reference };

enum class Manner {
  emulated,
  on_card,
  /// On the card, in turns with the reference.
  timed,
  /// On the card, under compute-sanitizer.
  sanitized,
  /// No build at all: a known-good kernel in a fresh worker.
  card_check,
};

enum class Patience {
  usual,
  /// Enough for nearly every run that ends. To run out of it proves nothing yet.
  brief,
  /// The build has hung once already, so it gets less time to hang in.
  after_a_hang,
  /// So much time that other users of the card cannot be why it runs out.
  generous,
};

/// All that decides a run. Equal specs give equal records, but for the noise of a card.
struct Spec {
  Whose whose = Whose::submission;
  Test test;
  /// Runs in place of the test, whatever its exit status.
  std::optional<protocol::ProgramInput> main;
  Manner manner = Manner::emulated;
  /// Its seed decides the test's inputs too. On a card the rest plays no part.
  protocol::Experiment experiment;
  Patience patience = Patience::usual;
  /// If sanitized: the tool's options.
  std::vector<std::string> tool;
  /// If timed: measuring goes on only while noise could change these points.
  const SpeedSpec* speed = nullptr;
  /// If emulated: without this, a large test's kernels are not run, and its record is pending.
  bool runs_if_large = false;

  /// The same work and seed in another manner.
  Spec as(Manner other, protocol::Experiment under = {}) const;
  std::string key() const;
};

}  // namespace cugrade::runs
