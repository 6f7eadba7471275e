#include "device/overlap.hpp"

#include <algorithm>

namespace cugrade::device {

Overlap::Piece& Overlap::Kind::add(const emulator::StreamPlace& place, Kind& other) {
  Piece& piece = pieces.emplace_back(Piece{place.number});
  for (std::size_t stream = 0; stream < last.size(); ++stream) {
    piece.overlaps |= other.last[stream] > place.after[stream];
    std::vector<Piece*>& earlier = other.alone[stream];
    for (; !earlier.empty() && earlier.back()->number > place.after[stream]; earlier.pop_back())
      earlier.back()->overlaps = true;
  }
  last[place.stream] = place.number;
  if (!piece.overlaps) alone[place.stream].push_back(&piece);
  return piece;
}

std::uint64_t Overlap::Kind::overlapping() const {
  std::uint64_t total = 0;
  for (const Piece& piece : pieces) total += piece.overlaps ? piece.size : 0;
  return total;
}

std::uint64_t Overlap::Kind::largest() const {
  return pieces.empty() ? 0 : std::ranges::max(pieces, {}, &Piece::size).size;
}

void Overlap::add_copy(const emulator::StreamPlace& place, std::uint64_t bytes) {
  copies_.add(place, kernels_).size = bytes;
}

std::uint64_t& Overlap::add_kernel(const emulator::StreamPlace& place) {
  return kernels_.add(place, copies_).size;
}

bool Overlap::is_real() const {
  return is_a_real_part(copies_.overlapping(), copies_.largest()) &&
         is_a_real_part(kernels_.overlapping(), kernels_.largest());
}

}  // namespace cugrade::device
