#pragma once

// The rubric keys of the two checks that experiment on a traced run.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rubric/fields.hpp"
#include "score/call_class.hpp"
#include "score/phase.hpp"

namespace cugrade {

/// How to start the student's `main`, at a size that the emulator finishes at once.
struct SmallRun {
  std::vector<std::string> arguments;
  std::string input;
  FileSet files;
  /// The course's file that each of `files` is read from as the assignment loads; "" stands for the input.
  std::map<std::string, std::string> sources;
};

struct ErrorHandlingSpec {
  SmallRun run;
  /// Each class that the program uses has an equal share of the points.
  std::vector<CallClass> classes = {CallClass::allocation, CallClass::copy,   CallClass::launch,
                                    CallClass::wait,       CallClass::free,   CallClass::query,
                                    CallClass::event,      CallClass::library};
  /// The failure must be noticed before the program's next CUDA call.
  bool at_once = false;
  /// A message is not enough: the program must end early or with a failing status.
  bool must_stop = false;
  /// Stopping is not enough: the program must print something, and end with a failing status.
  bool must_report = false;
};

struct TimerRule {
  static constexpr int any_position = 0;

  /// Its name in scores and messages.
  std::string label;
  std::vector<Phase> covers;
  std::vector<Phase> excludes;
  /// For `h2d` and `d2h`: the bytes that one timed run must copy.
  std::map<Phase, std::size_t> bytes;
  /// One run is one launch or one call of the CPU function, so a total over repeats is wrong.
  bool single = false;
  /// The coarsest step that the printed time may have; 0 for any.
  double resolution_ms = 0;
  /// Any of these may be the words before the number on the printed line.
  std::vector<std::string> labels;
  /// Among the printed times that have such a label: from 1, or back from -1.
  std::optional<int> position;
};

struct FairTimingSpec {
  SmallRun run;
  std::vector<TimerRule> timers;
};

SmallRun read_small_run(Fields& fields);
ErrorHandlingSpec read_error_handling_spec(Fields& fields);
FairTimingSpec read_fair_timing_spec(Fields& fields);

}  // namespace cugrade
