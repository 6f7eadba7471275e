#pragma once

// `scores/<student>.yaml` is a score with one more key, `class_inputs`: the digest of what it was made from.
// One rename stores both, so a score can never be taken for that of other work or another rubric.
// `totals.json` keeps the points of each score file under the file's digest. That spares parsing them, and
// remembers what the last finished run reported. It can be deleted.

#include <map>
#include <string>
#include <vector>

#include "classroom/intake/classroom.hpp"
#include "score/score.hpp"

namespace cugrade::classroom {

/// Before a check's id, it names the figure that stores one of `needs_met_by_staff`.
constexpr std::string_view met_by_staff_figure = "staff_met:";

struct CheckTotal {
  std::string id;
  CheckStatus status = CheckStatus::pending;
  double score = 0;
  double pending = 0;
  /// Why points are pending.
  std::string note;
  /// Nothing but a card would decide the pending points.
  bool needs_gpu = false;
  /// The checks that it needs and that had enough points from staff when it was graded.
  std::vector<std::string> needs_met_by_staff;
};

/// A score without its findings.
struct Totals {
  std::string file_digest;
  std::string inputs;
  std::string error;
  Backend backend = Backend::cpu;
  std::string device;
  std::vector<CheckTotal> checks;
  /// Why points were lost, each kind once.
  std::vector<FindingKind> causes;

  double score() const;
  double pending() const;
};

Totals totals_of(const Score& score, const std::string& inputs);

void save_score(const ClassFolder& folder, const Handin& handin, const Score& score);

/// Call it only for a hand-in that has current totals.
Score load_score(const ClassFolder& folder, const Handin& handin);

struct ScoreChange {
  std::string student;
  Totals before;
  Totals after;
};

/// The class's scores as they are on disk when it is made.
class ScoreStore {
 public:
  explicit ScoreStore(const Classroom& classroom);

  /// Null unless a score was made from this very hand-in. Speed that was measured on another model of card
  /// than the class's, or before that was forgotten, is pending again.
  const Totals* current(const Handin& handin) const;

  /// Those whose points differ from when `remember` was last called.
  std::vector<ScoreChange> changes() const;
  void remember() const;

 private:
  const Classroom& classroom_;
  std::map<std::string, Totals> remembered_;
  std::map<std::string, Totals> on_disk_;
  std::map<std::string, Totals> current_;
};

}  // namespace cugrade::classroom
