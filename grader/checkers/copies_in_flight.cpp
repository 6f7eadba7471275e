#include "checkers/copies_in_flight.hpp"

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

constexpr unsigned copied_word_bytes = 4;

/// Calls `work(lane, index)` for each word that an access touches.
template <class Work>
void for_each_word_of(const MemoryAccess& access, Lanes lanes, Work work) {
  for (const unsigned lane : each_lane(lanes)) {
    for (unsigned offset = 0; offset < access.size; offset += copied_word_bytes)
      work(lane, (access.addresses[lane] + offset) / copied_word_bytes);
  }
}

}  // namespace

void CopiesInFlight::clear() {
  if (count_ != 0) words_.clear();
  count_ = 0;
}

void CopiesInFlight::add(const MemoryAccess& copy, const Visit& visit, Lanes lanes, Lanes silent) {
  for_each_word_of(copy, lanes, [&](unsigned lane, std::size_t index) {
    if (index >= words_.size()) words_.resize(index + 1);
    if (words_[index].copy.code == nullptr) ++count_;
    words_[index] = {visit, static_cast<std::uint8_t>(lane), (silent & lane_bit(lane)) != 0};
  });
}

void CopiesInFlight::remove(const MemoryAccess& copy, Lanes lanes) {
  for_each_word_of(copy, lanes, [&](unsigned, std::size_t index) {
    if (std::exchange(words_[index].copy.code, nullptr) != nullptr) --count_;
  });
}

void CopiesInFlight::check(const MemoryAccess& access, const Visit& visit, Lanes lanes,
                           RaceJudge& judge) const {
  for_each_word_of(access, lanes, [&](unsigned lane, std::size_t index) {
    if (index >= words_.size() || words_[index].copy.code == nullptr) return;
    const Word& word = words_[index];
    judge.add({.space = Space::shared,
               .address = std::max<Address>(index * copied_word_bytes, access.addresses[lane]),
               .earlier = word.copy,
               .earlier_lane = word.lane,
               .later = visit,
               .later_lane = lane,
               .is_silent = word.is_silent && access.kind == AccessKind::load,
               .is_in_flight = true});
  });
}

}  // namespace cugrade::emulator
