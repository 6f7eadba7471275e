#pragma once

// Decides tests on a card.
//
// The card decides whether a test passes. But a failure that is more than a wrong value is played again on
// the emulator, which knows the student's line, and which gives the finding that a host with no card would.
// If the emulator does not fail too, the card is suspect: a fresh worker runs the known-good kernel and the
// test once more, and a broken, full or crowded card leaves the test pending. So does a wrong value from code
// that the emulator finds right and free of faults: ptxas has bugs too.
//
// The first try is brief, so that the one with the rubric's whole time limit lies between two looks at the
// card.

#include <set>

#include "runs/service.hpp"

namespace cugrade::runs {

const Record& run_on_the_card(Service& service, const Spec& spec, Patience patience);

/// For one check's tests, one after another.
class CardJudge {
 public:
  explicit CardJudge(Service& service) : service_(service) {}

  Record decide(const Spec& spec);
  /// A record that passed has a measurement.
  Record measure(const Spec& spec);

 private:
  Record reconsider(Record record, const Spec& spec);
  Record rule_out_the_card(Record record, const Spec& spec);
  Record try_again(const Spec& spec, Patience patience);
  Record on_the_emulator(const Spec& spec);
  bool is_sound_on_the_emulator(const Spec& spec);
  protocol::CardState check_the_card(const Spec& spec);

  Service& service_;
  /// Faults that the card and the emulator both met. Each costs the card a context, so it is not shown them
  /// again.
  std::set<std::string> known_faults_;
  /// After one time-out that is surely the submission's fault, other tests get less time to hang in.
  bool has_hung_ = false;
  bool back_ends_disagree_ = false;
};

}  // namespace cugrade::runs
