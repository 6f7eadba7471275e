// Moves, loads, stores, atomics and address conversions.

#include "emulator/decode/transfer.hpp"

namespace cugrade::emulator {
namespace {

Value shifted_right(Statement& statement, Value value, unsigned bits) {
  if (bits == 0) return value;
  return statement.apply(value.width == Width::wide
                             ? vectorised([](u64 a, u32 shift) { return static_cast<u32>(a >> shift); })
                             : vectorised([](u32 a, u32 shift) { return a >> shift; }),
                         {value, statement.constant(bits, Width::narrow)});
}

void decode_move(Statement& statement) {
  const Type type = statement.take_type();
  const std::vector<Value> destinations = statement.destinations(), sources = statement.sources(type);
  const std::size_t parts = std::max(destinations.size(), sources.size());
  Statement::require(parts == 1 || ((parts == 2 || parts == 4) && type.bits >= 8 * parts));
  const Value value = sources.size() == 1 ? statement.resized(sources[0], width_of_type(type))
                                          : packed(statement, sources, type.bits);
  if (destinations.size() == 1) return statement.assign(destinations[0], value);
  // The lowest part comes last, as it alone can use up the value.
  for (std::size_t i = parts; i-- > 0;)
    statement.assign(destinations[i], shifted_right(statement, value, i * type.bits / parts));
}

AccessForm take_access_form(Statement& statement, Type type, Ordering plain) {
  Statement::require(!type.is_predicate());
  AccessForm form{.space = take_space(statement), .element_size = static_cast<std::uint8_t>(type.bits / 8)};
  const auto ordering =
      statement.take_one_of({".weak", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel"});
  form.ordering = ordering ? static_cast<Ordering>(*ordering) : plain;
  form.scope = take_scope(statement).value_or(Scope::device);
  if (const auto vector = statement.take_one_of({".v2", ".v4", ".v8"})) form.elements = 2 << *vector;
  // Loads that go past the first cache are the older way to poll.
  if (statement.take_one_of({".cg", ".cv"}) && !ordering) form.polls = true;
  statement.take_one_of({".ca", ".cs", ".lu", ".wb", ".wt"});
  statement.take_one_of({".nc", ".mmio"});
  return form;
}

template <class Word>
struct LoadKernelParameter {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    Word value;
    std::memcpy(&value, warp.run->parameters.data() + instruction.immediate, sizeof value);
    write_row(warp.row<Word>(instruction.slots[0]), lanes, [=](unsigned) { return value; });
  }
};

/// Every warp starts with these loads, so they skip the checks that the decoder can make.
bool emit_kernel_parameter(Statement& statement, const AccessForm& form, AddressOperand address,
                           Value result) {
  const Linker& linker = statement.body().linker;
  const std::optional<std::uint64_t> base = linker.value_of(address.base.slot);
  if (form.space != Space::parameter || !base || form.elements != 1 || form.element_size < 4) return false;
  const std::uint64_t offset = static_cast<u32>(*base + address.offset);
  if (offset + form.size() > linker.kernel().parameter_bytes) return false;
  statement
      .emit(result.width == Width::wide ? ForEachLevel<LoadKernelParameter<u64>>::handlers
                                        : ForEachLevel<LoadKernelParameter<u32>>::handlers,
            {&result, 1}, {})
      .immediate = offset;
  return true;
}

/// A load into `values`, or a store of them. From 10.0 it can be 32 bytes wide, and then goes in halves.
void emit_transfer(Statement& statement, AccessKind kind, Type type, AccessForm form, AddressOperand address,
                   std::span<const Value> values) {
  if (form.size() > widest_access) {
    emit_alignment_check(statement, form, kind, address);
    form.elements /= 2;
    emit_transfer(statement, kind, type, form, address, values.first(form.elements));
    return emit_transfer(statement, kind, type, form, {address.base, address.offset + form.size()},
                         values.last(form.elements));
  }
  Statement::require(form.elements <= 4);
  if (kind == AccessKind::load)
    return emit_access(statement, load_handlers(form.space, type), form, address, values, {});
  emit_access(statement, store_handlers(form.space, type), form, address, {}, {values.begin(), values.end()});
}

void decode_load(Statement& statement) {
  const Type type = statement.take_type();
  AccessForm form = take_access_form(statement, type, Ordering::weak);
  const std::vector<Value> destinations = statement.destinations();
  if (destinations.size() != form.elements) statement.fail("a load has the wrong number of registers");
  const AddressOperand address = statement.address(form);
  skip_cache_hints(statement);
  const bool needs_sign = type.is_signed() && type.bits < 32;
  std::vector<Value> results;
  for (const Value& destination : destinations) {
    const bool fits = destination.width == width_of_type(type) && !needs_sign &&
                      (form.size() <= widest_access || destination.slot != address.base.slot);
    results.push_back(fits ? destination : statement.temporary(width_of_type(type)));
  }
  if (!emit_kernel_parameter(statement, form, address, results[0])) {
    emit_transfer(statement, AccessKind::load, type, form, address, results);
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].slot == destinations[i].slot) continue;
    statement.assign(destinations[i], needs_sign ? statement.extended(results[i], type) : results[i],
                     type.is_signed());
  }
}

void decode_store(Statement& statement) {
  const Type type = statement.take_type();
  AccessForm form = take_access_form(statement, type, Ordering::weak);
  const AddressOperand address = statement.address(form);
  Statement::require(form.space != Space::parameter && form.space != Space::constant);
  std::vector<Value> values = statement.sources(type);
  if (values.size() != form.elements) statement.fail("a store has the wrong number of values");
  skip_cache_hints(statement);
  for (Value& value : values) value = statement.resized(value, width_of_type(type));
  emit_transfer(statement, AccessKind::store, type, form, address, values);
}

void decode_atomic(Statement& statement) {
  const Type type = statement.take_type();
  const auto operation = static_cast<AtomicOperation>(statement.need_one_of(
      {".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor", ".exch", ".cas"}));
  statement.take(".noftz");
  AccessForm form = take_access_form(statement, type, Ordering::relaxed);
  const Handler handler = atomic_handler(operation, type);
  Statement::require(handler != nullptr);
  const std::vector<Value> destinations =
      statement.opcode() == "atom" ? statement.destinations() : std::vector<Value>(form.elements);
  AddressOperand address = statement.address(form);
  const std::vector<Value> operands = statement.sources(type);
  if (destinations.size() != form.elements || operands.size() != form.elements)
    statement.fail("an atomic has the wrong number of registers");
  std::optional<Value> replacement;
  if (operation == AtomicOperation::compare_and_swap) replacement = statement.source(type);
  skip_cache_hints(statement);

  // Each element of a vector is an atomic of its own.
  const bool is_vector = form.elements > 1;
  if (is_vector) emit_alignment_check(statement, form, AccessKind::atomic, address);
  form.elements = 1;
  std::vector<Value> results;
  for (std::size_t i = 0; i < operands.size(); ++i, address.offset += form.element_size) {
    const Value operand = statement.resized(operands[i], width_of_type(type));
    const bool is_needed_later = is_vector && std::any_of(operands.begin(), operands.end(), [&](Value other) {
                                   return other.slot == destinations[i].slot;
                                 });
    results.push_back(statement.result_in(is_needed_later ? Value{} : destinations[i], width_of_type(type)));
    emit_access(statement, at_every_level(handler), form, address, {&results.back(), 1},
                {operand, replacement.value_or(operand)});
    statement.last_emitted().variant = static_cast<std::uint8_t>(operation);
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].slot != destinations[i].slot) statement.assign(destinations[i], results[i]);
  }
}

void run_alignment_check(Warp& warp, const Instruction& instruction, Lanes lanes) {
  AccessForm form = instruction.access;
  form.element_size = std::exchange(form.elements, 1);
  const Addresses addresses = addresses_of(warp, instruction);
  for (const unsigned lane : each_lane(lanes))
    require_aligned(warp, instruction, form, static_cast<AccessKind>(instruction.variant), addresses[lane],
                    lane);
}

Address window_of(Space space) {
  if (space == Space::shared) return shared_window;
  if (space == Space::local) return local_window;
  return space == Space::parameter ? parameter_window : 0;
}

void decode_address_conversion(Statement& statement) {
  const bool is_from_generic = statement.take(".to");
  const Address window = window_of(take_space(statement));
  statement.need_one_of({".u64"});
  const Value destination = statement.destination(), address = statement.source(u64_type);
  if (window == 0) return statement.assign(destination, address);
  const Value shift = statement.constant(is_from_generic ? -window : window, Width::wide);
  statement.assign(destination, statement.apply(add_operation(u64_type), {address, shift}));
}

void run_space_test(Warp& warp, const Instruction& instruction, Lanes lanes) {
  Lanes result = 0;
  for (const unsigned lane : each_lane(lanes)) {
    auto [space, address] = resolved(Space::generic, warp.row<u64>(instruction.slots[1])[lane]);
    const Allocation* allocation = space == Space::global ? warp.run->memory.find(address) : nullptr;
    if (allocation != nullptr && allocation->kind == MemoryKind::constant) space = Space::constant;
    result |= Lanes{space == static_cast<Space>(instruction.variant)} << lane;
  }
  write_predicate(warp.predicate(instruction.slots[0]), result, lanes);
}

void decode_space_test(Statement& statement) {
  const Space space = take_space(statement);
  const Value destination = statement.destination();
  const Value result = statement.apply({at_every_level(run_space_test), Width::predicate, {Width::wide}, 1},
                                       {statement.source(u64_type)});
  statement.last_emitted().variant = static_cast<std::uint8_t>(space);
  statement.assign(destination, result);
}

}  // namespace

Space take_space(Statement& statement) {
  if (statement.take_one_of({".shared::cta", ".shared::cluster"})) return Space::shared;
  if (statement.take_one_of({".param::entry", ".param::func"})) return Space::parameter;
  const auto index = statement.take_one_of({".global", ".shared", ".local", ".const", ".param"});
  return index ? static_cast<Space>(*index) : Space::generic;
}

std::optional<Scope> take_scope(Statement& statement) {
  if (statement.take(".cluster")) return Scope::block;
  const auto index = statement.take_one_of({".cta", ".gpu", ".sys"});
  return index ? std::optional(static_cast<Scope>(*index)) : std::nullopt;
}

void skip_cache_hints(Statement& statement) {
  if (statement.take(".L2::cache_hint") && statement.has_operand()) statement.source(u64_type);
  statement.ignore_starting_with(".L1::");
  statement.ignore_starting_with(".L2::");
}

AddressOperand shared_address(Statement& statement, Space given_in) {
  AccessForm form{.space = given_in};
  AddressOperand address = statement.address(form);
  Statement::require(form.space == Space::shared || form.space == Space::generic);
  // A window starts at a multiple of 2^32.
  address.base = statement.resized(address.base, Width::narrow);
  return address;
}

Value whole_address(Statement& statement, AddressOperand address) {
  if (address.offset == 0) return address.base;
  return statement.apply(add_operation(address.base.width == Width::wide ? u64_type : u32_type),
                         {address.base, statement.constant(address.offset, address.base.width)});
}

void emit_access(Statement& statement, const Handlers& handlers, const AccessForm& form,
                 AddressOperand address, std::span<const Value> results, std::vector<Value> sources) {
  sources.insert(sources.begin(), address.base);
  Instruction& instruction = statement.emit(handlers, results, sources);
  instruction.access = form;
  instruction.immediate = address.offset;
}

void emit_alignment_check(Statement& statement, const AccessForm& form, AccessKind kind,
                          AddressOperand address) {
  // With no element size, the checkers do not take it for an access.
  const AccessForm bytes{.space = form.space, .elements = static_cast<std::uint8_t>(form.size())};
  emit_access(statement, at_every_level(run_alignment_check), bytes, address, {}, {});
  statement.last_emitted().variant = static_cast<std::uint8_t>(kind);
}

Value pack_halves(Statement& statement, Value lower, Value upper) {
  return statement.apply(vectorised([](u32 a, u32 b) { return (a & 0xffff) | b << 16; }), {lower, upper});
}

Value pack_words(Statement& statement, Value lower, Value upper) {
  return statement.apply(vectorised([](u32 a, u32 b) { return a | u64{b} << 32; }), {lower, upper});
}

Value packed(Statement& statement, std::span<const Value> parts, unsigned bits) {
  if (parts.size() == 1) return statement.resized(parts[0], Width::narrow);
  const Value lower = packed(statement, parts.first(parts.size() / 2), bits / 2);
  const Value upper = packed(statement, parts.last(parts.size() / 2), bits / 2);
  if (bits == 64) return pack_words(statement, lower, upper);
  if (bits == 32) return pack_halves(statement, lower, upper);
  return statement.apply(lane_by_lane([](u8 a, u8 b) -> u32 { return a | b << 8; }), {lower, upper});
}

void add_transfer_decoders(Decoders& decoders) {
  decoders.insert({{"mov", decode_move},
                   {"ld", decode_load},
                   {"ldu", decode_load},
                   {"st", decode_store},
                   {"atom", decode_atomic},
                   {"red", decode_atomic},
                   {"cvta", decode_address_conversion},
                   {"isspacep", decode_space_test},
                   {"cvt", decode_convert}});
}

}  // namespace cugrade::emulator
