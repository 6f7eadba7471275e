// Jumps, calls, barriers, warp-wide operations and fences.

#include "emulator/decode/transfer.hpp"

namespace cugrade::emulator {
namespace {

void decode_branch(Statement& statement) {
  statement.take(".uni");
  const std::string_view label = statement.start_operand().expect(Lexer::Kind::word, "a label");
  statement.end_block(Exit::jump).table.push_back(statement.body().scopes.refer_to_label(label));
}

void decode_indexed_branch(Statement& statement) {
  statement.take(".uni");
  statement.need_one_of({".idx"});
  const Value index = statement.source(u32_type);
  const auto& tables = statement.body().jump_tables;
  const auto table = tables.find(statement.start_operand().next());
  if (table == tables.end()) statement.fail("there is no such list of branch targets");
  statement.end_block(Exit::jump_table, {}, {&index, 1}).table = table->second;
}

void decode_return(Statement& statement) {
  statement.take(".uni");
  const bool ends_thread = statement.body().is_kernel || statement.opcode() == "exit";
  statement.end_block(ends_thread ? Exit::leave_kernel : Exit::leave_function);
}

std::vector<LocalRange> read_call_list(Statement& statement) {
  Lexer& lexer = statement.body().lexer;
  std::vector<LocalRange> ranges;
  while (!lexer.accept(")")) {
    if (!ranges.empty()) lexer.expect(",");
    const Symbol* symbol = statement.body().scopes.symbol_named(lexer.peek());
    Statement::require(symbol != nullptr && symbol->is_in_frame);
    lexer.next();
    ranges.push_back({symbol->offset, static_cast<std::uint32_t>(symbol->variable.size)});
  }
  return ranges;
}

void decode_call(Statement& statement) {
  statement.take(".uni");
  BodyContext& body = statement.body();
  Call call;
  if (body.lexer.accept("(")) {
    call.results = read_call_list(statement);
    body.lexer.expect(",");
  }
  const auto& functions = body.linker.module().outline().functions;
  std::vector<Value> pointer;
  if (const auto callee = functions.find(body.lexer.peek()); callee != functions.end()) {
    if (callee->second.is_kernel) statement.fail("a kernel cannot be called");
    body.lexer.next();
    call.callee = &body.linker.function(callee->second);
  } else {
    pointer.push_back(statement.source(u64_type));
    body.linker.need_every_function();
  }
  while (body.lexer.accept(",")) {
    if (body.lexer.accept("(")) {
      call.arguments = read_call_list(statement);
    } else {
      body.lexer.expect(Lexer::Kind::word, "a prototype");
    }
  }
  statement.end_block(Exit::call, {}, pointer).call = std::move(call);
}

void run_trap(Warp& warp, const Instruction& instruction, Lanes lanes) {
  end_launch(warp, instruction, first_lane(lanes), Ending::trap, "trap");
}

/// Ends the block with the slots that execute/meeting.hpp lists.
void end_with_warp_function(Statement& statement, WarpFunction function, Value result, Value predicate,
                            std::initializer_list<Value> sources) {
  const Value results[] = {statement.result_in(result, Width::narrow),
                           statement.result_in(predicate, Width::predicate)};
  statement.end_block(Exit::warp_operation, results, sources).last.variant =
      static_cast<std::uint8_t>(function);
}

WarpFunction function_after(WarpFunction first, unsigned index) {
  return static_cast<WarpFunction>(static_cast<unsigned>(first) + index);
}

void decode_barrier(Statement& statement) {
  if (statement.take(".warp")) {
    statement.need_one_of({".sync"});
    return end_with_warp_function(statement, WarpFunction::sync, {}, {}, {statement.source(u32_type)});
  }
  Statement::require(!statement.mentions(".cluster"));
  statement.take(".cta");
  statement.take(".aligned");
  const unsigned form = statement.need_one_of({".sync", ".arrive", ".red"});
  const bool reduces = form == 2;
  const auto kind =
      static_cast<BarrierKind>(form + (reduces ? statement.need_one_of({".popc", ".and", ".or"}) : 0));
  Value count, truth, predicate;
  if (reduces) {
    statement.take_type();
    (kind == BarrierKind::count ? count : truth) = statement.destination();
  }
  const Value barrier = statement.source(u32_type);
  Value threads = statement.constant(0, Width::narrow);
  // The thread count is optional, and stands before the predicate.
  Lexer ahead = statement.body().lexer;
  if (ahead.accept(",") && !ahead.accept("!") && (ahead.next(), ahead.peek() == "," || !reduces)) {
    threads = statement.source(u32_type);
  }
  if (reduces) predicate = statement.source(predicate_type);
  const Value results[] = {statement.result_in(count, Width::narrow),
                           statement.result_in(truth, Width::predicate)};
  const Value sources[] = {barrier, threads, predicate};
  statement.end_block(Exit::barrier, results, sources).last.variant = static_cast<std::uint8_t>(kind);
}

void decode_shuffle(Statement& statement) {
  statement.need_one_of({".sync"});
  statement.need_one_of({".b32"});
  const unsigned mode = statement.need_one_of({".up", ".down", ".bfly", ".idx"});
  const Value result = statement.destination(), predicate = statement.second_destination();
  const Value value = statement.source(u32_type), lane = statement.source(u32_type),
              clamp = statement.source(u32_type);
  end_with_warp_function(statement, function_after(WarpFunction::shuffle_up, mode), result, predicate,
                         {statement.source(u32_type), value, lane, clamp});
}

void decode_vote(Statement& statement) {
  statement.need_one_of({".sync"});
  statement.take_type();
  const WarpFunction function =
      function_after(WarpFunction::vote_all, statement.need_one_of({".all", ".any", ".uni", ".ballot"}));
  Value ballot, truth;
  (function == WarpFunction::vote_ballot ? ballot : truth) = statement.destination();
  const Value predicate = statement.source(predicate_type);
  end_with_warp_function(statement, function, ballot, truth, {statement.source(u32_type), predicate});
}

void decode_match(Statement& statement) {
  statement.need_one_of({".sync"});
  const WarpFunction function =
      function_after(WarpFunction::match_any, statement.need_one_of({".any", ".all"}));
  const Value result = statement.destination(), predicate = statement.second_destination();
  const Value key = statement.resized(statement.source(statement.take_type()), Width::wide);
  end_with_warp_function(statement, function, result, predicate, {statement.source(u32_type), key});
}

void decode_reduction(Statement& statement) {
  statement.need_one_of({".sync"});
  const Type type = statement.take_type();
  Statement::require(type.is_integer());
  const unsigned index = statement.need_one_of({".add", ".and", ".or", ".xor", ".min", ".max"});
  WarpFunction function = function_after(WarpFunction::reduce_add, index);
  if (type.is_signed() && function >= WarpFunction::reduce_minimum) function = function_after(function, 2);
  const Value result = statement.destination(), value = statement.source(u32_type);
  end_with_warp_function(statement, function, result, {}, {statement.source(u32_type), value});
}

void decode_election(Statement& statement) {
  statement.need_one_of({".sync"});
  const Value leader = statement.destination(), is_leader = statement.second_destination();
  end_with_warp_function(statement, WarpFunction::elect, leader, is_leader,
                         {statement.source(u32_type), Value{}});
}

void run_active_mask(Warp& warp, const Instruction& instruction, Lanes lanes) {
  write_row(warp.row<u32>(instruction.slots[0]), lanes, [=](unsigned) { return lanes; });
}

void decode_active_mask(Statement& statement) {
  statement.need_one_of({".b32"});
  const Value destination = statement.destination();
  statement.assign(destination, statement.apply({at_every_level(run_active_mask)}, {}));
}

// Everything happens as if in order, so only observers have a use for a fence.
void run_fence(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for (Observer* observer : warp.run->observers)
    observer->fenced(warp.actor(instruction, lanes), instruction.access.scope);
}

void decode_fence(Statement& statement) {
  // These order one thread's accesses by different paths of a card, and none with another thread's.
  if (statement.mentions(".proxy") || statement.mentions(".mbarrier_init")) return decode_nothing(statement);
  statement.take_one_of({".sc", ".acq_rel", ".acquire", ".release"});
  statement.ignore_starting_with(".sync_restrict");
  statement.take(".gl");
  const Scope scope = take_scope(statement).value_or(Scope::device);
  statement.emit(at_every_level(run_fence), {}, {}).access = {.scope = scope, .polls = true};
}

void run_sleep(Warp& warp, const Instruction& instruction, Lanes lanes) {
  constexpr u32 longest_sleep = 1'000'000;
  warp.run->require_order();
  warp.run->device.cycles += std::min(warp.row<u32>(instruction.slots[0])[first_lane(lanes)], longest_sleep);
}

void decode_sleep(Statement& statement) {
  statement.need_one_of({".u32"});
  const Value nanoseconds = statement.source(u32_type);
  statement.emit(at_every_level(run_sleep), {}, {&nanoseconds, 1}).access.polls = true;
}

/// A cache policy is only ever handed to accesses, which ignore it.
void decode_cache_policy(Statement& statement) {
  statement.assign(statement.destination(), statement.constant(0, Width::wide));
  decode_nothing(statement);
}

}  // namespace

void end_with_whole_warp(Statement& statement) {
  end_with_warp_function(statement, WarpFunction::sync, {}, {},
                         {statement.constant(all_lanes, Width::narrow)});
}

void decode_nothing(Statement& statement) {
  statement.ignore_starting_with(".");
  while (statement.has_operand()) statement.body().lexer.next();
}

void add_control_decoders(Decoders& decoders) {
  const Decoder trap = [](Statement& statement) { statement.emit(at_every_level(run_trap), {}, {}); };
  decoders.insert({{"bra", decode_branch},
                   {"brx", decode_indexed_branch},
                   {"ret", decode_return},
                   {"exit", decode_return},
                   {"call", decode_call},
                   {"trap", trap},
                   {"brkpt", trap},
                   {"bar", decode_barrier},
                   {"barrier", decode_barrier},
                   {"shfl", decode_shuffle},
                   {"vote", decode_vote},
                   {"match", decode_match},
                   {"redux", decode_reduction},
                   {"elect", decode_election},
                   {"activemask", decode_active_mask},
                   {"membar", decode_fence},
                   {"fence", decode_fence},
                   {"nanosleep", decode_sleep},
                   {"prefetch", decode_nothing},
                   {"prefetchu", decode_nothing},
                   {"createpolicy", decode_cache_policy},
                   {"applypriority", decode_nothing},
                   {"discard", decode_nothing},
                   // A launch starts only when the one before it has ended.
                   {"griddepcontrol", decode_nothing},
                   {"pmevent", decode_nothing}});
}

}  // namespace cugrade::emulator
