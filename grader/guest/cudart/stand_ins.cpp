#include "guest/cudart/stand_ins.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>

#include "guest/cudart/call.hpp"

namespace cugrade::guest {
namespace {

struct StandIn {
  const char* start;
  std::size_t size;
  const char* name;
  std::string first_bytes;
};

std::mutex stand_ins_mutex;
std::vector<StandIn> unchanged_stand_ins;

/// The places in the submission's code that name the stand-in, like return addresses, with stores first. It
/// knows only x86-64's operands relative to the instruction pointer, and only gives a finding its line.
protocol::HostStack places_that_name(const StandIn& stand_in) {
  constexpr std::uint8_t load_address = 0x8d, load = 0x8b, vector_load = 0x10;
  const std::span<const std::uint8_t> code = submission().code;
  protocol::HostStack stores, addresses;
  for (std::size_t at = 1; at + 5 <= code.size(); ++at) {
    const std::uint8_t opcode = code[at - 1];
    if ((code[at] & 0xc7) != 0x05 || opcode == load || opcode == vector_load) continue;
    std::int32_t distance = 0;
    std::memcpy(&distance, &code[at + 1], sizeof distance);
    const int immediate = opcode == 0xc7 || opcode == 0x81 ? 4 : opcode == 0xc6 || opcode == 0x83 ? 1 : 0;
    const protocol::Address end = address_of(&code[at]) + 5 + immediate;
    if (end + distance - address_of(stand_in.start) < stand_in.size)
      (opcode == load_address ? addresses : stores).push_back(end - submission().base);
  }
  stores.insert(stores.end(), addresses.begin(), addresses.end());
  return stores;
}

}  // namespace

void add_stand_in(const char* start, std::size_t size, const char* name) {
  constexpr std::size_t most_compared = 4096;
  const std::lock_guard lock(stand_ins_mutex);
  unchanged_stand_ins.push_back({start, size, name, {start, std::min(size, most_compared)}});
}

void report_changed_stand_ins(const protocol::HostStack& launch_stack) {
  constexpr std::uint64_t first_launches = 64;
  static thread_local std::uint64_t launches = 0;
  ++launches;
  if (launches > first_launches && !std::has_single_bit(launches)) return;
  const std::lock_guard lock(stand_ins_mutex);
  std::erase_if(unchanged_stand_ins, [&](const StandIn& stand_in) {
    if (std::string_view(stand_in.start, stand_in.first_bytes.size()) == stand_in.first_bytes) return false;
    protocol::HostStack places = places_that_name(stand_in);
    places.insert(places.end(), launch_stack.begin(), launch_stack.end());
    places.resize(std::min(places.size(), protocol::deepest_stack));
    report_deed({.kind = protocol::HostDeed::Kind::assignment, .stack = places, .variable = stand_in.name});
    return true;
  });
}

}  // namespace cugrade::guest
