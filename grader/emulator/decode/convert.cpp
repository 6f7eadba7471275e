// The cvt instruction.

#include <limits>

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

/// Clamps an extended integer to another integer type's range.
Value clamped(Statement& statement, Value value, bool is_signed, Type to) {
  const u64 highest = ~u64{0} >> (64 - to.bits + to.is_signed());
  const Operation clamp = is_signed ? lane_by_lane([](s64 a, s64 low, u64 high) -> u64 {
    return a < 0 ? std::max(a, low) : std::min<u64>(a, high);
  })
                                    : lane_by_lane([](u64 a, s64, u64 high) { return std::min(a, high); });
  return statement.apply(clamp, {statement.resized(value, Width::wide, is_signed),
                                 statement.constant(to.is_signed() ? ~highest : 0, Width::wide),
                                 statement.constant(highest, Width::wide)});
}

Value integer_to_integer(Statement& statement, Value value, Type to, Type from) {
  if (statement.take(".sat")) value = clamped(statement, value, from.is_signed(), to);
  return statement.extended(statement.resized(value, width_of_type(to), from.is_signed()), to);
}

/// Gives a 64-bit integer that a double holds exactly, and that rounds to fewer bits as the original does.
Value shortened_for_double(Statement& statement, Value value, Type type) {
  return statement.apply(
      for_integer(type,
                  []<class T>(T) {
                    return lane_by_lane([](T a) -> T {
                      constexpr T dropped = 0x7ff;
                      const bool is_exact =
                          std::cmp_less(a, s64{1} << 53) && std::cmp_greater(a, -(s64{1} << 53));
                      return is_exact || (a & dropped) == 0 ? a : (a & ~dropped) | (dropped + 1);
                    });
                  }),
      {value});
}

Value integer_to_float(Statement& statement, Value value, Type to, Type from) {
  const Rounding rounding = statement.take_rounding().value_or(Rounding::nearest);
  if (to.is_half()) {
    if (from.bits == 64) value = shortened_for_double(statement, value, from);
    return double_as_half(statement, integer_to_float(statement, value, f64_type, from), to, rounding, false);
  }
  const Value result = statement.apply(
      for_float(to,
                [=]<class Float>(Float) {
                  // The host may convert by way of a subtraction, which gives -0 when it rounds down.
                  return for_integer(from, []<class T>(T) {
                    return vectorised([](T a) {
                      return std::is_signed_v<T> ? static_cast<Float>(a) : std::abs(static_cast<Float>(a));
                    });
                  });
                }),
      {value});
  statement.round_last(rounding);
  return result;
}

Value whole_number(Statement& statement, Value value, Rounding rounding) {
  return statement.apply(
      for_float(value.width == Width::wide ? f64_type : f32_type,
                [=]<class T>(T) {
                  if (rounding == Rounding::nearest)
                    return vectorised([](T a) { return with_card_nan(std::nearbyint(a), a); });
                  if (rounding == Rounding::toward_zero)
                    return vectorised([](T a) { return with_card_nan(std::trunc(a), a); });
                  if (rounding == Rounding::down)
                    return vectorised([](T a) { return with_card_nan(std::floor(a), a); });
                  return vectorised([](T a) { return with_card_nan(std::ceil(a), a); });
                }),
      {value});
}

/// Truncates and saturates. NaN gives 0 between 32-bit types, and else only the top bit.
template <class Integer, class Float>
inline Integer truncated(Float value) {
  using Limits = std::numeric_limits<Integer>;
  constexpr auto lowest = static_cast<Float>(Limits::min()),
                 too_high = static_cast<Float>((Limits::max() >> 1) + 1) * 2;
  constexpr Integer nan =
      sizeof(Integer) + sizeof(Float) == 8 ? 0 : Bits<Integer>{1} << (8 * sizeof(Integer) - 1);
  const Float above = value > lowest ? value : lowest;
  const auto whole = static_cast<Integer>(above < too_high ? above : 0);
  return std::isnan(value) ? nan : value >= too_high ? Limits::max() : whole;
}

Value float_to_integer(Statement& statement, Value value, Type to, Rounding rounding) {
  statement.take(".sat");
  const Type from = value.width == Width::wide ? f64_type : f32_type;
  const Value whole = rounding == Rounding::toward_zero ? value : whole_number(statement, value, rounding);
  const Value result =
      statement.apply(for_float(from,
                                [=]<class Float>(Float) {
                                  return for_integer(to, []<class T>(T) {
                                    const auto convert = [](Float a) { return truncated<T>(a); };
                                    if constexpr (std::is_same_v<T, s32>)
                                      return vectorised(convert);
                                    else
                                      return lane_by_lane(convert);
                                  });
                                }),
                      {whole});
  if (to.bits >= 32) return result;
  const Value narrow = statement.resized(clamped(statement, result, to.is_signed(), to), Width::narrow);
  if (from.bits == 32) return narrow;
  const Value top_bit = statement.extended(statement.constant(1U << (to.bits - 1), Width::narrow), to);
  return select(statement, top_bit, narrow,
                statement.apply(lane_by_lane([](double a) { return a != a; }), {value}));
}

Value float_to_float(Statement& statement, Value value, Type to) {
  const Rounding rounding = statement.take_rounding().value_or(Rounding::nearest);
  if (to.is_half())
    return double_as_half(statement, as_double(statement, value), to, rounding, value.width == Width::wide);
  if (to.bits == 64) return as_double(statement, value);
  if (value.width == Width::narrow) return value;
  const Value result = statement.apply(vectorised([](double a) { return static_cast<float>(a); }), {value});
  statement.round_last(rounding);
  return result;
}

Value from_float(Statement& statement, Value value, Type to, Type from, bool flushes) {
  if (from.is_half()) value = half_as_float(statement, value, from, false);
  if (flushes && from == f32_type) value = flush(statement, value);
  const bool is_from_half = from.kind == Type::Kind::floating && from.bits == 16;
  if (is_from_half ? to == f32_type : flushes && from == f32_type) {
    value = statement.apply(vectorised([](float a) { return with_card_nan(a); }), {value});
  }
  const std::optional<unsigned> whole = statement.take_one_of({".rni", ".rzi", ".rmi", ".rpi"});
  if (to.is_integer())
    return float_to_integer(statement, value, to, static_cast<Rounding>(whole.value_or(1)));
  if (whole) value = whole_number(statement, value, static_cast<Rounding>(*whole));
  // Rounding cannot leave [0, 1], so saturation may come first.
  if (statement.take(".sat")) value = saturate(statement, value);
  value = float_to_float(statement, value, to);
  return flushes && to == f32_type ? flush(statement, value) : value;
}

}  // namespace

Value as_double(Statement& statement, Value value) {
  if (value.width == Width::wide) return value;
  return statement.apply(vectorised([](float a) { return double{a}; }), {value});
}

void decode_convert(Statement& statement) {
  if (is_narrowing(statement)) return decode_narrowing(statement);
  const Type to = statement.take_type(), from = statement.take_type();
  Statement::require(!to.is_predicate() && !from.is_predicate());
  const bool flushes = statement.take(".ftz");
  const Value destination = statement.destination();
  Value value = statement.extended_source(from);
  if (from.is_float()) {
    value = from_float(statement, value, to, from, flushes);
  } else if (to.is_integer()) {
    value = integer_to_integer(statement, value, to, from);
  } else {
    value = integer_to_float(statement, value, to, from);
    if (!to.is_half() && statement.take(".sat")) value = saturate(statement, value);
  }
  statement.assign(destination, value, to.is_signed());
}

}  // namespace cugrade::emulator
