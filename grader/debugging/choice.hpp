#pragma once

#include <deque>

#include "debugging/bench.hpp"
#include "debugging/walk.hpp"

namespace cugrade::debugging {

/// The test to show, and the programs that it was chosen from.
class Choice {
 public:
  Choice(const Assignment& assignment, const submission::Snapshot& snapshot, const checks::Settings& settings,
         const Wishes& wishes);

  const Bench& bench() const { return *bench_; }
  /// Empty if the bench's program does not build.
  const std::optional<Trial>& trial() const { return trial_; }
  /// How the other tests did, if any were tried.
  const std::string& note() const { return note_; }

 private:
  struct Entrant {
    Bench* bench = nullptr;
    Candidate candidate;
    std::optional<Trial> trial;
  };

  std::vector<Entrant> entrants_for(const Wishes& wishes);
  /// True once there is something wrong to show.
  bool try_those_for(Purpose purpose, std::vector<Entrant>& entrants);

  std::deque<Bench> benches_;
  const Bench* bench_ = nullptr;
  std::optional<Trial> trial_;
  std::string note_;
};

}  // namespace cugrade::debugging
