#include "emulator/execute/access_shapes.hpp"

#include <algorithm>
#include <limits>

#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {
namespace {

template <class Offset>
struct MeasureShape {
  using Distance = std::make_signed_t<Offset>;

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    AccessShape& shape = warp.run->shapes.of(instruction);
    const Offset* row = warp.row<const Offset>(instruction.slots[instruction.result_count]);
    const Offset first = row[first_lane(lanes)], size = instruction.access.size();
    auto* distances = reinterpret_cast<Offset*>(shape.distances.data());
    Distance lowest = 0, highest = 0;
    Offset bits = 0;
#pragma GCC ivdep
    for (Offset lane = 0; lane < warp_size; ++lane) {
      const Offset distance = (row[lane] - first) & -Offset{has_lane<Offset>(lanes, lane)};
      bits |= distances[lane] = distance;
      lowest = std::min<Distance>(lowest, distance);
      highest = std::max<Distance>(highest, distance);
    }
    shape.key = AccessShape::key_of(lanes, size, sizeof(Offset));
    shape.checker = &warp;
    shape.number = warp.run->shapes.next_number();
    shape.lowest = lowest;
    const u64 spread = static_cast<u64>(s64{highest}) - static_cast<u64>(s64{lowest});
    shape.extent = std::min<u64>(spread, std::numeric_limits<s64>::max()) + size;
    shape.distance_bits = bits;
    shape.layout = layout_of(distances, lanes, size);
  }

  static bool is_contiguous(const Offset* distances, Lanes lanes, u32 size) {
    const Offset start = first_lane(lanes) * size;
    Offset gaps = 0;
    for (u32 lane = 0; lane < warp_size; ++lane)
      gaps |= ((start + distances[lane]) ^ Offset{lane * size}) & -Offset{has_lane<Offset>(lanes, lane)};
    return gaps == 0;
  }

  static Layout layout_of(const Offset* distances, Lanes lanes, Offset size) {
    constexpr Offset half = half_warp;
    // Scattered lanes are measured at every access, so they should be told quickly.
    if (lanes == all_lanes && distances[1] != 0 && distances[1] != size) return Layout::scattered;
    Offset spread = 0, gaps = 0;
    for (Offset lane = 0; lane < warp_size; ++lane) {
      const Offset step = distances[lane] - (distances[half] & -Offset{lane >= half});
      spread |= step & -Offset{has_lane<Offset>(lanes, lane)};
      gaps |= step ^ Offset { static_cast<u32>(lane % half) * static_cast<u32>(size) };
    }
    if (spread == 0) return Layout::uniform_halves;
    if (lanes != all_lanes)
      return is_contiguous(distances, lanes, size) ? Layout::contiguous_part : Layout::scattered;
    if (gaps == 0) return Layout::contiguous_halves;
    for (Offset lane = 1; lane < warp_size; ++lane) {
      if (lane % 4 != 0 && distances[lane] != distances[lane - 1] + size) return Layout::scattered;
    }
    return Layout::contiguous_quads;
  }
};

}  // namespace

AccessShapes::AccessShapes(VectorLevel level)
    : measure_narrow_(ForEachLevel<MeasureShape<u32>>::handlers[static_cast<std::size_t>(level)]),
      measure_wide_(ForEachLevel<MeasureShape<u64>>::handlers[static_cast<std::size_t>(level)]),
      level_(level) {}

}  // namespace cugrade::emulator
