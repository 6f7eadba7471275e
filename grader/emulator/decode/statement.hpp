#pragma once

// One PTX instruction, while it is turned into Instructions.
//
// The function that decodes an opcode takes the modifiers that it knows, reads the operands in order, and
// applies operations to them. Anything that it leaves, or refuses, makes the instruction unsupported, which
// matters only if it is ever executed. Operands are checked against each operation's widths, so no PTX can
// make a handler overrun.

#include <initializer_list>
#include <optional>
#include <span>

#include "emulator/decode/linker.hpp"
#include "emulator/decode/names.hpp"
#include "emulator/execute/floats.hpp"
#include "emulator/execute/lanewise.hpp"

namespace cugrade::emulator {

/// Well-formed PTX that the emulator cannot execute.
struct Unsupported {
  /// Empty for the instruction itself.
  std::string name;
};

/// What the statements of one function share.
struct BodyContext {
  Linker& linker;
  Lexer& lexer;
  Draft& draft;
  Scopes& scopes;
  bool is_kernel = false;
  /// The labels of each `.branchtargets`.
  std::map<std::string_view, std::vector<std::uint32_t>> jump_tables;
  /// The flag of add.cc and its kin.
  Value carry;
};

struct AddressOperand {
  Value base;
  std::uint64_t offset = 0;
};

inline Width width_of_type(Type type) {
  return type.is_predicate() ? Width::predicate : type.bits == 64 ? Width::wide : Width::narrow;
}

class Statement {
 public:
  /// `pattern` has the guard and the source line. The lexer is at the modifiers.
  Statement(BodyContext& body, std::string_view opcode, const Instruction& pattern);

  BodyContext& body() { return body_; }
  std::string_view opcode() const { return opcode_; }
  /// With its modifiers.
  std::string_view full_opcode() const { return pattern_.opcode; }

  bool mentions(std::string_view part) const { return full_opcode().find(part) != std::string_view::npos; }

  // Modifiers.
  bool take(std::string_view modifier);
  /// The index of the one that is there.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  /// The same, but of several it takes the one that stands first.
  std::optional<unsigned> take_leftmost_of(std::initializer_list<std::string_view> modifiers);
  unsigned need_one_of(std::initializer_list<std::string_view> modifiers);
  void ignore_starting_with(std::string_view prefix);
  std::optional<Rounding> take_rounding();
  /// The first type that is left.
  Type take_type();

  // Operands, in the order in which they stand.
  bool has_operand() const { return body_.lexer.peek() != ";"; }
  /// Moves past the comma, if an operand went before. The lexer is then at the operand.
  Lexer& start_operand();
  /// A register or `_`, of any width.
  Value destination();
  /// The predicate after a bar, as in `%r1|%p1`; else as `_`.
  Value second_destination();
  std::vector<Value> destinations();
  Value source(Type type);
  /// An 8- or 16-bit integer is extended to 32 bits.
  Value extended_source(Type type);
  /// One operand, or those within braces. Each keeps the width of its register; a constant has `type`'s.
  std::vector<Value> sources(Type type);
  /// What stands between brackets. `space` and `is_parameter` change where a symbol calls for it.
  AddressOperand address(AccessForm& form);
  /// The bracket that opens an operand, and the texture or surface object after it.
  Value open_object();
  /// A symbol's address within its own space; nothing if there is no such symbol.
  std::optional<Value> address_of(std::string_view name, Width width);
  /// The space that `address_of` means; generic if the name is no variable's.
  Space space_of(std::string_view name) const;

  // Results.
  Value constant(std::uint64_t bits, Width width);
  Value temporary(Width width) { return body_.draft.new_register(width, true); }
  Value apply(const Operation& operation, std::initializer_list<Value> sources);
  Instruction& emit(const Handlers& handlers, std::span<const Value> results, std::span<const Value> sources);
  Instruction& last_emitted() { return emitted_.back(); }
  /// Makes the last instruction round in another way than to nearest.
  void round_last(Rounding rounding);
  /// Truncates, or extends as `is_signed` says.
  Value resized(Value value, Width width, bool is_signed = false);
  /// Makes the low bits of a narrow row a 32-bit value.
  Value extended(Value value, Type type);
  /// `value` may not be used afterwards.
  void assign(Value destination, Value value, bool is_signed = false);
  /// For a handler that writes to a destination itself: the register, or a spare one in place of `_`.
  Value result_in(Value destination, Width width);
  /// Ends the basic block, and returns it for more details.
  BasicBlock& end_block(Exit exit, std::span<const Value> results = {}, std::span<const Value> sources = {});
  /// For an instruction that may overwrite its own guard before its last part.
  void protect_guard();

  /// Moves the instructions so far into the draft's last block. Says whether that block has ended.
  bool append();
  /// Checks that nothing is left over, and appends.
  bool finish();

  [[noreturn]] void fail(std::string_view message) const { body_.lexer.fail(message); }
  [[noreturn]] static void refuse(std::string name = {}) { throw Unsupported{std::move(name)}; }
  static void require(bool is_supported) {
    if (!is_supported) refuse();
  }

 private:
  Instruction instruction_with(std::span<const Value> results, std::span<const Value> sources) const;
  Value read_destination();
  Value read_source(Type type);
  std::uint64_t read_offset();

  BodyContext& body_;
  std::string_view opcode_;
  Instruction pattern_;
  std::vector<std::string_view> modifiers_;
  bool is_first_operand_ = true;
  std::vector<Instruction> emitted_;
  std::optional<BasicBlock> ending_;
};

using Decoder = void (*)(Statement&);
using Decoders = std::map<std::string_view, Decoder>;

void add_integer_decoders(Decoders& decoders);
void add_bit_decoders(Decoders& decoders);
void add_video_decoders(Decoders& decoders);
void add_floating_decoders(Decoders& decoders);
void add_comparison_decoders(Decoders& decoders);
void add_transfer_decoders(Decoders& decoders);
void add_control_decoders(Decoders& decoders);
void add_asynchronous_decoders(Decoders& decoders);
void add_matrix_decoders(Decoders& decoders);
void add_texture_decoders(Decoders& decoders);

/// Ends the block with a meeting of all the warp's lanes.
void end_with_whole_warp(Statement& statement);

// Opcodes such as add, which take integers as well.
void decode_floating(Statement& statement, Type type);
void decode_integer_pair(Statement& statement, Type type);
void decode_convert(Statement& statement);
/// Whether it is a form of cvt for `decode_narrowing`.
bool is_narrowing(const Statement& statement);
void decode_narrowing(Statement& statement);
/// For hints and profiling, which change no result.
void decode_nothing(Statement& statement);

/// Nothing if the name is not that of a special register.
std::optional<Value> special_register(Statement& statement, std::string_view name);

Operation move_operation(Width width);
Operation add_operation(Type integer);

/// a * b + c, with the product or the addend negated if asked.
struct FusedForm {
  Type type;
  bool flushes = false;
  bool negates_product = false;
  bool negates_addend = false;
};
Operation fused_operation(const FusedForm& form);
Operation half_operation(std::string_view opcode, const FusedForm& form);

/// `and`, `or` or `xor`, by their index, on predicates.
Value combine_predicates(Statement& statement, unsigned operation, Value a, Value b);
Value select(Statement& statement, Value if_true, Value if_false, Value predicate);
/// Subnormal single-precision values become zeros.
Value flush(Statement& statement, Value value);
Value flush_halves(Statement& statement, Value value);
/// Clamps a single- or double-precision value to [0, 1].
Value saturate(Statement& statement, Value value);
Value saturate_halves(Statement& statement, Value value);
/// Negative values become zeros.
Value rectify_halves(Statement& statement, Value value, Type type);
Value as_double(Statement& statement, Value value);
/// Rounds a double to a 16-bit floating-point type.
Value double_as_half(Statement& statement, Value value, Type type, Rounding rounding, bool keeps_nan);
/// One half of a 16-bit floating-point register as a float.
Value half_as_float(Statement& statement, Value value, Type type, bool is_upper);
/// Two 16-bit values in one narrow row.
Value pack_halves(Statement& statement, Value lower, Value upper);
/// Two narrow rows in a wide one.
Value pack_words(Statement& statement, Value lower, Value upper);
/// Two or four equal parts in one value of so many bits.
Value packed(Statement& statement, std::span<const Value> parts, unsigned bits);

/// Calls `make` with a value of the C++ type for a 32- or 64-bit integer; narrower types count as 32 bits.
template <class Make>
Operation for_integer(Type type, Make make) {
  if (type.bits == 64) return type.is_signed() ? make(s64{}) : make(u64{});
  return type.is_signed() ? make(s32{}) : make(u32{});
}

/// The same, where the sign makes no difference.
template <class Make>
Operation for_bits(Type type, Make make) {
  return type.bits == 64 ? make(u64{}) : make(u32{});
}

template <class Make>
Operation for_float(Type type, Make make) {
  return type.bits == 64 ? make(double{}) : make(float{});
}

}  // namespace cugrade::emulator
