#pragma once

// Whether copies over the bus and kernels could run side by side on a card. That depends only on the order
// that streams, events and waits give them, so it is the same on every host.

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "checkers/stream_place.hpp"

namespace cugrade::device {

/// A part counts if it is a quarter of the largest piece, so a token copy or an empty kernel does not.
constexpr bool is_a_real_part(std::uint64_t part, std::uint64_t largest_piece) {
  return part > 0 && part >= largest_piece / 4;
}

class Overlap {
 public:
  void add_copy(const emulator::StreamPlace& place, std::uint64_t bytes);
  /// Returns its count of instructions, to be added to when it has run.
  std::uint64_t& add_kernel(const emulator::StreamPlace& place);

  bool has_any() const { return copies_.overlapping() > 0; }
  bool is_real() const;

 private:
  struct Piece {
    std::uint64_t number = 0;
    std::uint64_t size = 0;
    bool overlaps = false;
  };

  struct Kind {
    std::deque<Piece> pieces;
    /// By stream: the pieces that overlap nothing yet, and the number of the last of all.
    std::array<std::vector<Piece*>, emulator::StreamProgress().size()> alone;
    emulator::StreamProgress last{};

    Piece& add(const emulator::StreamPlace& place, Kind& other);
    std::uint64_t overlapping() const;
    std::uint64_t largest() const;
  };

  Kind copies_;
  Kind kernels_;
};

}  // namespace cugrade::device
