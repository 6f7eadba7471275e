// Floating-point arithmetic. The host's IEEE arithmetic does the work; saturation and directed rounding
// are separate steps around it. An approximate instruction gives the nearest value, which is within its
// bounds.

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

/// 2 to the power x, in arithmetic that vectorises and is the same on every host.
inline float power_of_two(float x) {
  const float bounded = x < -160 ? -160 : x > 130 ? 130 : x;
  // Adding this leaves the nearest integer in the low bits.
  const double shifted = bounded + 0x1.8p52;
  const double y = (bounded - (shifted - 0x1.8p52)) * 0.6931471805599453;
  const double series =
      1 +
      y * (1 +
           y * (1. / 2 +
                y * (1. / 6 +
                     y * (1. / 24 + y * (1. / 120 + y * (1. / 720 + y * (1. / 5040 + y * (1. / 40320))))))));
  return with_card_nan(
      static_cast<float>(series * std::bit_cast<double>((std::bit_cast<u64>(shifted) + 1023) << 52)));
}

/// The double-precision approximations read and write only the upper word, and flush subnormals.
double upper_word(double value) {
  const u64 bits = std::bit_cast<u64>(value) >> 32;
  return std::bit_cast<double>(((bits & 0x7ff0'0000) == 0 ? bits & 0x8000'0000 : bits) << 32);
}

double coarse(double result) {
  return result != result ? std::bit_cast<double>(0x7fff'ffffULL << 32) : upper_word(result);
}

Operation approximate_operation(std::string_view opcode) {
  if (opcode == "ex2") return vectorised([](float a) { return power_of_two(a); });
  if (opcode == "rsqrt")
    return vectorised([](float a) { return with_card_nan(static_cast<float>(1 / std::sqrt(double{a}))); });
  if (opcode == "lg2")
    return lane_by_lane([](float a) { return with_card_nan(static_cast<float>(std::log2(double{a}))); });
  if (opcode == "sin")
    return lane_by_lane(
        [](float a) { return with_card_nan(static_cast<float>(std::sin(double{flushed(a)}))); });
  if (opcode == "cos")
    return lane_by_lane([](float a) { return with_card_nan(static_cast<float>(std::cos(double{a}))); });
  if (opcode == "tanh")
    return lane_by_lane([](float a) { return with_card_nan(static_cast<float>(std::tanh(double{a}))); });
  Statement::refuse();
}

Operation exact_operation(std::string_view opcode, Type type) {
  if (opcode == "add")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a, T b) { return with_card_nan(a + b, a, b); }); });
  if (opcode == "sub")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a, T b) { return with_card_nan(a - b, a, b); }); });
  if (opcode == "mul")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a, T b) { return with_card_nan(a * b, a, b); }); });
  if (opcode == "div")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a, T b) { return with_card_nan(a / b, b, a); }); });
  if (opcode == "rcp")
    return for_float(type,
                     []<class T>(T) { return vectorised([](T a) { return with_card_nan(1 / a, a); }); });
  if (opcode == "sqrt")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a) { return with_card_nan(std::sqrt(a), a); }); });
  if (opcode == "min")
    return for_float(type,
                     []<class T>(T) { return vectorised([](T a, T b) { return extreme<false>(a, b); }); });
  if (opcode == "max")
    return for_float(type,
                     []<class T>(T) { return vectorised([](T a, T b) { return extreme<true>(a, b); }); });
  if (opcode == "neg")
    return for_float(type, []<class T>(T) { return vectorised([](T a) { return with_card_nan(-a, a); }); });
  if (opcode == "abs")
    return for_float(
        type, []<class T>(T) { return vectorised([](T a) { return with_card_nan(std::abs(a), a); }); });
  Statement::require(opcode == "copysign");
  return for_float(type, []<class T>(T) { return vectorised([](T a, T b) { return std::copysign(b, a); }); });
}

Operation floating_operation(Statement& statement, Type type, bool flushes) {
  const std::string_view opcode = statement.opcode();
  if (opcode == "div") statement.take(".full");
  if (!statement.take(".approx")) return exact_operation(opcode, type);
  if (type.bits == 32) {
    // It multiplies by a reciprocal, which is 0 for the largest divisors.
    if (opcode == "div")
      return vectorised([](float a, float b) {
        return with_card_nan(std::abs(b) > 0x1p126F ? a * std::copysign(0.F, b) : a / b);
      });
    return opcode == "rcp" || opcode == "sqrt" ? exact_operation(opcode, type)
                                               : approximate_operation(opcode);
  }
  if (opcode == "rcp") return lane_by_lane([](double a) { return coarse(1 / upper_word(a)); });
  Statement::require(opcode == "rsqrt");
  return flushes ? lane_by_lane([](double a) { return coarse(1 / std::sqrt(upper_word(a))); })
                 : lane_by_lane([](double a) { return with_card_nan(1 / std::sqrt(a), a); });
}

/// A card flushes what is tiny when rounded to the full precision, so also some results that would round up
/// to the smallest normal number. `compute(scale)` gives the result times `scale`, and twice that number is
/// never subnormal.
template <class Compute>
inline float flushed_result(Compute compute) {
  const float result = compute(1.F), smallest = std::numeric_limits<float>::min();
  const bool rounds_up = std::abs(compute(2.F)) == 2 * smallest;
  const bool is_tiny = std::abs(result) <= smallest && !rounds_up;
  return with_card_nan(is_tiny ? std::copysign(0.F, result) : result);
}

template <int product_sign, int addend_sign>
Operation fused_with_signs(const FusedForm& form) {
  constexpr auto fused = [](auto a, auto b, auto c) {
    return std::fma(product_sign < 0 ? -a : a, b, addend_sign < 0 ? -c : c);
  };
  using Fused = decltype(fused);
  if (form.flushes && form.type.bits == 32) {
    return vectorised([](float a, float b, float c) {
      return flushed_result(
          [=](float scale) { return Fused{}(flushed(a) * scale, flushed(b), flushed(c) * scale); });
    });
  }
  return for_float(form.type, []<class T>(T) {
    return vectorised([](T a, T b, T c) { return with_card_nan(Fused{}(a, b, c), a, c, b); });
  });
}

template <class Compute>
Operation flushing_sum() {
  return vectorised(
      [](float a, float b) { return with_card_nan(flushed(Compute{}(flushed(a), flushed(b)))); });
}

template <class Compute>
Operation flushing_product() {
  return vectorised([](float a, float b) {
    return flushed_result([=](float scale) { return Compute{}(flushed(a) * scale, flushed(b)); });
  });
}

/// The operations that need no separate steps to flush.
std::optional<Operation> self_flushing_operation(Statement& statement, const FusedForm& form) {
  const std::string_view opcode = statement.opcode();
  if (opcode == "fma" || opcode == "mad") return fused_operation(form);
  if (form.type.is_half()) {
    statement.take(".approx");
    return half_operation(opcode, form);
  }
  if (!form.flushes || form.type.bits != 32) return std::nullopt;
  if (opcode == "add") return flushing_sum<std::plus<>>();
  if (opcode == "sub") return flushing_sum<std::minus<>>();
  if (opcode == "mul") return flushing_product<std::multiplies<>>();
  if (statement.full_opcode().starts_with("div.r")) return flushing_product<std::divides<>>();
  return std::nullopt;
}

/// What `min` and `max` do beyond choosing, for each number in a register. It travels as a constant operand.
struct ExtremeForm {
  u32 infinity = 0;
  u16 bits = 0;
  bool keeps_nan = false;
  bool joins_signs = false;
};

u32 amended_extreme(u32 chosen, u32 a, u32 b, const ExtremeForm& form) {
  const u32 sign = 1U << (form.bits - 1), magnitude = sign - 1;
  u32 word = 0;
  for (unsigned shift = 0; shift < 32; shift += form.bits) {
    const auto is_nan = [&](u32 value) { return (value >> shift & magnitude) > form.infinity; };
    const u32 signs = form.joins_signs ? (a ^ b) >> shift & sign : 0;
    const bool gives_nan = is_nan(chosen) || (form.keeps_nan && (is_nan(a) || is_nan(b)));
    word |= (gives_nan ? magnitude : (chosen >> shift & (sign | magnitude)) | signs) << shift;
  }
  return word;
}

/// `min` or `max` with .NaN, or with .xorsign.abs.
Value apply_extreme(Statement& statement, const Operation& choose, Type type, Value a, Value b) {
  const ExtremeForm form{.infinity = type.kind == Type::Kind::brain_float ? BrainFloat::infinity
                                     : type.is_half()                     ? Half::infinity
                                                                          : 0x7f80'0000U,
                         .bits = static_cast<u16>(type.is_half() ? 16 : 32),
                         .keeps_nan = statement.take(".NaN"),
                         .joins_signs = statement.take(".xorsign") && statement.take(".abs")};
  const auto compared = [&](Value value) {
    if (!form.joins_signs) return value;
    return statement.apply(
        lane_by_lane([](u32 x, u32 mask) { return x & mask; }),
        {value, statement.constant(type.is_half() ? 0x7fff'7fff : 0x7fff'ffff, Width::narrow)});
  };
  const Operation amend = lane_by_lane([](u32 chosen, u32 x, u32 y, u64 how) {
    return amended_extreme(chosen, x, y, std::bit_cast<ExtremeForm>(how));
  });
  return statement.apply(amend, {statement.apply(choose, {compared(a), compared(b)}), a, b,
                                 statement.constant(std::bit_cast<u64>(form), Width::wide)});
}

void mark_if_fusable(Statement& statement) {
  static constexpr std::pair<std::string_view, Fusable> roles[] = {{"mul", Fusable::product},
                                                                   {"add", Fusable::sum},
                                                                   {"sub", Fusable::difference},
                                                                   {"neg", Fusable::negation}};
  for (const auto& [opcode, role] : roles) {
    if (opcode == statement.opcode()) statement.last_emitted().variant = static_cast<std::uint8_t>(role);
  }
}

void decode_floating_only(Statement& statement) {
  const Type type = statement.take_type();
  Statement::require(type.is_float());
  decode_floating(statement, type);
}

void decode_class_test(Statement& statement) {
  enum : u32 { nan = 1, infinite = 2, zero = 4, subnormal = 8, normal = 16 };
  static constexpr u32 classes[] = {zero | subnormal | normal, infinite, ~nan, nan, zero | normal, subnormal};
  const u32 wanted = classes[statement.need_one_of(
      {".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"})];
  const Type type = statement.take_type();
  const Value destination = statement.destination();
  const Operation test = for_float(type, []<class T>(T) {
    return lane_by_lane([](T a, u32 mask) {
      return (__builtin_fpclassify(nan, infinite, normal, subnormal, zero, a) & mask) != 0;
    });
  });
  statement.assign(destination, statement.apply(test, {statement.source(type),
                                                       statement.constant(wanted, Width::narrow)}));
}

}  // namespace

Operation fused_operation(const FusedForm& form) {
  if (form.type.is_half()) return half_operation("fma", form);
  return form.negates_product  ? fused_with_signs<-1, 1>(form)
         : form.negates_addend ? fused_with_signs<1, -1>(form)
                               : fused_with_signs<1, 1>(form);
}

Value flush(Statement& statement, Value value) {
  return statement.apply(vectorised([](float a) { return flushed(a); }), {value});
}

Value saturate(Statement& statement, Value value) {
  return statement.apply(value.width == Width::wide ? lane_by_lane([](double a) { return saturated(a); })
                                                    : vectorised([](float a) { return saturated(a); }),
                         {value});
}

void decode_floating(Statement& statement, Type type) {
  const bool has_ftz = statement.take(".ftz"),
             saturates = type.kind != Type::Kind::brain_float && statement.take(".sat");
  const std::optional<Rounding> rounding = statement.take_rounding();
  Statement::require(!type.is_half() || rounding.value_or(Rounding::nearest) == Rounding::nearest);
  const std::optional<Operation> whole = self_flushing_operation(statement, {type, has_ftz});
  const Operation operation = whole ? *whole : floating_operation(statement, type, has_ftz);
  const bool needs_flushing = has_ftz && type == f32_type && !whole;
  const Value destination = statement.destination();
  const auto source = [&] {
    return needs_flushing ? flush(statement, statement.source(type)) : statement.source(type);
  };
  if (statement.mentions(".NaN") || statement.mentions(".xorsign")) {
    const Value a = source(), b = source();
    return statement.assign(destination, apply_extreme(statement, operation, type, a, b));
  }
  Value result = operation.source_count == 1   ? statement.apply(operation, {source()})
                 : operation.source_count == 2 ? statement.apply(operation, {source(), source()})
                                               : statement.apply(operation, {source(), source(), source()});
  if (rounding) {
    statement.round_last(*rounding);
  } else {
    mark_if_fusable(statement);
  }
  if (needs_flushing) result = flush(statement, result);
  if (saturates) result = type.is_half() ? saturate_halves(statement, result) : saturate(statement, result);
  if (type.is_half() && statement.take(".relu")) result = rectify_halves(statement, result, type);
  statement.assign(destination, result);
}

void add_floating_decoders(Decoders& decoders) {
  for (const char* opcode : {"fma", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh", "copysign"}) {
    decoders[opcode] = decode_floating_only;
  }
  decoders["testp"] = decode_class_test;
}

}  // namespace cugrade::emulator
