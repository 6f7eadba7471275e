#pragma once

// Turns a function of one lane's values into a handler for a warp.
//
// `vectorised` compiles the loop once for each VectorLevel and computes all 32 lanes, whatever garbage the
// idle ones hold; `lane_by_lane` compiles it once and visits only the active lanes. The function's signature
// gives the widths of its operands, against which the decoder checks the registers: `bool` is a predicate.

#include <type_traits>
#include <utility>

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

struct Operation {
  Handlers handlers{};
  Width result = Width::narrow;
  std::array<Width, 4> sources{};
  std::uint8_t source_count = 0;
};

template <class Value>
constexpr Width width_of = std::is_same_v<Value, bool> ? Width::predicate
                           : sizeof(Value) == 8        ? Width::wide
                                                       : Width::narrow;

/// What a row holds for a value. Rows are read as several types, so the emulator is built without strict
/// aliasing.
template <class Value>
using Stored = std::conditional_t<(sizeof(Value) < 4), u32, Value>;

/// Writes `value_of(lane)` to the given lanes of a row. A lane may read its own old value, and no other's.
template <class Value, class ValueOf>
inline void write_row(Value* row, Lanes lanes, ValueOf value_of) {
  if (lanes == all_lanes) {
#pragma GCC ivdep
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < warp_size; ++lane) row[lane] = value_of(lane);
    return;
  }
  if (is_lone(lanes)) {
    row[first_lane(lanes)] = value_of(first_lane(lanes));
    return;
  }
  auto* bits = reinterpret_cast<Bits<Value>*>(row);
#pragma GCC ivdep
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto value = std::bit_cast<Bits<Value>>(static_cast<Value>(value_of(lane)));
    const auto chosen = -Bits<Value>{has_lane<Value>(lanes, lane)};
    bits[lane] = (value & chosen) | (bits[lane] & ~chosen);
  }
}

template <class Body>
struct ForEachLevel {
  [[gnu::flatten]] static void baseline(Warp& warp, const Instruction& instruction, Lanes lanes) {
    Body::run(warp, instruction, lanes);
  }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] static void avx2(Warp& warp,
                                                                      const Instruction& instruction,
                                                                      Lanes lanes) {
    Body::run(warp, instruction, lanes);
  }
  [[gnu::flatten, gnu::target("avx512f,avx512dq,avx512bw,avx512vl,fma,bmi,bmi2")]] static void avx512(
      Warp& warp, const Instruction& instruction, Lanes lanes) {
    Body::run(warp, instruction, lanes);
  }
  static constexpr Handlers handlers{baseline, avx2, avx512};
#else
  static constexpr Handlers handlers{baseline, baseline, baseline};
#endif
};

constexpr Handlers at_every_level(Handler handler) { return {handler, handler, handler}; }

template <class Value>
struct SourceRow {
  const Stored<Value>* row;

  SourceRow(const Warp& warp, Slot slot) : row(warp.row<const Stored<Value>>(slot)) {}
  Value operator[](std::size_t lane) const { return static_cast<Value>(row[lane]); }
};

template <>
struct SourceRow<bool> {
  Lanes lanes;

  SourceRow(const Warp& warp, Slot slot) : lanes(warp.predicate(slot)) {}
  bool operator[](std::size_t lane) const { return has_lane<u32>(lanes, lane); }
};

template <class Compute, bool is_vectorised, class Signature = decltype(&Compute::operator())>
struct Lanewise;

template <class Compute, bool is_vectorised, class Result, class... Sources>
struct Lanewise<Compute, is_vectorised, Result (Compute::*)(Sources...) const> {
  static constexpr Operation with(const Handlers& handlers) {
    return {handlers, width_of<Result>, {width_of<Sources>...}, sizeof...(Sources)};
  }

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    run(warp, instruction, lanes, std::index_sequence_for<Sources...>{});
  }

  template <std::size_t... index>
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes, std::index_sequence<index...>) {
    compute(warp.row<Stored<Result>>(instruction.slots[0]), lanes,
            SourceRow<Sources>(warp, instruction.slots[index + 1])...);
  }

  static void compute(Stored<Result>* result, Lanes lanes, SourceRow<Sources>... sources) {
    if constexpr (std::is_same_v<Result, bool>) {
      const auto holds = [=](std::size_t lane) { return Compute{}(sources[lane]...); };
      write_predicate(*result, is_lone(lanes) ? -Lanes{holds(first_lane(lanes))} : lanes_where(holds), lanes);
    } else if constexpr (is_vectorised) {
      write_row(result, lanes, [=](std::size_t lane) { return Compute{}(sources[lane]...); });
    } else {
      for (const unsigned lane : each_lane(lanes)) result[lane] = Compute{}(sources[lane]...);
    }
  }
};

template <class Compute>
constexpr Operation vectorised(Compute) {
  using Body = Lanewise<Compute, true>;
  return Body::with(ForEachLevel<Body>::handlers);
}

template <class Compute>
constexpr Operation lane_by_lane(Compute) {
  using Body = Lanewise<Compute, false>;
  return Body::with(at_every_level(Body::run));
}

}  // namespace cugrade::emulator
