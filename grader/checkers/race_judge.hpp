#pragma once

// Decides whether two unordered accesses are a fault or a known idiom.

#include <set>
#include <tuple>
#include <vector>

#include "checkers/casebook.hpp"
#include "checkers/code_flow.hpp"
#include "checkers/thread_order.hpp"

namespace cugrade::emulator {

struct Conflict {
  Space space = Space::global;
  Address address = 0;
  Visit earlier;
  unsigned earlier_lane = 0;
  Visit later;
  unsigned later_lane = 0;
  /// One of them reads, and the other stores the value that was there already.
  bool is_silent = false;
  /// The later one has used an atomic or a flag since the earlier.
  bool has_acquired = false;
  /// The earlier is an asynchronous copy that nothing has waited for.
  bool is_in_flight = false;
  /// Both held one lock.
  bool is_under_a_lock = false;
};

class RaceJudge {
 public:
  RaceJudge(Casebook& casebook, CodeFlow& flow) : casebook_(casebook), flow_(flow) {}

  void launch_started(const Kernel& kernel);
  /// Reports the launch's races. Only now is it known which stores always gave one value.
  void launch_ended();

  void note_global_store(const MemoryAccess& access, Lanes lanes);
  /// After a fence. It is no news if it left its flag as it was.
  void note_signal(std::uint32_t block, bool is_news);
  void add(const Conflict& conflict);
  /// Whether the conflicts since the last call are idioms, whatever other blocks do.
  bool has_only_idioms();

 private:
  struct StoredValue {
    enum class State : std::uint8_t { none, one, several };
    State state = State::none;
    std::uint64_t bits = 0;
  };
  using Key = std::tuple<const Instruction*, const Instruction*, bool>;

  /// `knows_all_stores` says that the launch is over.
  bool is_idiom(const Conflict& conflict, bool knows_all_stores);
  fact::Race::Pattern pattern_of(const Conflict& conflict, bool is_update) const;
  void report(const Conflict& conflict);

  Casebook& casebook_;
  CodeFlow& flow_;
  /// By instruction.
  std::vector<StoredValue> stored_values_;
  std::vector<Conflict> conflicts_;
  std::set<Key> known_;
  Key recent_;
  std::set<std::uint32_t> blocks_with_stale_flags_;
  std::set<const SourceLine*> reported_lines_;
  std::set<const SourceLine*> noted_lines_;
};

}  // namespace cugrade::emulator
