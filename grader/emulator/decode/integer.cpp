// Integer arithmetic. 16-bit operations run as 32-bit ones, on extended operands where the upper bits matter.

#include <limits>

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

template <class Integer>
using DoubleWidth =
    std::conditional_t<sizeof(Integer) == 8,
                       std::conditional_t<std::is_signed_v<Integer>, __int128, unsigned __int128>,
                       std::conditional_t<std::is_signed_v<Integer>, s64, u64>>;

s32 clamped_to_s32(s64 value) {
  return std::clamp<s64>(value, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max());
}

Value saturating_sum(Statement& statement, Value a, Value b) {
  return statement.apply(lane_by_lane([](s32 x, s32 y) { return clamped_to_s32(s64{x} + y); }), {a, b});
}

/// a + b + carry. As on a card, a subtraction adds the complement, so its flag means that there was no
/// borrow.
Value sum_with_carry(Statement& statement, Type type, Value a, Value b, Value carry) {
  const Value sum = statement.apply(
      for_bits(type,
               []<class T>(T) { return lane_by_lane([](T x, T y, u32 in) -> T { return x + y + in; }); }),
      {a, b, carry});
  if (!statement.take(".cc")) return sum;
  const Operation carry_out = for_bits(type, []<class T>(T) {
    return lane_by_lane([](T x, T total, u32 in) -> u32 { return in != 0 ? total <= x : total < x; });
  });
  statement.assign(statement.body().carry, statement.apply(carry_out, {a, sum, carry}));
  return sum;
}

bool uses_carry(const Statement& statement) {
  return statement.opcode().ends_with('c') || statement.mentions(".cc");
}

Value carry_in(Statement& statement, u32 when_unchained) {
  return statement.opcode().ends_with('c') ? statement.body().carry
                                           : statement.constant(when_unchained, Width::narrow);
}

Value integer_add(Statement& statement, Type type) {
  const Value a = statement.source(type), b = statement.source(type);
  if (uses_carry(statement)) return sum_with_carry(statement, type, a, b, carry_in(statement, 0));
  return statement.take(".sat") ? saturating_sum(statement, a, b)
                                : statement.apply(add_operation(type), {a, b});
}

Value integer_subtract(Statement& statement, Type type) {
  const Value a = statement.source(type), b = statement.source(type);
  const Operation subtract =
      for_bits(type, []<class T>(T) { return vectorised([](T x, T y) { return x - y; }); });
  if (uses_carry(statement)) {
    const Value complement = statement.apply(subtract, {statement.constant(~u64{0}, b.width), b});
    return sum_with_carry(statement, type, a, complement, carry_in(statement, 1));
  }
  if (!statement.take(".sat")) return statement.apply(subtract, {a, b});
  return statement.apply(lane_by_lane([](s32 x, s32 y) { return clamped_to_s32(s64{x} - y); }), {a, b});
}

Value integer_multiply(Statement& statement, Type type) {
  const unsigned part = statement.need_one_of({".lo", ".hi", ".wide"});
  const Operation low = for_bits(type, []<class T>(T) { return vectorised([](T x, T y) { return x * y; }); });
  if (part == 0) return statement.apply(low, {statement.source(type), statement.source(type)});
  const Value a = statement.extended_source(type), b = statement.extended_source(type);
  if (type.bits == 16) {
    const Value product = statement.apply(low, {a, b});
    return part == 2 ? product : statement.apply(lane_by_lane([](u32 x) { return x >> 16; }), {product});
  }
  if (part == 2) {
    return statement.apply(type.is_signed() ? vectorised([](s32 x, s32 y) { return s64{x} * y; })
                                            : vectorised([](u32 x, u32 y) { return u64{x} * y; }),
                           {a, b});
  }
  return statement.apply(for_integer(type,
                                     []<class T>(T) {
                                       const auto high = [](T x, T y) -> T {
                                         return DoubleWidth<T>{x} * y >> 8 * sizeof(T);
                                       };
                                       if constexpr (sizeof(T) == 8)
                                         return lane_by_lane(high);
                                       else
                                         return vectorised(high);
                                     }),
                         {a, b});
}

Value integer_multiply_24(Statement& statement, Type type) {
  const Value shift = statement.constant(statement.need_one_of({".lo", ".hi"}) * 16, Width::narrow);
  const Type narrow{type.kind, 24};
  const Value a = statement.extended(statement.source(type), narrow),
              b = statement.extended(statement.source(type), narrow);
  return statement.apply(lane_by_lane([](s32 x, s32 y, u32 by) -> u32 { return s64{x} * y >> by; }),
                         {a, b, shift});
}

Value integer_multiply_add(Statement& statement, Type type) {
  if (statement.opcode() == "mad" && !uses_carry(statement) && statement.take(".lo")) {
    return statement.apply(
        for_bits(type, []<class T>(T) { return vectorised([](T x, T y, T z) { return x * y + z; }); }),
        {statement.source(type), statement.source(type), statement.source(type)});
  }
  const Value product = statement.opcode() == "mad24" ? integer_multiply_24(statement, type)
                                                      : integer_multiply(statement, type);
  const Type sum_type = product.width == Width::wide ? u64_type : u32_type;
  const Value addend = statement.source(sum_type);
  if (uses_carry(statement))
    return sum_with_carry(statement, sum_type, product, addend, carry_in(statement, 0));
  if (statement.take(".sat")) return saturating_sum(statement, product, addend);
  return statement.apply(add_operation(sum_type), {product, addend});
}

/// As on a card, dividing by zero gives all ones and traps nothing.
template <class Integer>
Integer quotient(Integer a, Integer b) {
  using Unsigned = std::make_unsigned_t<Integer>;
  if constexpr (sizeof(Integer) == 4) {
    // Doubles divide 32-bit integers exactly, and in vectors.
    const auto exact = static_cast<double>(a) / static_cast<double>(b);
    const auto whole = static_cast<Integer>(std::bit_cast<u64>(std::trunc(exact) + 0x1.8p52));
    return b == 0 ? -1 : whole;
  }
  if (b == 0) return -1;
  return std::is_signed_v<Integer> && b == Integer(-1) ? -static_cast<Unsigned>(a) : a / b;
}

Value integer_divide(Statement& statement, Type type) {
  const Value a = statement.extended_source(type), b = statement.extended_source(type);
  const Value result =
      statement.apply(for_integer(type,
                                  []<class T>(T) {
                                    const auto divide = [](T x, T y) { return quotient(x, y); };
                                    if constexpr (sizeof(T) == 8)
                                      return lane_by_lane(divide);
                                    else
                                      return vectorised(divide);
                                  }),
                      {a, b});
  if (statement.opcode() == "div") return result;
  return statement.apply(
      for_bits(type,
               []<class T>(T) {
                 return vectorised([](T x, T y, T whole) -> T { return (x - y * whole) | -T{y == 0}; });
               }),
      {a, b, result});
}

Value integer_extreme(Statement& statement, Type type) {
  const Operation operation =
      statement.opcode() == "min"
          ? for_integer(type, []<class T>(T) { return vectorised([](T x, T y) { return x < y ? x : y; }); })
          : for_integer(type, []<class T>(T) { return vectorised([](T x, T y) { return x < y ? y : x; }); });
  const Value result =
      statement.apply(operation, {statement.extended_source(type), statement.extended_source(type)});
  return statement.take(".relu") ? statement.apply(vectorised([](s32 x) { return x < 0 ? 0 : x; }), {result})
                                 : result;
}

Value integer_negate(Statement& statement, Type type) {
  return statement.apply(for_bits(type, []<class T>(T) { return vectorised([](T x) { return -x; }); }),
                         {statement.source(type)});
}

Value integer_absolute(Statement& statement, Type type) {
  return statement.apply(
      for_bits(type,
               []<class T>(T) {
                 return vectorised([](T x) { return static_cast<std::make_signed_t<T>>(x) < 0 ? -x : x; });
               }),
      {statement.extended_source(type)});
}

Value sum_of_difference(Statement& statement, Type type) {
  return statement.apply(
      for_integer(type,
                  []<class T>(T) {
                    return lane_by_lane(
                        [](T x, T y, Bits<T> z) { return z + std::max(x, y) - std::min(x, y); });
                  }),
      {statement.extended_source(type), statement.extended_source(type), statement.source(type)});
}

s32 field_of(u32 word, unsigned index, unsigned bits, bool is_signed) {
  const u32 top = word << (32 - bits * (index + 1));
  return is_signed ? static_cast<s32>(top) >> (32 - bits) : static_cast<s32>(top >> (32 - bits));
}

Value dot_product(Statement& statement, Type type) {
  enum : u32 { a_is_signed = 1, b_is_signed = 2, has_pairs = 4, takes_upper_bytes = 8 };
  u32 form = (type.is_signed() ? a_is_signed : 0U) | (statement.take_type().is_signed() ? b_is_signed : 0U);
  if (statement.opcode() == "dp2a")
    form |= has_pairs | statement.need_one_of({".lo", ".hi"}) * takes_upper_bytes;
  const Operation operation = lane_by_lane([](u32 a, u32 b, u32 sum, u32 how) {
    const unsigned terms = (how & has_pairs) != 0 ? 2 : 4, first = (how & takes_upper_bytes) != 0 ? 2 : 0;
    for (unsigned i = 0; i < terms; ++i) {
      sum += field_of(a, i, 32 / terms, (how & a_is_signed) != 0) *
             field_of(b, first + i, 8, (how & b_is_signed) != 0);
    }
    return sum;
  });
  return statement.apply(operation, {statement.source(type), statement.source(type), statement.source(type),
                                     statement.constant(form, Width::narrow)});
}

/// Decodes an opcode whose floating-point forms, if it has any, are decoded elsewhere.
template <Value (*compute)(Statement&, Type)>
void decode_arithmetic(Statement& statement) {
  const Type type = statement.take_type();
  if (type.is_float()) return decode_floating(statement, type);
  if (type.is_pair) return decode_integer_pair(statement, type);
  Statement::require(type.bits >= 16);
  const Value destination = statement.destination();
  statement.assign(destination, compute(statement, type));
}

}  // namespace

Operation add_operation(Type integer) {
  return for_bits(integer, []<class T>(T) { return vectorised([](T x, T y) { return x + y; }); });
}

void add_integer_decoders(Decoders& decoders) {
  decoders.insert({{"add", decode_arithmetic<integer_add>},
                   {"addc", decode_arithmetic<integer_add>},
                   {"sub", decode_arithmetic<integer_subtract>},
                   {"subc", decode_arithmetic<integer_subtract>},
                   {"mul", decode_arithmetic<integer_multiply>},
                   {"mul24", decode_arithmetic<integer_multiply_24>},
                   {"mad", decode_arithmetic<integer_multiply_add>},
                   {"madc", decode_arithmetic<integer_multiply_add>},
                   {"mad24", decode_arithmetic<integer_multiply_add>},
                   {"div", decode_arithmetic<integer_divide>},
                   {"rem", decode_arithmetic<integer_divide>},
                   {"min", decode_arithmetic<integer_extreme>},
                   {"max", decode_arithmetic<integer_extreme>},
                   {"neg", decode_arithmetic<integer_negate>},
                   {"abs", decode_arithmetic<integer_absolute>},
                   {"sad", decode_arithmetic<sum_of_difference>},
                   {"dp2a", decode_arithmetic<dot_product>},
                   {"dp4a", decode_arithmetic<dot_product>}});
}

}  // namespace cugrade::emulator
