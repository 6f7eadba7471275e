#pragma once

// Finds what each printed number measures. One phase at a time is made to take a second longer on the virtual
// clock; a number that grows with it contains it, whatever its clock, unit or arithmetic.

#include <map>
#include <string>
#include <vector>

#include "checks/printed_numbers.hpp"
#include "checks/traced_program.hpp"

namespace cugrade::checks {

/// A number of the clean run's output.
struct Reading {
  PrintedNumber number;
  /// How much it grew when each phase was delayed.
  std::map<Phase, double> growth;
  /// Smaller growth is rounding.
  double threshold = 0;

  bool covers(Phase phase) const;
  std::vector<Phase> phases() const;
  /// It has a unit of time, or grows with the clock as no rate or ratio does.
  bool is_a_time() const;
  /// Whether it differs in another run by more than rounding.
  bool moves_in(const std::map<std::string, double>& values) const;
};

class TimerProbe {
 public:
  explicit TimerProbe(const TracedProgram& program);

  const TracedProgram& program() const { return program_; }
  const std::vector<Reading>& readings() const { return readings_; }
  /// Leaves out those that only standard error has. It takes another run.
  const std::vector<Reading>& readings_of_standard_output();

  /// The readings that are times, and not rates, ratios or results.
  std::vector<Timer> timers() const;

  struct Site {
    const protocol::Event* event = nullptr;
    bool covered = false;
  };
  /// Each place where the phase happens, in the order of their last turns, and whether the reading contains
  /// it.
  std::vector<Site> sites(const Reading& reading, Phase phase);

  /// A time holds no more runs than the program made, even if it is a sum of some that overlap.
  double most_runs_of(Phase phase) const;

  /// The reading's growth per second that each occurrence of the phase gains (each byte, for a copy).
  double gain(const Reading& reading, Phase phase) const;
  /// The same from a far smaller delay, which a time kept in an `int` of nanoseconds survives.
  double gain_from_a_short_delay(const Reading& reading, Phase phase) const;
  bool moves_with_a_short_delay(const Reading& reading, Phase phase) const;
  /// The gain from a delay of `seconds`.
  double gain_from(const Reading& reading, Phase phase, double seconds) const;

  /// The numbers that a run printed, by their keys.
  using Values = std::map<std::string, double>;
  static Values values_in(const TracedRun& run);
  std::vector<Values> values_under(const std::vector<protocol::Delay>& delays) const;

 private:
  double delay_for(Phase phase) const;

  const TracedProgram& program_;
  std::vector<Reading> readings_;
  std::optional<std::vector<Reading>> of_standard_output_;
  std::map<Phase, std::vector<Values>> values_by_site_;
};

}  // namespace cugrade::checks
