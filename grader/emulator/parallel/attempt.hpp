#pragma once

// Blocks that run on several threads, on trial: afterwards all that they did is either kept or undone.
//
// They go in waves. A wave is cut into chunks of consecutive blocks, which the threads take in order. When it
// is over, the chunks' deferred atomics, prints and costs are applied in that order. Anything else that
// depends on the order, such as a fault, a look at the clock or a block that waits, fails the attempt.

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "emulator/execute/warp.hpp"
#include "emulator/parallel/journal.hpp"
#include "emulator/parallel/team.hpp"

namespace cugrade::emulator {

/// What a thread keeps from launch to launch.
struct alignas(128) Desk {
  explicit Desk(VectorLevel level) : shapes(level) {}

  AccessShapes shapes;
  Journal journal;
};

struct Workshop {
  Team team;
  std::vector<std::unique_ptr<Desk>> desks;
};

struct Wave {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t blocks_per_chunk = 1;
  std::size_t threads = 1;
  /// A chunk that costs this much fails the attempt.
  std::uint64_t most_cost = 0;
};

class Attempt {
 public:
  /// Unless `is_heard`, no observer hears of it, and it can only be undone.
  Attempt(Run& run, Workshop& workshop, std::set<std::uint64_t>& rewritten, bool is_heard);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  /// Returns the block after the last that ran, which may be short of the wave's end. Empty if it failed.
  std::optional<std::uint64_t> run(const Wave& wave);
  /// Of the waves since the last `keep` or `undo`, a failed one too.
  std::uint64_t cost() const { return cost_; }
  /// The first block of the earliest chunk that met the failure.
  std::uint64_t failed_at() const { return failed_at_; }

  /// See Observer::needs_first_deputy. A wave of one thread goes to that deputy.
  bool needs_first_deputy(std::uint64_t block) const;

  /// Observers can take over from their deputies only once, and only for a whole launch.
  void keep();
  /// True if another try may go better, since it will mark more buffers.
  bool undo();

 private:
  class Worker;
  /// Stops a chunk because another has failed.
  struct Overtaken {};

  struct ChunkResult {
    std::uint64_t instructions = 0;
    std::uint64_t extra_cost = 0;
    std::string printed;
    DeferredAtomics atomics;
  };

  void take_chunks(std::size_t member);
  void fail_at(std::uint64_t block);
  void apply(ChunkResult& result);

  Run& run_;
  Workshop& workshop_;
  Transaction transaction_;
  const bool is_heard_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::uint64_t cost_ = 0;
  /// Of the waves that have passed.
  ChunkResult total_;

  Wave wave_;
  std::vector<ChunkResult> results_;
  /// Past the first, a wave takes no more chunks. Past the second, it fails.
  std::int64_t enough_bytes_ = 0;
  std::int64_t most_bytes_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::atomic<std::uint64_t> failed_at_ = 0;
  alignas(128) std::atomic<std::size_t> next_chunk_ = 0;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<std::uint64_t> wave_cost_ = 0;
};

}  // namespace cugrade::emulator
