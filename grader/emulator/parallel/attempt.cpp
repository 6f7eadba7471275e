#include "emulator/parallel/attempt.hpp"

#include <algorithm>
#include <utility>

#include "emulator/execute/grid.hpp"

namespace cugrade::emulator {
namespace {

/// So much work passes between a thread's looks at whether the attempt is still on.
constexpr std::uint64_t cost_between_pauses = 1 << 14;
/// A long chunk may be looping on what it should never have read, so it shows its marks at doubling costs.
constexpr std::uint64_t cost_before_publishing = 1 << 19;
/// A wave's saved pages should stay in the host's caches.
constexpr std::int64_t journal_bytes_per_thread = 4 << 20;
constexpr std::int64_t spare_journal_bytes = 128 << 20;

}  // namespace

class alignas(128) Attempt::Worker final : Trial {
 public:
  Worker(Attempt& attempt, Desk& desk)
      : attempt_(attempt),
        journal_(desk.journal),
        run_(attempt.run_.beside(observers_, desk.shapes)),
        grid_(run_) {
    run_.trial = this;
    run_.journal = &journal_;
    journal_.start(attempt.transaction_);
    if (!attempt.is_heard_) return;
    for (const Observer* observer : attempt.run_.observers) {
      observers_.push_back(deputies_.emplace_back(observer->make_deputy()).get());
    }
  }

  const std::vector<Observer*>& deputies() const { return observers_; }

  ChunkResult run(std::uint64_t first, std::uint64_t end) {
    run_.next_pause = std::min(cost_between_pauses, attempt_.wave_.most_cost);
    next_publishing_ = cost_before_publishing;
    grid_.skip_to(first);
    for (std::uint64_t block = first; block < end; ++block) {
      if (!grid_.finishes_next_block()) throw NeedsOrder{};
      // A deputy sees no conflict between blocks, so the journal must.
      if ((block + 1 == end || !observers_.empty()) && !journal_.close_blocks()) throw NeedsOrder{};
    }
    count_bytes();
    attempt_.wave_cost_ += run_.cost();
    counted_bytes_ -= static_cast<std::int64_t>(journal_.atomics.bytes() + run_.outcome.printed.size());
    return {std::exchange(run_.outcome.warp_instructions, 0), std::exchange(run_.extra_cost, 0),
            std::exchange(run_.outcome.printed, {}), std::exchange(journal_.atomics, {})};
  }

  /// In the middle of a chunk. The worker is of no more use.
  void give_up() {
    attempt_.wave_cost_ += run_.cost();
    journal_.close_blocks();
    journal_.atomics = {};
  }

  void forget_bytes() { counted_bytes_ = 0; }

 private:
  void pause() override {
    const std::uint64_t cost = run_.cost();
    count_bytes();
    if (attempt_.has_failed_) throw Overtaken{};
    if (cost >= attempt_.wave_.most_cost || attempt_.bytes_ > attempt_.most_bytes_) throw NeedsOrder{};
    if (cost >= next_publishing_) {
      if (!journal_.publish()) throw NeedsOrder{};
      next_publishing_ = 2 * cost;
    }
    run_.next_pause = std::min(cost + cost_between_pauses, attempt_.wave_.most_cost);
  }

  void count_bytes() {
    const auto bytes = static_cast<std::int64_t>(journal_.bytes() + run_.outcome.printed.size());
    if (bytes != counted_bytes_) attempt_.bytes_ += bytes - std::exchange(counted_bytes_, bytes);
  }

  Attempt& attempt_;
  Journal& journal_;
  std::vector<std::unique_ptr<Observer>> deputies_;
  std::vector<Observer*> observers_;
  Run run_;
  Grid grid_;
  std::uint64_t next_publishing_ = 0;
  std::int64_t counted_bytes_ = 0;
};

Attempt::Attempt(Run& run, Workshop& workshop, std::set<std::uint64_t>& rewritten, bool is_heard)
    : run_(run), workshop_(workshop), transaction_(run.memory, run.launch, rewritten), is_heard_(is_heard) {}

Attempt::~Attempt() {
  for (const auto& desk : workshop_.desks) desk->journal.trim();
}

std::optional<std::uint64_t> Attempt::run(const Wave& wave) {
  while (workshop_.desks.size() < wave.threads)
    workshop_.desks.push_back(std::make_unique<Desk>(run_.shapes.level()));
  workers_.resize(std::max(workers_.size(), wave.threads));
  wave_ = wave;
  results_.clear();
  results_.resize(aligned_up(wave.end - wave.first, wave.blocks_per_chunk) / wave.blocks_per_chunk);
  enough_bytes_ = bytes_ + journal_bytes_per_thread * static_cast<std::int64_t>(wave.threads);
  const std::size_t shares = run_.observers.empty() ? 1 : 2;
  most_bytes_ = spare_journal_bytes + static_cast<std::int64_t>(shares * run_.memory.used());
  next_chunk_ = wave_cost_ = 0;
  failed_at_ = wave.end;
  workshop_.team.run(wave.threads, [this](std::size_t member) { take_chunks(member); });

  cost_ += wave_cost_;
  if (cost_ >= run_.launch.budget - run_.cost() || bytes_ > most_bytes_) fail_at(wave.first);
  if (has_failed_) return std::nullopt;
  results_.resize(std::min<std::size_t>(results_.size(), next_chunk_));
  for (ChunkResult& result : results_) apply(result);
  return std::min(wave.end, wave.first + results_.size() * wave.blocks_per_chunk);
}

void Attempt::take_chunks(std::size_t member) {
  std::unique_ptr<Worker>& worker = workers_[member];
  while (!has_failed_ && bytes_ <= enough_bytes_) {
    const std::size_t chunk = next_chunk_++;
    if (chunk >= results_.size()) return;
    const std::uint64_t first = wave_.first + chunk * wave_.blocks_per_chunk;
    try {
      if (!worker) worker = std::make_unique<Worker>(*this, *workshop_.desks[member]);
      results_[chunk] = worker->run(first, std::min(wave_.end, first + wave_.blocks_per_chunk));
      continue;
    } catch (const Overtaken&) {
    } catch (...) {
      // If it was no accident of the order, it will happen again in order.
      fail_at(first);
    }
    if (worker) worker->give_up();
  }
}

void Attempt::fail_at(std::uint64_t block) {
  for (std::uint64_t known = failed_at_; block < known && !failed_at_.compare_exchange_weak(known, block);) {
  }
  has_failed_ = true;
}

void Attempt::apply(ChunkResult& result) {
  result.atomics.replay();
  bytes_ -= static_cast<std::int64_t>(result.atomics.bytes());
  total_.instructions += result.instructions;
  total_.extra_cost += result.extra_cost;
  total_.printed += result.printed;
}

bool Attempt::needs_first_deputy(std::uint64_t block) const {
  return std::ranges::any_of(!workers_.empty() && workers_[0] ? workers_[0]->deputies() : run_.observers,
                             [=](const Observer* observer) { return observer->needs_first_deputy(block); });
}

void Attempt::keep() {
  for (std::size_t i = 0; i < run_.observers.size(); ++i) {
    std::vector<Observer*> deputies;
    for (const auto& worker : workers_) {
      if (worker) deputies.push_back(worker->deputies()[i]);
    }
    run_.observers[i]->take_over_from(deputies);
    for (const auto& desk : workshop_.desks) desk->journal.report_stores(*run_.observers[i]);
  }
  run_.outcome.warp_instructions += total_.instructions;
  run_.extra_cost += total_.extra_cost;
  run_.outcome.printed += total_.printed;
  run_.drop_old_prints();
  for (const auto& desk : workshop_.desks) desk->journal.forget_pages();
  for (const auto& worker : workers_) {
    if (worker) worker->forget_bytes();
  }
  total_ = {};
  bytes_ = cost_ = 0;
}

bool Attempt::undo() {
  for (const auto& desk : workshop_.desks) {
    desk->journal.undo();
    desk->journal.forget_pages();
  }
  workers_.clear();
  total_ = {};
  bytes_ = cost_ = 0;
  has_failed_ = false;
  return transaction_.start_marking_rewritten();
}

}  // namespace cugrade::emulator
