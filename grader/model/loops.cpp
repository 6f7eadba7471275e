#include "model/loops.hpp"

#include <bit>
#include <map>

#include "model/opcodes.hpp"

namespace cugrade::model {
namespace {

using namespace emulator;

/// How a value changes from one iteration to the next. Each includes those before it.
enum class Growth : std::uint8_t { none, perhaps_even, any };

std::vector<const Instruction*> instructions_in(const Loop& loop) {
  std::vector<const Instruction*> codes;
  for (const BasicBlock* block = loop.first; block <= loop.last; ++block) {
    for (const Instruction* code : instructions_of(*block)) codes.push_back(code);
  }
  return codes;
}

class CounterFinder {
 public:
  CounterFinder(Loop& loop, const std::set<Slot>& lasting) : loop_(loop), lasting_(lasting) {}

  void find(const BasicBlock* blocks) {
    const std::vector<const Instruction*> codes = instructions_in(loop_);
    for (const Instruction* code : codes) {
      for (const Slot slot : registers_written_by(*code)) {
        growth_[slot] = Growth::perhaps_even;
        if (lasting_.contains(slot)) written_[slot] = Opcode{code->opcode}.is_wide();
      }
    }
    for (const Instruction* code : codes) follow(*code);
    for (const BasicBlock* block = loop_.first; block <= loop_.last; ++block) {
      for (const Instruction* code : instructions_of(*block)) follow(*code);
      const bool can_leave = block->exit != Exit::jump || !loop_.holds(blocks + block->target) ||
                             !loop_.holds(blocks + block->next);
      if (block->last.guard == false_slot || !can_leave) continue;
      for (const Instruction* comparison : deciding_[block->last.guard])
        loop_.comparisons.push_back(comparison);
    }
    for (const auto& [slot, is_wide] : written_) {
      if (growth_[slot] == Growth::perhaps_even) loop_.counters.push_back({slot, is_wide});
    }
  }

 private:
  void follow(const Instruction& code) {
    const Opcode opcode{code.opcode};
    Growth growth = Growth::none;
    std::vector<const Instruction*> deciding;
    for (const Slot slot : registers_read_by(code)) {
      growth = std::max(growth, growth_[slot]);
      if (opcode.has(".pred"))
        deciding.insert(deciding.end(), deciding_[slot].begin(), deciding_[slot].end());
    }
    const bool is_integer = !opcode.is_floating() && !opcode.has(".pred");
    if (opcode.is("setp") && is_integer && growth == Growth::perhaps_even &&
        code.slot_count >= code.result_count + 2)
      deciding = {&code};
    const bool is_linear =
        is_integer && opcode.is("add", "sub", "mov", "mul", "mad", "shl", "cvt", "cvta", "neg");
    const bool reads_memory = code.access.element_size != 0 || code.access.polls;
    if (reads_memory || (!is_linear && (growth != Growth::none || !is_integer || opcode.is("setp"))))
      growth = Growth::any;
    for (const Slot slot : registers_written_by(code)) {
      growth_[slot] = lasting_.contains(slot) ? std::max(growth_[slot], growth) : growth;
      deciding_[slot] = deciding;
    }
  }

  Loop& loop_;
  const std::set<Slot>& lasting_;
  std::map<Slot, Growth> growth_;
  /// Whether each is wide.
  std::map<Slot, bool> written_;
  /// By predicate, the comparisons that it is made of.
  std::map<Slot, std::vector<const Instruction*>> deciding_;
};

/// nvcc has unrolled a short loop four times. ptxas does so again, if its count goes by a constant.
bool is_unrolled_again(const Loop& loop) {
  constexpr std::uint32_t longest = 40;
  if (loop.first != loop.last || loop.first->length > longest || loop.comparisons.empty()) return false;
  const std::vector<Slot> compared = registers_read_by(*loop.comparisons.front());
  int loads = 0;
  bool counts_by_a_constant = false;
  for (const Instruction& code : loop.first->body) {
    loads += Opcode{code.opcode}.is("ld") && code.access.element_size != 0 ? 1 : 0;
    counts_by_a_constant |= Opcode{code.opcode}.is("add") && registers_read_by(code).size() == 1 &&
                            std::ranges::count(compared, code.slots[0]) > 0;
  }
  return loads >= 4 && counts_by_a_constant;
}

void describe(Loop& loop, bool holds_a_loop) {
  std::uint32_t length = 1;
  bool polls = false, has_a_barrier = false;
  for (const BasicBlock* block = loop.first; block <= loop.last; ++block) {
    length += block->length;
    polls |= block->polls_beyond_block;
    has_a_barrier |= block->exit == Exit::barrier;
  }
  const auto writes = [](const Instruction* code) {
    return Opcode{code->opcode}.is("st", "atom", "red") && !code->access.is_parameter;
  };
  loop.only_waits = polls && !has_a_barrier && std::ranges::none_of(instructions_in(loop), writes);
  // Long enough to cross a few sectors, a word at a time.
  loop.window = std::clamp(std::bit_floor(512 / length), length > 256 ? 2U : 4U, holds_a_loop ? 4U : 32U);
  loop.unrolling = is_unrolled_again(loop) ? 4 : 1;
}

}  // namespace

std::vector<const Instruction*> instructions_of(const BasicBlock& block) {
  std::vector<const Instruction*> codes;
  codes.reserve(block.body.size() + 1);
  for (const Instruction& code : block.body) codes.push_back(&code);
  codes.push_back(&block.last);
  return codes;
}

std::vector<Slot> registers_read_by(const Instruction& code) {
  std::vector<Slot> slots(code.slots.begin() + code.result_count, code.slots.begin() + code.slot_count);
  slots.push_back(code.guard);
  std::erase_if(slots, [](Slot slot) { return slot == false_slot || (slot & constant_flag) != 0; });
  return slots;
}

std::vector<Slot> registers_written_by(const Instruction& code) {
  return {code.slots.begin(), code.slots.begin() + code.result_count};
}

std::set<Slot> lasting_registers(const Function& function) {
  std::set<Slot> lasting;
  for (const BasicBlock& block : function.blocks) {
    std::set<Slot> written;
    for (const Instruction* code : instructions_of(block)) {
      for (const Slot slot : registers_read_by(*code)) {
        if (!written.contains(slot)) lasting.insert(slot);
      }
      for (const Slot slot : registers_written_by(*code)) written.insert(slot);
    }
  }
  return lasting;
}

std::vector<Loop> loops_of(const Function& function, const std::set<Slot>& lasting) {
  std::map<std::uint32_t, std::uint32_t> last_by_first;
  for (std::uint32_t index = 0; index < function.blocks.size(); ++index) {
    for (const std::uint32_t* edge : edges_of(function.blocks[index])) {
      if (*edge <= index) last_by_first[*edge] = index;
    }
  }
  std::vector<Loop> loops;
  for (const auto& [first, last] : last_by_first) {
    Loop& loop = loops.emplace_back(Loop{&function.blocks[first], &function.blocks[last]});
    CounterFinder(loop, lasting).find(function.blocks.data());
    const auto next = last_by_first.upper_bound(first);
    describe(loop, next != last_by_first.end() && next->first <= last);
  }
  return loops;
}

}  // namespace cugrade::model
