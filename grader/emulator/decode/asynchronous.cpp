// Asynchronous copies and memory barriers. Of the bulk copies there is only the plain one into shared memory,
// which libcu++ and Thrust choose by themselves from 9.0.

#include "emulator/decode/transfer.hpp"
#include "emulator/execute/copies.hpp"
#include "emulator/execute/memory_barrier.hpp"

namespace cugrade::emulator {
namespace {

/// The operand that limits a copy's source: a count of bytes, or a predicate that says to read none.
Value read_source_size(Statement& statement, Value whole) {
  Lexer ahead = statement.body().lexer;
  if (!ahead.accept(",")) return whole;
  const bool is_negated = ahead.accept("!");
  const std::optional<Value> named = statement.body().scopes.register_named(ahead.next());
  if (statement.mentions("cache_hint") && ahead.peek() != ",") return whole;
  if (!is_negated && (!named || named->width != Width::predicate)) return statement.source(u32_type);
  return select(statement, statement.constant(0, Width::narrow), whole, statement.source(predicate_type));
}

/// An ordinary load, then a store that lands later.
void decode_grouped_copy(Statement& statement) {
  statement.need_one_of({".ca", ".cg"});
  statement.need_one_of({".global"});
  const AddressOperand target = shared_address(statement, take_space(statement));
  AccessForm form{.space = Space::global, .element_size = 4};
  const AddressOperand source = statement.address(form);
  const Value whole = statement.source(u32_type);
  const u64 size = statement.body().linker.value_of(whole.slot).value_or(0);
  Statement::require(size == 4 || size == 8 || size == 16);
  form.elements = size / 4;
  const Value source_size = read_source_size(statement, whole);
  skip_cache_hints(statement);

  std::vector<Value> words(form.elements);
  for (Value& word : words) word = statement.temporary(Width::narrow);
  if (source_size.slot == whole.slot) {
    emit_access(statement, load_handlers(form.space, u32_type), form, source, words, {});
  } else {
    emit_access(statement, at_every_level(load_leading_bytes), form, source, words, {source_size});
  }
  form.space = Space::shared;
  emit_access(statement, at_every_level(start_copy), form, target, {}, words);
}

void decode_bulk_copy(Statement& statement) {
  if (statement.mentions(".prefetch.L2")) return decode_nothing(statement);
  Statement::require(!statement.mentions(".tensor"));
  statement.need_one_of({".mbarrier::complete_tx::bytes"});
  statement.need_one_of({".global"});
  const AddressOperand target = shared_address(statement, take_space(statement));
  AccessForm global{.space = Space::global};
  const Value source = whole_address(statement, statement.address(global));
  const Value size = statement.source(u32_type);
  const Value barrier = whole_address(statement, shared_address(statement, Space::shared));
  skip_cache_hints(statement);
  emit_access(statement, at_every_level(start_bulk_copy),
              {.space = Space::shared, .element_size = 4, .elements = 4}, target, {},
              {source, size, barrier});
}

void emit_barrier_update(Statement& statement, AddressOperand barrier, Value state, Value arrivals,
                         Value bytes, std::uint8_t updates) {
  const Value result = statement.result_in(state, Width::wide);
  emit_access(statement, at_every_level(update_memory_barrier), memory_barrier_form, barrier, {&result, 1},
              {arrivals, bytes});
  statement.last_emitted().variant = updates;
}

void decode_arrival_after_copies(Statement& statement) {
  statement.need_one_of({".arrive"});
  statement.need_one_of({".b64"});
  emit_barrier_update(statement, shared_address(statement, take_space(statement)), {},
                      statement.constant(1, Width::narrow), statement.constant(0, Width::narrow),
                      statement.take(".noinc") ? follows_copies : follows_copies | raises_count);
}

void decode_copy(Statement& statement) {
  statement.need_one_of({".async"});
  if (statement.take(".bulk")) return decode_bulk_copy(statement);
  if (statement.take(".mbarrier")) return decode_arrival_after_copies(statement);
  const bool waits_for_all = statement.take(".wait_all"), commits = statement.take(".commit_group"),
             waits = statement.take(".wait_group");
  if (!waits_for_all && !commits && !waits) return decode_grouped_copy(statement);
  if (!waits) statement.emit(at_every_level(commit_copies), {}, {});
  if (commits) return;
  const Value spared_groups = waits ? statement.source(u32_type) : statement.constant(0, Width::narrow);
  statement.emit(at_every_level(wait_for_copies), {}, {&spared_groups, 1});
}

void decode_arrival(Statement& statement, Space space, bool drops) {
  statement.take(".noComplete");
  const Value state = statement.destination();
  const AddressOperand barrier = shared_address(statement, space);
  Value arrivals = statement.constant(1, Width::narrow), bytes = statement.constant(0, Width::narrow);
  if (statement.has_operand()) (statement.take(".expect_tx") ? bytes : arrivals) = statement.source(u32_type);
  emit_barrier_update(statement, barrier, state, arrivals, bytes, drops ? drops_out : 0);
}

void decode_byte_count(Statement& statement, Space space, bool completes) {
  const AddressOperand barrier = shared_address(statement, space);
  Value bytes = statement.source(u32_type);
  if (completes) bytes = statement.apply(lane_by_lane([](u32 count) { return -count; }), {bytes});
  emit_barrier_update(statement, barrier, {}, statement.constant(0, Width::narrow), bytes, 0);
}

void decode_phase_test(Statement& statement, Space space) {
  const Value result = statement.result_in(statement.destination(), Width::predicate);
  const AddressOperand barrier = shared_address(statement, space);
  const Value parity = statement.take(".parity")
                           ? statement.source(u32_type)
                           : statement.apply(lane_by_lane([](u64 state) { return parity_of_state(state); }),
                                             {statement.source(u64_type)});
  // How long try_wait may sleep is only a hint.
  if (statement.has_operand()) statement.source(u32_type);
  emit_access(statement, at_every_level(test_memory_barrier), memory_barrier_form, barrier, {&result, 1},
              {parity});
}

void decode_memory_barrier(Statement& statement) {
  statement.need_one_of({".b64"});
  statement.take_one_of({".relaxed", ".acquire", ".release"});
  take_scope(statement);
  const Space space = take_space(statement);
  if (statement.take(".inval")) return decode_nothing(statement);
  if (statement.take_one_of({".test_wait", ".try_wait"})) return decode_phase_test(statement, space);
  if (const auto arrival = statement.take_one_of({".arrive", ".arrive_drop"}))
    return decode_arrival(statement, space, arrival == 1);
  if (const auto count = statement.take_one_of({".expect_tx", ".complete_tx"}))
    return decode_byte_count(statement, space, count == 1);
  if (statement.need_one_of({".init", ".pending_count"}) == 0) {
    const AddressOperand barrier = shared_address(statement, space);
    return emit_access(statement, at_every_level(initialise_memory_barrier), memory_barrier_form, barrier, {},
                       {statement.source(u32_type)});
  }
  const Value destination = statement.destination();
  statement.assign(destination,
                   statement.apply(lane_by_lane([](u64 state) { return pending_count_of_state(state); }),
                                   {statement.source(u64_type)}));
}

}  // namespace

void add_asynchronous_decoders(Decoders& decoders) {
  decoders.insert({{"cp", decode_copy}, {"mbarrier", decode_memory_barrier}});
}

}  // namespace cugrade::emulator
