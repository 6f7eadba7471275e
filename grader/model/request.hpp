#pragma once

// The shape of one warp's request to memory.

#include <array>
#include <cstdint>
#include <span>

#include "emulator/observer.hpp"

namespace cugrade::model {

struct Request {
  emulator::Lanes lanes = 0;
  /// For each lane.
  std::uint32_t bytes = 0;
  const emulator::Address* addresses = nullptr;
};

struct Turns {
  unsigned taken = 0;
  unsigned least = 0;
};

/// At the 32 banks of shared memory, which L1 has too. Lanes that read one word share a turn, unless
/// `each_lane_counts`.
Turns turns_of(const Request& request, bool each_lane_counts = false);

/// The cache lines that a request reaches, in ascending order.
class Lines {
 public:
  struct Line {
    /// Its address over 128.
    std::uint64_t number = 0;
    /// A bit for each of its four sectors that is reached, and for each that is reached in all its bytes.
    unsigned sectors = 0;
    unsigned whole_sectors = 0;
    /// The most lanes that have one address.
    unsigned most_on_one_address = 0;
  };

  explicit Lines(const Request& request);

  std::span<const Line> all() const { return {lines_.data(), count_}; }
  unsigned sectors() const { return sectors_; }
  unsigned different_addresses() const { return addresses_; }

 private:
  std::array<Line, emulator::warp_size> lines_;
  std::size_t count_ = 0;
  unsigned sectors_ = 0;
  unsigned addresses_ = 0;
};

}  // namespace cugrade::model
