// Half precision and bfloat16, singly and in pairs. Each half is widened, computed on and rounded once.

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

template <class Short, bool is_pair, bool flushes>
struct HalfFormat {
  template <class Compute, class... Words>
  static u32 each(Compute compute, Words... words) {
    const auto part = [&](unsigned shift) -> u32 {
      const double exact =
          compute(double{Short::value_of(flushes ? Short::flushed(words >> shift) : words >> shift)}...);
      // Twice the value is normal, so it is rounded to the full precision.
      const bool is_tiny =
          flushes && (Short::rounded(2 * exact) & Short::infinity) < 2 * Short::smallest_normal;
      return Short::rounded(is_tiny ? exact * 0 : exact) << shift;
    };
    return is_pair ? part(0) | part(16) : part(0);
  }

  template <class Compute>
  static Operation unary(Compute) {
    return lane_by_lane([](u32 a) { return each(Compute{}, a); });
  }
  template <class Compute>
  static Operation binary(Compute) {
    return lane_by_lane([](u32 a, u32 b) { return each(Compute{}, a, b); });
  }
  template <int product_sign, int addend_sign>
  static Operation fused() {
    return lane_by_lane([](u32 a, u32 b, u32 c) {
      return each(
          [](double x, double y, double z) { return sum_to_round(product_sign * x * y, addend_sign * z); }, a,
          b, c);
    });
  }

  static Operation operation(std::string_view opcode, const FusedForm& form) {
    if (opcode == "fma")
      return form.negates_product ? fused<-1, 1>() : form.negates_addend ? fused<1, -1>() : fused<1, 1>();
    if (opcode == "add") return binary([](double a, double b) { return sum_to_round(a, b); });
    if (opcode == "sub") return binary([](double a, double b) { return sum_to_round(a, -b); });
    if (opcode == "mul") return binary([](double a, double b) { return a * b; });
    if (opcode == "min") return binary([](double a, double b) { return extreme<false>(a, b); });
    if (opcode == "max") return binary([](double a, double b) { return extreme<true>(a, b); });
    if (opcode == "neg") return unary([](double a) { return -a; });
    if (opcode == "abs") return unary([](double a) { return std::abs(a); });
    if (opcode == "ex2") return unary([](double a) { return std::exp2(a); });
    Statement::require(opcode == "tanh");
    return unary([](double a) { return std::tanh(a); });
  }
};

template <class Short, bool flushes>
Operation operation_on(std::string_view opcode, const FusedForm& form) {
  return form.type.is_pair ? HalfFormat<Short, true, flushes>::operation(opcode, form)
                           : HalfFormat<Short, false, flushes>::operation(opcode, form);
}

/// Only from double precision does a NaN keep its sign and payload.
template <class Short>
u16 narrowed_double(double value, u32 rounding, u32 keeps_nan) {
  if (value == value || keeps_nan == 0) return Short::rounded(value, static_cast<Rounding>(rounding));
  const u64 bits = std::bit_cast<u64>(quieted(value));
  return (bits >> 48 & Short::sign) | Short::infinity |
         (bits << 12 >> 12) / ((1ULL << 52) / Short::smallest_normal);
}

}  // namespace

Operation half_operation(std::string_view opcode, const FusedForm& form) {
  if (form.type.kind != Type::Kind::brain_float)
    return form.flushes ? operation_on<Half, true>(opcode, form) : operation_on<Half, false>(opcode, form);
  return form.flushes ? operation_on<BrainFloat, true>(opcode, form)
                      : operation_on<BrainFloat, false>(opcode, form);
}

Value half_as_float(Statement& statement, Value value, Type type, bool is_upper) {
  const Operation widen = type.kind == Type::Kind::brain_float
                              ? vectorised([](u32 pair, u32 shift) { return pair >> shift << 16; })
                              : vectorised([](u32 pair, u32 shift) { return Half::value_of(pair >> shift); });
  return statement.apply(widen, {value, statement.constant(is_upper ? 16 : 0, Width::narrow)});
}

Value flush_halves(Statement& statement, Value value) {
  return statement.apply(lane_by_lane([](u32 pair) -> u32 {
                           return Half::flushed(pair) | u32{Half::flushed(pair >> 16)} << 16;
                         }),
                         {value});
}

Value saturate_halves(Statement& statement, Value value) {
  return statement.apply(HalfFormat<Half, true, false>::unary([](double a) { return saturated(a); }),
                         {value});
}

Value rectify_halves(Statement& statement, Value value, Type type) {
  const auto rectify = [](double a) { return rectified(a); };
  return statement.apply(type.kind == Type::Kind::brain_float
                             ? HalfFormat<BrainFloat, true, false>::unary(rectify)
                             : HalfFormat<Half, true, false>::unary(rectify),
                         {value});
}

Value double_as_half(Statement& statement, Value value, Type type, Rounding rounding, bool keeps_nan) {
  const Operation narrow =
      type.kind == Type::Kind::brain_float
          ? lane_by_lane(
                [](double a, u32 mode, u32 keeps) { return narrowed_double<BrainFloat>(a, mode, keeps); })
          : lane_by_lane([](double a, u32 mode, u32 keeps) { return narrowed_double<Half>(a, mode, keeps); });
  return statement.apply(narrow, {value, statement.constant(static_cast<u32>(rounding), Width::narrow),
                                  statement.constant(keeps_nan, Width::narrow)});
}

}  // namespace cugrade::emulator
