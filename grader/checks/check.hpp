#pragma once

// Every check kind has a `Verdict judge(const ItsSpec&, const Context&)`. All of a submission's checks start
// at once, each on its own thread, while nvcc is still running: a check prepares its runs, and then asks for
// their records. It starts no process itself. A GraderError from a check makes its points pending.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rubric/assignment.hpp"
#include "runs/service.hpp"
#include "sandbox/process.hpp"
#include "score/score.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/cards.hpp"

namespace cugrade::checks {

/// In warp instructions, for a run of `main` with the rubric's small input.
constexpr std::uint64_t budget_for_a_small_run = 100'000'000;

/// How and where to grade: the same for every submission of a class, the seed and the card aside.
struct Settings {
  /// With a card the back end is the GPU.
  std::optional<toolchain::Card> card;
  std::uint64_t seed = 0;
  bool public_only = false;
  /// Off where the course itself is on trial.
  bool spares_faults_of_the_course = true;
  /// With no card. If it is off, they are all pending.
  bool emulates_large_tests = true;
  /// With no card. The estimate decides no point.
  bool estimates_speed = true;
  sandbox::Author author = sandbox::Author::someone_else;
  /// How many cores its runs may keep busy, beside the one that each check has.
  std::size_t threads = 1;
  /// Other grades keep the machine busy, so work that may prove needless is not started early.
  bool is_one_of_many = false;
  toolchain::Cache cache;
  /// Told what a grade waits for next, such as "the compiler".
  std::function<void(const std::string& work)> waiting_for = [](const std::string& /*work*/) {};

  Backend backend() const { return card ? Backend::gpu : Backend::cpu; }
};

struct Context {
  const Assignment& assignment;
  const Settings& settings;
  runs::Service& runs;
  /// The reference is judged too, before a student is blamed.
  runs::Whose whose = runs::Whose::submission;
  /// Waits for the checks that this one needs. Throws Abandoned if they block it. Only costly checks ask.
  std::function<void()> await_needs = [] {};
  /// If there are any, the other tests are left untested.
  std::set<std::string> only_tests;

  runs::Spec spec_for(const runs::Test& test, const protocol::Experiment& experiment = {}) const {
    return runs::Spec{whose, test, {}, {}, {.seed = settings.seed}}.as(runs::Manner::emulated, experiment);
  }
  runs::Spec spec_for(const SmallRun& run, const protocol::Experiment& experiment) const {
    runs::Spec spec = spec_for(runs::Test(), experiment);
    spec.main = {run.arguments, run.input, run.files};
    return spec;
  }
};

struct Verdict {
  /// Shares of the check's points, together at most 1.
  double earned = 0;
  double pending = 0;
  /// One sentence: why points are pending, or what was measured.
  std::string note;
  Figures figures;
  std::vector<Timer> timers;
  /// Grading fills in their source text, marks the rubric's advisory kinds, and drops repeats across checks.
  /// A check must not charge for a kind that `Assignment::is_advisory`, unless it left nothing to judge.
  std::vector<Finding> findings;

  static Verdict undecided(std::string reason) { return {.pending = 1, .note = std::move(reason)}; }
};

}  // namespace cugrade::checks
