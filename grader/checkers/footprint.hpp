#pragma once

// The memory that one warp's access covers. An instruction's lanes nearly always keep the same distances from
// one another, so what follows from those distances is worked out once and remembered.

#include <array>
#include <bit>
#include <cstdint>
#include <memory>

#include "emulator/observer.hpp"

namespace cugrade::emulator {

constexpr unsigned sector_bytes = 32;

/// By lane, from the first lane's address. They do not change while anyone else holds them.
using Distances = std::array<Address, warp_size>;

/// Neighbouring lanes whose bytes follow one another.
struct Stretches {
  Lanes lanes = 0;
  /// The first lane of each.
  Lanes starts = 0;

  /// Calls `work(first lane, count)` for each. Of any other set of lanes, each lane is a stretch.
  template <class Work>
  void for_each(Lanes wanted, Work work) const {
    const Lanes firsts = wanted == lanes ? starts : wanted, followers = wanted & ~firsts;
    for (Lanes rest = firsts; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      work(lane, 1U + std::countr_one(followers >> lane >> 1));
    }
  }
};

class Footprint {
 public:
  /// Makes this the footprint of `access`.
  void measure(const MemoryAccess& access);

  Address lowest() const { return first_ + lowest_distance_; }
  /// From the lowest byte to the end of the highest; huge if the addresses wrap around.
  std::uint64_t extent() const { return extent_; }
  bool is_aligned() const { return ((first_ | distance_bits_) & (size_ - 1)) == 0; }

  /// With `first()`, a cheap record of the addresses.
  const std::shared_ptr<Distances>& distances() const { return distances_; }
  Address first() const { return first_; }

  Stretches stretches() const { return {lanes_, stretch_starts_}; }

  unsigned sectors();
  /// The fewest sectors that could hold as many different bytes.
  unsigned ideal_sectors();
  /// How many more passes over the 32 banks it needs than it would with no two words in one bank.
  unsigned bank_conflicts();

 private:
  static constexpr std::uint8_t unknown = 0xff;

  bool has_shape_of(const MemoryAccess& access) const;
  void take_shape_of(const MemoryAccess& access);
  unsigned distinct_pieces(unsigned piece_bytes) const;
  unsigned count_bank_conflicts() const;

  Address first_ = 0;
  std::uint64_t shape_ = 0;
  Lanes lanes_ = 0;
  Lanes stretch_starts_ = 0;
  std::uint32_t size_ = 0;
  Address lowest_distance_ = 0;
  std::uint64_t extent_ = 0;
  Address distance_bits_ = 0;
  std::uint8_t ideal_sectors_ = unknown;
  /// These depend on where in a word, or in a sector, the first lane is.
  std::array<std::uint8_t, 4> bank_conflicts_{};
  std::array<std::uint8_t, sector_bytes> sectors_{};
  std::shared_ptr<Distances> distances_;
};

}  // namespace cugrade::emulator
