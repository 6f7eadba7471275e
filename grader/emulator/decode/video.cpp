// The video instructions, as the SIMD intrinsics such as __vaddus4 use them: on whole words, or on all of a
// word's halves or bytes. Selecting or merging single parts, and saturating a whole word, are not supported.
// Arithmetic on .s16x2 and .u16x2 is the same thing by another name.

#include "emulator/decode/statement.hpp"

namespace cugrade::emulator {
namespace {

/// Travels to the handler as a constant operand.
struct VideoForm {
  enum Kind : u8 {
    add,
    subtract,
    average,
    difference,
    minimum,
    maximum,
    left,
    right,
    eq,
    ne,
    lt,
    le,
    gt,
    ge
  };

  Kind kind = add;
  u8 bits = 32;
  bool result_is_signed = false;
  bool a_is_signed = false;
  bool b_is_signed = false;
  bool saturates = false;
  bool accumulates = false;
  bool wraps = false;
};

s64 video_part(u32 word, unsigned shift, unsigned bits, bool is_signed) {
  const u64 top = u64{word} << (64 - shift - bits);
  return is_signed ? static_cast<s64>(top) >> (64 - bits) : static_cast<s64>(top >> (64 - bits));
}

s64 video_result(const VideoForm& form, s64 a, s64 b) {
  const s64 count = form.wraps ? b & 31 : std::clamp<s64>(b, 0, 32);
  switch (form.kind) {
    case VideoForm::add:
      return a + b;
    case VideoForm::subtract:
      return a - b;
    case VideoForm::average:
      return (a + b + (a + b >= 0)) >> 1;
    case VideoForm::difference:
      return std::abs(a - b);
    case VideoForm::minimum:
      return std::min(a, b);
    case VideoForm::maximum:
      return std::max(a, b);
    case VideoForm::left:
      return a << count;
    case VideoForm::right:
      return a >> count;
    case VideoForm::eq:
      return a == b;
    case VideoForm::ne:
      return a != b;
    case VideoForm::lt:
      return a < b;
    case VideoForm::le:
      return a <= b;
    case VideoForm::gt:
      return a > b;
    case VideoForm::ge:
      return a >= b;
  }
  return 0;
}

u32 video_word(u32 a, u32 b, u32 c, const VideoForm& form) {
  const s64 mask = (s64{1} << form.bits) - 1, highest = form.result_is_signed ? mask / 2 : mask;
  u32 word = form.accumulates ? c : 0;
  for (unsigned shift = 0; shift < 32; shift += form.bits) {
    s64 part = video_result(form, video_part(a, shift, form.bits, form.a_is_signed),
                            video_part(b, shift, form.bits, form.b_is_signed));
    if (form.saturates) part = std::clamp(part, highest - mask, highest);
    word += form.accumulates ? part : (part & mask) << shift;
  }
  return word;
}

Value apply_video(Statement& statement, const VideoForm& form, Value a, Value b, Value c) {
  const Operation operation = lane_by_lane(
      [](u32 x, u32 y, u32 z, u64 how) { return video_word(x, y, z, std::bit_cast<VideoForm>(how)); });
  return statement.apply(operation, {a, b, c, statement.constant(std::bit_cast<u64>(form), Width::wide)});
}

template <VideoForm::Kind kind, u8 bits>
void decode_video(Statement& statement) {
  VideoForm form{kind, bits};
  if (kind == VideoForm::eq) {
    form.kind = static_cast<VideoForm::Kind>(
        kind + statement.need_one_of({".eq", ".ne", ".lt", ".le", ".gt", ".ge"}));
  } else {
    form.result_is_signed = statement.take_type().is_signed();
  }
  form.a_is_signed = statement.take_type().is_signed();
  form.b_is_signed = statement.take_type().is_signed();
  form.saturates = bits < 32 && statement.take(".sat");
  form.accumulates = statement.take(".add");
  form.wraps = statement.take_one_of({".clamp", ".wrap"}) == 1;
  const auto whole = [&](Value value) {
    Statement::require(statement.body().lexer.kind() != Lexer::Kind::directive);
    return value;
  };
  const Value destination = whole(statement.destination());
  const Value a = whole(statement.source(u32_type)), b = whole(statement.source(u32_type));
  const Value c = statement.has_operand() ? statement.source(u32_type) : a;
  statement.assign(destination, apply_video(statement, form, a, b, c));
}

}  // namespace

void decode_integer_pair(Statement& statement, Type type) {
  const std::string_view opcode = statement.opcode();
  Statement::require(opcode == "add" || opcode == "min" || opcode == "max");
  const auto on_halves = [&](VideoForm::Kind kind, Value a, Value b) {
    return apply_video(statement, {kind, 16, type.is_signed(), type.is_signed(), type.is_signed()}, a, b, a);
  };
  const Value destination = statement.destination(), a = statement.source(type), b = statement.source(type);
  Value result = on_halves(opcode == "add"   ? VideoForm::add
                           : opcode == "min" ? VideoForm::minimum
                                             : VideoForm::maximum,
                           a, b);
  if (statement.take(".relu"))
    result = on_halves(VideoForm::maximum, result, statement.constant(0, Width::narrow));
  statement.assign(destination, result);
}

void add_video_decoders(Decoders& decoders) {
  decoders.insert({{"vadd", decode_video<VideoForm::add, 32>},
                   {"vadd2", decode_video<VideoForm::add, 16>},
                   {"vadd4", decode_video<VideoForm::add, 8>},
                   {"vsub", decode_video<VideoForm::subtract, 32>},
                   {"vsub2", decode_video<VideoForm::subtract, 16>},
                   {"vsub4", decode_video<VideoForm::subtract, 8>},
                   {"vabsdiff", decode_video<VideoForm::difference, 32>},
                   {"vabsdiff2", decode_video<VideoForm::difference, 16>},
                   {"vabsdiff4", decode_video<VideoForm::difference, 8>},
                   {"vmin", decode_video<VideoForm::minimum, 32>},
                   {"vmin2", decode_video<VideoForm::minimum, 16>},
                   {"vmin4", decode_video<VideoForm::minimum, 8>},
                   {"vmax", decode_video<VideoForm::maximum, 32>},
                   {"vmax2", decode_video<VideoForm::maximum, 16>},
                   {"vmax4", decode_video<VideoForm::maximum, 8>},
                   {"vset2", decode_video<VideoForm::eq, 16>},
                   {"vset4", decode_video<VideoForm::eq, 8>},
                   {"vavrg2", decode_video<VideoForm::average, 16>},
                   {"vavrg4", decode_video<VideoForm::average, 8>},
                   {"vshl", decode_video<VideoForm::left, 32>},
                   {"vshr", decode_video<VideoForm::right, 32>}});
}

}  // namespace cugrade::emulator
