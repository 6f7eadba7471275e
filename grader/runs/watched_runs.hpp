#pragma once

// Runs a `main` that makes its own input, with a test's arrays in its place.
//
// A first run, the survey, shows what the program uploads. A second has the test's inputs written over those
// uploads. Its own check of the results may then fail, so how it ends and what it leaks are taken from the
// survey. Nothing tells two arrays of one size apart, so a test that fails is played again with the next
// arrangement, and passes if any is right.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runs/array_places.hpp"
#include "runs/record.hpp"

namespace cugrade::runs {

struct WatchedRun {
  /// Its `arrays` are filled in, unless the test ends here.
  Execution execution;
  std::optional<EndTest> end;
  /// What each copy held.
  std::vector<std::string> uploads;
  std::vector<std::string> downloads;
};

/// For the second run: a self-check that fails may print a line for each element.
Options with_room_to_flood(Options options);

class WatchedRuns {
 public:
  /// Runs `main` in a fresh worker, with these files attached to the request.
  using RunOnce = std::function<Execution(std::initializer_list<int> files, bool replaces)>;

  /// An input with no arrays gets one plain run.
  WatchedRun run(const ProgramInput& input, const RunOnce& run_once, bool may_copy_unseen = false);

  /// After a failure: moves on to the next arrangement. False if there is none.
  bool rearrange();
  /// Once there is none: how the test ends, given its first failure.
  EndTest verdict(EndTest first) const;

 private:
  struct Logged {
    Logged(const RunOnce& run_once, const std::string& replacements, bool replaces);

    TransferLog log;
    Execution execution;
    Transfers transfers;
  };
  /// One of the arrangements of a test's uploads or downloads. Runs that have as many make the same choice.
  struct Choice {
    bool is_of_uploads = false;
    std::size_t count = 0;
    std::size_t taken = 0;
  };
  class Attempt;

  std::size_t choose(bool is_of_uploads, std::size_t count);

  std::map<std::string, std::unique_ptr<Logged>> surveys_;
  std::vector<Choice> choices_;
  std::size_t attempts_ = 1;
  bool may_copy_unseen_ = false;
  /// Set when arrays are sought within larger copies. Failures then say nothing new.
  std::optional<EndTest> unless_a_guess_passes_;
  /// In every attempt so far, and in this one. A kernel may make the inputs; but a wrong arrangement takes
  /// a result for one.
  bool always_changed_an_input_ = true;
  bool changed_an_input_ = false;
};

}  // namespace cugrade::runs
