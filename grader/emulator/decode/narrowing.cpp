// The forms of cvt that came with tensor cores: to pairs, to tf32, to and from 8-bit floats, and those that
// clamp. Clamping comes first and is done in single precision, as rounding cannot undo it.

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

/// The last place of a tf32, among a float's bits.
constexpr u32 tf32_step = 1 << 13;

Value limited(Statement& statement, Value value, bool rectifies, std::optional<float> largest) {
  if (rectifies) value = statement.apply(vectorised([](float a) { return rectified(a); }), {value});
  if (!largest) return value;
  return statement.apply(
      vectorised([](float a, float bound) { return std::abs(a) > bound ? std::copysign(bound, a) : a; }),
      {value, statement.constant(std::bit_cast<u32>(*largest), Width::narrow)});
}

Value to_tf32(Statement& statement) {
  enum : u32 { ties_away, ties_to_even, toward_zero };
  const u32 rounding = statement.need_one_of({".rna", ".rn", ".rz"});
  statement.need_one_of({".f32"});
  const Value value = limited(statement, statement.source(f32_type), statement.take(".relu"), std::nullopt);
  const Operation round = vectorised([](float a, u32 mode, u32 stays_finite) {
    const auto bits = std::bit_cast<u32>(mode == ties_away ? a : with_card_nan(a));
    const u32 nudge = tf32_step / 2 - (mode == ties_away ? 0 : 1 - bits / tf32_step % 2);
    const u32 result = (mode == toward_zero || !std::isfinite(a) ? bits : bits + nudge) & -tf32_step;
    // A card steps back from a NaN too.
    return stays_finite != 0 && !std::isfinite(std::bit_cast<float>(result)) ? result - tf32_step : result;
  });
  return statement.apply(round, {value, statement.constant(rounding, Width::narrow),
                                 statement.constant(statement.take(".satfinite"), Width::narrow)});
}

template <class Tiny>
Value to_tiny_pair(Statement& statement) {
  statement.need_one_of({".rn"});
  statement.need_one_of({".satfinite"});
  const bool rectifies = statement.take(".relu");
  const Type from = statement.take_type();
  const Value first = statement.source(from);
  const Value upper = from.is_pair ? half_as_float(statement, first, from, true) : first;
  const Value lower = from.is_pair ? half_as_float(statement, first, from, false) : statement.source(from);
  return statement.apply(
      lane_by_lane([](float a, float b) -> u32 { return Tiny::rounded(a) << 8 | Tiny::rounded(b); }),
      {limited(statement, upper, rectifies, Tiny::largest()),
       limited(statement, lower, rectifies, Tiny::largest())});
}

template <class Tiny>
Value from_tiny_pair(Statement& statement) {
  statement.need_one_of({".rn"});
  const Type to = statement.take_type();
  Statement::require(to.is_pair && to.kind == Type::Kind::floating);
  const Operation widen = lane_by_lane([](u32 pair) -> u32 {
    return Half::rounded(Tiny::value_of(pair >> 8)) << 16 | Half::rounded(Tiny::value_of(pair));
  });
  const Value halves = statement.apply(widen, {statement.source(u32_type)});
  return statement.take(".relu") ? rectify_halves(statement, halves, to) : halves;
}

template <class Tiny>
Value convert_tiny_pair(Statement& statement) {
  return statement.mentions(".satfinite") ? to_tiny_pair<Tiny>(statement) : from_tiny_pair<Tiny>(statement);
}

Value to_halves(Statement& statement) {
  const Type to = statement.take_type();
  Statement::require(to.is_half() && statement.take_type() == f32_type);
  const Rounding rounding = statement.take_rounding().value_or(Rounding::nearest);
  const bool rectifies = statement.take(".relu");
  std::optional<float> largest;
  if (statement.take(".satfinite"))
    largest = to.kind == Type::Kind::brain_float ? BrainFloat::largest() : Half::largest();
  const auto next_half = [&] {
    const Value value = limited(statement, statement.source(f32_type), rectifies, largest);
    return double_as_half(statement, as_double(statement, value), to, rounding, false);
  };
  const Value first = next_half();
  return to.is_pair ? pack_halves(statement, next_half(), first) : first;
}

}  // namespace

bool is_narrowing(const Statement& statement) {
  return statement.mentions("x2") || statement.mentions(".tf32") || statement.mentions(".relu") ||
         statement.mentions(".satfinite");
}

void decode_narrowing(Statement& statement) {
  const Value destination = statement.destination();
  statement.assign(destination, statement.take(".tf32")     ? to_tf32(statement)
                                : statement.take(".e4m3x2") ? convert_tiny_pair<TinyFloatE4M3>(statement)
                                : statement.take(".e5m2x2") ? convert_tiny_pair<TinyFloatE5M2>(statement)
                                                            : to_halves(statement));
}

}  // namespace cugrade::emulator
