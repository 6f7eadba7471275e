#include "emulator/decode/statement.hpp"

#include <algorithm>
#include <cfenv>

#include "emulator/execute/access.hpp"

namespace cugrade::emulator {
namespace {

void run_with_rounding(Warp& warp, const Instruction& instruction, Lanes lanes) {
  static constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[instruction.variant]);
  reinterpret_cast<Handler>(instruction.immediate)(warp, instruction, lanes);
  std::fesetround(FE_TONEAREST);
}

void move_predicate(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Lanes flip = instruction.immediate;
  write_predicate(warp.predicate(instruction.slots[0]), warp.predicate(instruction.slots[1]) ^ flip, lanes);
}

struct FrameAddress {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const u32 address = warp.frame->local_base + instruction.immediate;
    write_row(warp.row<u32>(instruction.slots[0]), lanes, [=](unsigned) { return address; });
  }
};

}  // namespace

Operation move_operation(Width width) {
  if (width == Width::predicate) return {at_every_level(move_predicate), width, {width}, 1};
  return width == Width::wide ? vectorised([](u64 a) { return a; }) : vectorised([](u32 a) { return a; });
}

Statement::Statement(BodyContext& body, std::string_view opcode, const Instruction& pattern)
    : body_(body), opcode_(opcode), pattern_(pattern) {
  while (body.lexer.kind() == Lexer::Kind::directive) modifiers_.push_back(body.lexer.next());
  const std::string_view last = modifiers_.empty() ? opcode : modifiers_.back();
  pattern_.opcode = {opcode.data(), last.data() + last.size()};
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Statement::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (unsigned i = 0; i < modifiers.size(); ++i) {
    if (take(modifiers.begin()[i])) return i;
  }
  return std::nullopt;
}

std::optional<unsigned> Statement::take_leftmost_of(std::initializer_list<std::string_view> modifiers) {
  const auto found =
      std::find_first_of(modifiers_.begin(), modifiers_.end(), modifiers.begin(), modifiers.end());
  if (found == modifiers_.end()) return std::nullopt;
  const unsigned index = std::find(modifiers.begin(), modifiers.end(), *found) - modifiers.begin();
  modifiers_.erase(found);
  return index;
}

unsigned Statement::need_one_of(std::initializer_list<std::string_view> modifiers) {
  const std::optional<unsigned> index = take_one_of(modifiers);
  if (!index) refuse();
  return *index;
}

void Statement::ignore_starting_with(std::string_view prefix) {
  std::erase_if(modifiers_, [=](std::string_view modifier) { return modifier.starts_with(prefix); });
}

std::optional<Rounding> Statement::take_rounding() {
  const std::optional<unsigned> index = take_one_of({".rn", ".rz", ".rm", ".rp"});
  return index ? std::optional(static_cast<Rounding>(*index)) : std::nullopt;
}

Type Statement::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const Type type = type_named(modifier);
    if (type.bits != 0 && take(modifier)) return type;
  }
  refuse();
}

Lexer& Statement::start_operand() {
  if (!std::exchange(is_first_operand_, false)) body_.lexer.expect(",");
  return body_.lexer;
}

Value Statement::read_destination() {
  const std::string_view name = body_.lexer.expect(Lexer::Kind::word, "a register");
  if (name == "_") return {};
  const std::optional<Value> value = body_.scopes.register_named(name);
  if (!value) fail("there is no register " + std::string(name));
  return *value;
}

Value Statement::destination() {
  start_operand();
  return read_destination();
}

Value Statement::second_destination() { return body_.lexer.accept("|") ? read_destination() : Value{}; }

std::vector<Value> Statement::destinations() {
  if (!start_operand().accept("{")) return {read_destination()};
  std::vector<Value> values{read_destination()};
  while (body_.lexer.accept(",")) values.push_back(read_destination());
  body_.lexer.expect("}");
  return values;
}

std::uint64_t Statement::read_offset() {
  return body_.lexer.accept("+") || body_.lexer.peek() == "-" ? read_literal(body_.lexer).bits : 0;
}

Value Statement::read_source(Type type) {
  Lexer& lexer = body_.lexer;
  const Width width = width_of_type(type);
  const bool is_negated = lexer.accept("!");
  if (is_negated && width != Width::predicate) refuse();
  if (lexer.kind() != Lexer::Kind::word) {
    // Inline assembly can hold constant expressions.
    require(lexer.peek() != "(" && lexer.peek() != "~");
    const std::uint64_t bits = read_literal(lexer).as(type);
    return constant(is_negated ? bits == 0 : bits, width);
  }
  const std::string_view name = lexer.next();
  if (const std::optional<Value> value = body_.scopes.register_named(name)) {
    if (!is_negated) return *value;
    const Value negated = apply(move_operation(Width::predicate), {*value});
    last_emitted().immediate = all_lanes;
    return negated;
  }
  if (const std::optional<Value> value = special_register(*this, name)) return *value;
  const std::optional<Value> address = width == Width::predicate ? std::nullopt : address_of(name, width);
  if (!address && name[0] == '%') refuse(std::string(name));
  if (!address) fail("nothing is called " + std::string(name));
  const std::uint64_t offset = read_offset();
  return offset == 0 ? *address : apply(add_operation(type), {*address, constant(offset, width)});
}

Value Statement::source(Type type) {
  start_operand();
  return resized(read_source(type), width_of_type(type));
}

Value Statement::extended_source(Type type) { return extended(source(type), type); }

std::vector<Value> Statement::sources(Type type) {
  if (!start_operand().accept("{")) return {read_source(type)};
  std::vector<Value> values{read_source(type)};
  while (body_.lexer.accept(",")) values.push_back(read_source(type));
  body_.lexer.expect("}");
  return values;
}

std::optional<Value> Statement::address_of(std::string_view name, Width width) {
  LoadedModule& module = body_.linker.module();
  const Symbol* symbol = body_.scopes.symbol_named(name);
  const Variable* variable = symbol != nullptr ? &symbol->variable : module.declaration(name);
  if (variable != nullptr && variable->is_opaque) refuse("a texture or surface reference");
  if (variable != nullptr && variable->space == Space::shared)
    return Value{body_.linker.shared_address(*variable, width), width};
  if (symbol != nullptr && !symbol->is_in_frame) return constant(symbol->offset, width);
  if (symbol != nullptr) {
    const Value address = apply({ForEachLevel<FrameAddress>::handlers}, {});
    last_emitted().immediate = symbol->offset;
    last_emitted().takes_frame_address = true;
    return resized(address, width);
  }
  if (const std::optional<Address> address = module.address_of(name)) return constant(*address, width);
  if (variable != nullptr) refuse("the external variable " + std::string(name));
  return std::nullopt;
}

Space Statement::space_of(std::string_view name) const {
  if (const Symbol* symbol = body_.scopes.symbol_named(name))
    return symbol->is_in_frame ? Space::local : symbol->variable.space;
  const Variable* variable = body_.linker.module().declaration(name);
  return variable != nullptr ? variable->space : Space::generic;
}

AddressOperand Statement::address(AccessForm& form) {
  Lexer& lexer = start_operand();
  lexer.expect("[");
  const bool is_register = body_.scopes.register_named(lexer.peek()).has_value();
  form.is_parameter = form.space == Space::parameter;
  // Only a kernel's parameters are not in its frame.
  if (form.is_parameter && is_register && !body_.is_kernel) form.space = Space::local;
  if (!is_register && (form.is_parameter || form.space == Space::generic))
    form.space = space_of(lexer.peek());
  const Type type = has_narrow_addresses(form.space) ? u32_type : u64_type;
  AddressOperand operand;
  if (const std::optional<Value> symbol =
          is_register ? std::nullopt : address_of(lexer.peek(), width_of_type(type))) {
    lexer.next();
    operand.base = *symbol;
  } else {
    operand.base = resized(read_source(type), width_of_type(type));
  }
  operand.offset = read_offset();
  lexer.expect("]");
  return operand;
}

Value Statement::open_object() {
  start_operand().expect("[");
  return resized(read_source(u64_type), Width::wide);
}

Value Statement::constant(std::uint64_t bits, Width width) {
  return {body_.linker.constant(bits, width), width};
}

Instruction Statement::instruction_with(std::span<const Value> results,
                                        std::span<const Value> sources) const {
  Instruction instruction = pattern_;
  for (const Value& value : results) instruction.slots.at(instruction.slot_count++) = value.slot;
  for (const Value& value : sources) instruction.slots.at(instruction.slot_count++) = value.slot;
  instruction.result_count = results.size();
  return instruction;
}

Instruction& Statement::emit(const Handlers& handlers, std::span<const Value> results,
                             std::span<const Value> sources) {
  Instruction& instruction = emitted_.emplace_back(instruction_with(results, sources));
  instruction.run = handlers[static_cast<std::size_t>(body_.linker.module().vector_level())];
  return instruction;
}

Value Statement::apply(const Operation& operation, std::initializer_list<Value> sources) {
  const auto fits = [](const Value& value, Width width) { return value.width == width; };
  if (!std::equal(sources.begin(), sources.end(), operation.sources.begin(),
                  operation.sources.begin() + operation.source_count, fits)) {
    fail("the operands do not fit " + std::string(full_opcode()));
  }
  const Value result = temporary(operation.result);
  emit(operation.handlers, {&result, 1}, sources);
  return result;
}

void Statement::round_last(Rounding rounding) {
  if (rounding == Rounding::nearest) return;
  Instruction& instruction = last_emitted();
  instruction.immediate = reinterpret_cast<std::uintptr_t>(std::exchange(instruction.run, run_with_rounding));
  instruction.variant = static_cast<std::uint8_t>(rounding);
}

Value Statement::resized(Value value, Width width, bool is_signed) {
  if (value.width == width) return value;
  if (value.width == Width::predicate || width == Width::predicate)
    fail("a predicate and a number are mixed up");
  if (width == Width::narrow) return apply(vectorised([](u64 a) { return static_cast<u32>(a); }), {value});
  return apply(
      is_signed ? vectorised([](s32 a) { return s64{a}; }) : vectorised([](u32 a) { return u64{a}; }),
      {value});
}

Value Statement::extended(Value value, Type type) {
  if (type.bits >= 32 || !type.is_integer()) return value;
  const Value unused_bits = constant(32 - type.bits, Width::narrow);
  return apply(type.is_signed()
                   ? vectorised([](u32 a, u32 shift) { return static_cast<s32>(a << shift) >> shift; })
                   : vectorised([](u32 a, u32 shift) { return a << shift >> shift; }),
               {value, unused_bits});
}

void Statement::assign(Value destination, Value value, bool is_signed) {
  if (destination.slot == false_slot) return;
  value = resized(value, destination.width, is_signed);
  const bool is_fresh = !emitted_.empty() && last_emitted().result_count == 1 &&
                        last_emitted().slots[0] == value.slot &&
                        body_.draft.registers[value.slot].is_temporary;
  if (!is_fresh) {
    apply(move_operation(value.width), {value});
    last_emitted().variant = static_cast<std::uint8_t>(Fusable::copy);
  }
  last_emitted().slots[0] = destination.slot;
}

Value Statement::result_in(Value destination, Width width) {
  if (destination.slot == false_slot) return temporary(width);
  if (destination.width != width) fail("the result does not fit " + std::string(full_opcode()));
  return destination;
}

BasicBlock& Statement::end_block(Exit exit, std::span<const Value> results, std::span<const Value> sources) {
  return ending_.emplace(BasicBlock{.last = instruction_with(results, sources), .exit = exit});
}

void Statement::protect_guard() {
  if (pattern_.guard == false_slot) return;
  const Slot guard = std::exchange(pattern_.guard, false_slot);
  const Lanes flip = std::exchange(pattern_.guard_flip, all_lanes);
  pattern_.guard = apply(move_operation(Width::predicate), {{guard, Width::predicate}}).slot;
  pattern_.guard_flip = flip;
}

bool Statement::finish() {
  require(modifiers_.empty() && !has_operand());
  body_.lexer.expect(";");
  return append();
}

bool Statement::append() {
  BasicBlock& block = body_.draft.blocks.back();
  block.body.insert(block.body.end(), emitted_.begin(), emitted_.end());
  if (!ending_) return false;
  block.last = ending_->last;
  block.exit = ending_->exit;
  block.table = std::move(ending_->table);
  block.call = std::move(ending_->call);
  return true;
}

}  // namespace cugrade::emulator
