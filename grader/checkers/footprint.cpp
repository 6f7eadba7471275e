#include "checkers/footprint.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {
namespace {

constexpr unsigned banks = 32;
constexpr unsigned bank_bytes = 4;

/// The different values of `address / piece_bytes` among some lanes.
struct Pieces {
  std::array<Address, warp_size> numbers;
  unsigned count = 0;

  Pieces(Address first, const Distances& distances, Lanes lanes, unsigned piece_bytes) {
    const int shift = std::countr_zero(piece_bytes);
    std::bitset<1024> may_be_known;
    for (const unsigned lane : each_lane(lanes)) {
      const Address number = (first + distances[lane]) >> shift;
      const std::size_t hash = number * 0x9e37'79b9'7f4a'7c15 >> 54;
      if (may_be_known[hash] && holds(number)) continue;
      may_be_known[hash] = true;
      numbers[count++] = number;
    }
  }

  bool holds(Address number) const {
    unsigned place = count;
    while (place > 0 && numbers[place - 1] != number) --place;
    return place > 0;
  }
};

}  // namespace

void Footprint::measure(const MemoryAccess& access) {
  first_ = access.addresses[first_lane(access.actor.lanes)];
  if (std::exchange(shape_, access.shape) == access.shape && access.shape != 0) [[likely]]
    return;
  if (!has_shape_of(access)) take_shape_of(access);
}

bool Footprint::has_shape_of(const MemoryAccess& access) const {
  if (access.actor.lanes != lanes_ || access.size != size_) return false;
  const Address first = first_;
  const Distances& distances = *distances_;
  Address difference = 0;
  for (std::size_t lane = 0; lane < warp_size; ++lane)
    difference |=
        (access.addresses[lane] - first - distances[lane]) & -Address{has_lane<Address>(lanes_, lane)};
  return difference == 0;
}

void Footprint::take_shape_of(const MemoryAccess& access) {
  lanes_ = access.actor.lanes;
  size_ = access.size;
  if (distances_.use_count() != 1) distances_ = std::make_shared<Distances>();
  Distances& distances = *distances_;
  const Address first = first_, size = size_, *const addresses = access.addresses;
  const Lanes lanes = lanes_;
  std::int64_t lowest = 0, highest = 0;
  Address bits = 0;
#pragma GCC ivdep
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    const Address distance = (addresses[lane] - first) & -Address{has_lane<Address>(lanes, lane)};
    bits |= distances[lane] = distance;
    lowest = std::min<std::int64_t>(lowest, distance);
    highest = std::max<std::int64_t>(highest, distance);
  }
  distance_bits_ = bits;
  const Lanes followed = lanes_where(
      [&](std::size_t lane) { return addresses[lane + 1] == addresses[lane] + size; }, warp_size - 1);
  stretch_starts_ = lanes & ~((followed & lanes) << 1);
  lowest_distance_ = lowest;
  extent_ = std::min<std::uint64_t>(highest - lowest_distance_, INT64_MAX) + size_;
  ideal_sectors_ = unknown;
  bank_conflicts_.fill(unknown);
  sectors_.fill(unknown);
}

[[gnu::noinline]] unsigned Footprint::distinct_pieces(unsigned piece_bytes) const {
  return Pieces(first_, *distances_, lanes_, piece_bytes).count;
}

unsigned Footprint::sectors() {
  std::uint8_t& known = sectors_[first_ % sector_bytes];
  if (known == unknown) known = distinct_pieces(sector_bytes);
  return known;
}

unsigned Footprint::ideal_sectors() {
  if (ideal_sectors_ == unknown)
    ideal_sectors_ = (distinct_pieces(size_) * size_ + sector_bytes - 1) / sector_bytes;
  return ideal_sectors_;
}

unsigned Footprint::bank_conflicts() {
  std::uint8_t& known = bank_conflicts_[first_ % bank_bytes];
  if (known == unknown) known = count_bank_conflicts();
  return known;
}

// A pass carries 128 bytes, so a card serves 8-byte accesses a half-warp at a time, and 16-byte ones a
// quarter.
[[gnu::noinline]] unsigned Footprint::count_bank_conflicts() const {
  const unsigned piece_bytes = std::max(size_, bank_bytes);
  const unsigned lanes_per_pass = banks * bank_bytes / piece_bytes;
  unsigned conflicts = 0;
  for (unsigned start = 0; start < warp_size; start += lanes_per_pass) {
    const Pieces pieces(first_, *distances_, lanes_ & (all_lanes >> (warp_size - lanes_per_pass) << start),
                        piece_bytes);
    std::array<std::uint8_t, banks> load{};
    unsigned passes = 1;
    for (unsigned i = 0; i < pieces.count; ++i) {
      passes = std::max<unsigned>(passes, ++load[pieces.numbers[i] & (lanes_per_pass - 1)]);
    }
    conflicts += passes - 1;
  }
  return conflicts;
}

}  // namespace cugrade::emulator
