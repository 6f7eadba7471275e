#include "device/host_writes.hpp"

#include <algorithm>

namespace cugrade::device {
namespace {

using Word = std::uint32_t;

/// Each byte is from 0x80 to 0xcf: no letter, flag, small number or -1. As a float it is large and negative.
Word unlikely_word(std::uint64_t seed) {
  Word word = 0;
  emulator::fill_with_garbage(reinterpret_cast<std::byte*>(&word), sizeof word, seed);
  return (word & 0x073f'3f3fU) | 0xc880'8080U;
}

std::vector<HostWrites::Run> filled_runs_of(const emulator::Allocation& allocation) {
  constexpr std::size_t at_each_end = (1 << 20) / sizeof(Word);
  const std::size_t words = allocation.size / sizeof(Word);
  if (words <= 2 * at_each_end) return {{0, words}};
  return {{0, at_each_end}, {words - at_each_end, words}};
}

Word* words_of(emulator::Memory& memory, const emulator::Allocation& allocation) {
  return reinterpret_cast<Word*>(memory.window(allocation.address).bytes);
}

}  // namespace

void fill_with_unlikely_word(emulator::Memory& memory, const emulator::Allocation& allocation,
                             std::uint64_t seed) {
  Word* const words = words_of(memory, allocation);
  for (const auto& [first, end] : filled_runs_of(allocation))
    std::fill(words + first, words + end, unlikely_word(seed));
}

void HostWrites::follow(const emulator::Allocation& allocation) {
  const Followed& followed = followed_[allocation.address] = {filled_runs_of(allocation)};
  for (const auto& [first, end] : followed.untouched)
    observed_.checkers.written_bytes(allocation)
        .mark(first * sizeof(Word), (end - first) * sizeof(Word), false);
}

void HostWrites::catch_up() {
  for (auto at = followed_.begin(); at != followed_.end();) {
    const emulator::Allocation* allocation = observed_.live_allocation(at->first);
    if (allocation != nullptr) look_at(*allocation, at->second);
    at = allocation == nullptr || at->second.untouched.empty() ? followed_.erase(at) : std::next(at);
  }
}

void HostWrites::look_at(const emulator::Allocation& allocation, Followed& followed) {
  // Past this, a loop of launches would spend its time here. All then counts as written.
  constexpr std::uint64_t most_words = 64 << 20, cost_of_a_run = 64;
  const Word* const words = words_of(observed_.memory, allocation);
  const Word unlikely = unlikely_word(observed_.experiment.seed);
  std::vector<Run> same;
  for (const auto& [first, end] : followed.untouched) {
    words_looked_at_ += end - first + cost_of_a_run;
    if (words_looked_at_ > most_words) break;
    for (std::size_t at = first; at < end; ++at) {
      const Word difference = words[at] ^ unlikely;
      if (difference != 0) {
        ++followed.changed_words;
        followed.has_narrow_writes |= difference >> 16 == 0 || difference << 16 == 0;
      } else if (!same.empty() && same.back().end == at) {
        ++same.back().end;
      } else {
        same.push_back({at, at + 1});
      }
    }
  }
  // Among many words, or among single bytes, the program may write the unlikely value by chance.
  const std::size_t shortest = followed.has_narrow_writes ? 16 : followed.changed_words > 4096 ? 2 : 1;
  std::erase_if(same, [&](const Run& run) {
    const bool is_the_last = run.end == allocation.size / sizeof(Word) && followed.changed_words > 4096;
    return run.end - run.first < shortest && !is_the_last;
  });

  emulator::WrittenBytes& written = observed_.checkers.written_bytes(allocation);
  auto next = same.begin();
  for (auto [first, end] : followed.untouched) {
    for (; next != same.end() && next->end <= end; first = next++->end)
      written.mark(first * sizeof(Word), (next->first - first) * sizeof(Word), true);
    written.mark(first * sizeof(Word), (end - first) * sizeof(Word), true);
  }
  followed.untouched = std::move(same);
}

}  // namespace cugrade::device
