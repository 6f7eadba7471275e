#include "model/request.hpp"

#include <algorithm>

#include "checkers/footprint.hpp"
#include "emulator/execute/warp.hpp"
#include "model/hopper.hpp"

namespace cugrade::model {
namespace {

using namespace emulator;

/// Wide accesses take half the passes if each lane has the address of the next, or of the next but one.
bool goes_in_pairs(const Request& request) {
  const auto is_paired_at = [&](unsigned distance) {
    for (const unsigned lane : each_lane(request.lanes)) {
      const unsigned other = lane ^ distance;
      if ((request.lanes & lane_bit(other)) != 0 && request.addresses[other] != request.addresses[lane])
        return false;
    }
    return true;
  };
  return is_paired_at(1) || is_paired_at(2);
}

unsigned turns_in_a_pass(const Request& request, Lanes lanes, bool each_lane_counts) {
  const int shift = std::countr_zero(std::max(request.bytes, 4U));
  const unsigned banks = hopper::line_bytes >> shift;
  std::array<std::uint8_t, warp_size> depths{};
  std::array<std::array<Address, warp_size>, warp_size> queues;
  unsigned turns = 0;
  for (const unsigned lane : each_lane(lanes)) {
    const Address word = request.addresses[lane] >> shift;
    std::uint8_t& depth = depths[word & (banks - 1)];
    auto& queue = queues[word & (banks - 1)];
    if (each_lane_counts || std::find(queue.begin(), queue.begin() + depth, word) == queue.begin() + depth)
      queue[depth++] = word;
    turns = std::max<unsigned>(turns, depth);
  }
  return turns;
}

}  // namespace

Turns turns_of(const Request& request, bool each_lane_counts) {
  unsigned lanes_per_pass = hopper::line_bytes / std::max(request.bytes, 4U);
  if (lanes_per_pass < warp_size && goes_in_pairs(request)) lanes_per_pass *= 2;
  Turns turns;
  for (unsigned first = 0; first < warp_size; first += lanes_per_pass) {
    const Lanes lanes = request.lanes & (all_lanes >> (warp_size - lanes_per_pass) << first);
    turns.taken += turns_in_a_pass(request, lanes, each_lane_counts);
    turns.least += lanes != 0 ? 1 : 0;
  }
  return turns;
}

Lines::Lines(const Request& request) {
  std::array<Address, warp_size> sorted;
  unsigned lanes = 0;
  for (const unsigned lane : each_lane(request.lanes)) sorted[lanes++] = request.addresses[lane];
  if (!std::is_sorted(sorted.begin(), sorted.begin() + lanes))
    std::sort(sorted.begin(), sorted.begin() + lanes);
  unsigned bytes_in_sector = 0, on_this_address = 0;
  for (unsigned i = 0; i < lanes; ++i) {
    const std::uint64_t number = sorted[i] / hopper::line_bytes;
    if (count_ == 0 || lines_[count_ - 1].number != number) lines_[count_++] = {number};
    Line& line = lines_[count_ - 1];
    on_this_address = i > 0 && sorted[i] == sorted[i - 1] ? on_this_address + 1 : 1;
    line.most_on_one_address = std::max(line.most_on_one_address, on_this_address);
    if (on_this_address > 1) continue;
    ++addresses_;
    const unsigned sector = 1 << sorted[i] % hopper::line_bytes / sector_bytes;
    if ((line.sectors & sector) == 0) ++sectors_, bytes_in_sector = 0;
    line.sectors |= sector;
    bytes_in_sector += request.bytes;
    if (bytes_in_sector >= sector_bytes) line.whole_sectors |= sector;
  }
}

}  // namespace cugrade::model
