#pragma once

#include <vector>

#include "checkers/kernel_study.hpp"
#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// The bytes of one warp's local variables that nothing has written.
class UnwrittenLocals {
 public:
  void enter(const Frame& frame, Lanes lanes) {
    const std::size_t start = frame.local_base + start_of_variables(*frame.function);
    const std::size_t end = frame.local_base + frame.function->end_of_variables;
    if (by_byte_.size() < std::max(start, end)) by_byte_.resize(std::max(start, end));
    for (std::size_t byte = frame.local_base; byte < start; ++byte) by_byte_[byte] &= ~lanes;
    for (std::size_t byte = start; byte < end; ++byte) by_byte_[byte] |= lanes;
  }

  void stored(const MemoryAccess& store, Lanes lanes) {
    while (lanes != 0) {
      const Address address = store.addresses[first_lane(lanes)];
      Lanes alike = 0;
      for (; lanes != 0 && store.addresses[first_lane(lanes)] == address; lanes &= lanes - 1)
        alike |= lane_bit(first_lane(lanes));
      for (Lanes& unwritten : std::span(by_byte_).subspan(address, store.size)) unwritten &= ~alike;
    }
  }

  /// Whether no byte of the range is written.
  bool lacks(unsigned lane, Address address, std::uint32_t size) const {
    for (const Lanes unwritten : std::span(by_byte_).subspan(address, size)) {
      if ((unwritten & lane_bit(lane)) == 0) return false;
    }
    return true;
  }

  /// The lanes of which some element starts with an unwritten byte.
  Lanes doubtful_in(const MemoryAccess& load, Lanes lanes) const {
    Lanes doubtful = 0;
    for (std::uint32_t offset = 0; offset < load.size; offset += load.size / load.elements) {
      for (const unsigned lane : each_lane(lanes))
        doubtful |= by_byte_[load.addresses[lane] + offset] & lane_bit(lane);
    }
    return doubtful;
  }

 private:
  std::vector<Lanes> by_byte_;
};

}  // namespace cugrade::emulator
