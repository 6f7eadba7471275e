#include "model/machine_code.hpp"

#include <map>
#include <set>
#include <span>

namespace cugrade::model {
namespace {

using namespace emulator;

/// In PTX instructions.
constexpr std::uint32_t longest_predicated_stretch = 12;

bool is_an_access(const Instruction& code) {
  return code.access.element_size != 0 && !code.access.is_parameter;
}

/// Merges the instructions of one basic block.
class BlockMerger {
 public:
  BlockMerger(const BasicBlock& block, const std::set<Slot>& lasting, std::vector<Step>& steps)
      : codes_(instructions_of(block)), steps_(steps), values_(codes_.size()) {
    std::map<Slot, std::size_t> writers;
    for (std::size_t i = 0; i < codes_.size(); ++i) {
      const Instruction& code = *codes_[i];
      if (is_an_access(code)) {
        const auto base = writers.find(code.slots[code.result_count]);
        values_[i].base = {code.slots[code.result_count], base == writers.end() ? 0 : base->second + 1};
      }
      for (const Slot slot : registers_read_by(code)) {
        if (writers.contains(slot)) values_[writers[slot]].readers.push_back(i);
      }
      for (const Slot slot : registers_written_by(code)) {
        writers[slot] = i;
        values_[i].lasts |= lasting.contains(slot);
      }
    }
  }

  void merge() {
    for (std::size_t first = 0, end = 0; first < codes_.size(); first = end) {
      while (end < codes_.size() && codes_[end]->opcode.data() == codes_[first]->opcode.data()) ++end;
      charge_statement(first, end);
    }
    for (std::size_t i = 0; i < codes_.size(); ++i) merge_into_readers(i);
    find_neighbours();
  }

 private:
  struct Value {
    std::vector<std::size_t> readers;
    /// Another block may read it.
    bool lasts = false;
    bool has_taken_another_in = false;
    /// Of an access: its base register, and which of that register's values.
    std::pair<Slot, std::size_t> base;
  };

  Step& step(std::size_t i) { return steps_[codes_[i]->id]; }

  /// The emulator makes several instructions of some statements. One of them bears the cost.
  void charge_statement(std::size_t first, std::size_t end) {
    std::size_t bearer = end - 1;
    for (std::size_t i = first; i < end; ++i) {
      if (is_an_access(*codes_[i])) bearer = i;
    }
    const Instruction& code = *codes_[bearer];
    const Opcode opcode{code.opcode};
    const bool has_no_register_source = registers_read_by(code).empty();
    step(bearer).cost = opcode.has(".const") && has_no_register_source ? no_cost : cost_of(opcode);
    if (opcode.is("mov") && codes_[first]->slot_count == 1) step(bearer).cost = {0.5, Limit::issue, 0, 20};
  }

  /// Whether one machine instruction does both: IMAD, LEA, IADD3, LOP3 or PRMT.
  static bool can_merge(Opcode first, Opcode second) {
    if (first.is_floating() || second.is_floating()) return false;
    if (first.is("and", "or", "xor", "not")) return second.is("and", "or", "xor", "cvt", "setp");
    if (first.is("cvt")) return second.is("add", "shl");
    return first.is("mul", "shl", "add", "sub") && !first.has(".hi") && second.is("add", "sub");
  }

  void merge_into_readers(std::size_t i) {
    const Value& value = values_[i];
    const Opcode opcode{codes_[i]->opcode};
    if (value.lasts || codes_[i]->result_count != 1 || step(i).cost.instructions == 0) return;
    if (value.readers.empty()) {
      // The emulator has fused this product into its sums, as ptxas does.
      if (!opcode.is("mul")) return;
      step(i).cost = no_cost;
      step(i).cost.flops = 1;
      return;
    }
    const bool is_scaling = opcode.is("mul", "shl", "cvt");
    if (value.has_taken_another_in || (value.readers.size() > 1 && !is_scaling)) return;
    const auto takes_it = [&](std::size_t reader) {
      return can_merge(opcode, {codes_[reader]->opcode}) && !values_[reader].has_taken_another_in;
    };
    if (!std::ranges::all_of(value.readers, takes_it)) return;
    step(i).cost = no_cost;
    for (const std::size_t reader : value.readers) {
      values_[reader].has_taken_another_in = !opcode.is("cvt");
      if (opcode.is("mul")) step(reader).cost = {};
    }
  }

  void find_neighbours() {
    using Place = std::tuple<std::pair<Slot, std::size_t>, std::string_view, std::uint64_t>;
    std::set<Place> places;
    for (std::size_t i = 0; i < codes_.size(); ++i) {
      if (is_an_access(*codes_[i])) places.emplace(values_[i].base, codes_[i]->opcode, codes_[i]->immediate);
    }
    for (std::size_t i = 0; i < codes_.size(); ++i) {
      const Instruction& code = *codes_[i];
      if (!is_an_access(code) || code.access.ordering != Ordering::weak) continue;
      for (std::int64_t n = -3; n <= 3; ++n) {
        if (places.contains({values_[i].base, code.opcode, code.immediate + n * code.access.size()}))
          step(i).neighbours |= 1 << (4 + n);
      }
    }
  }

  std::vector<const Instruction*> codes_;
  std::vector<Step>& steps_;
  std::vector<Value> values_;
};

/// A jump over a few instructions becomes their predicate.
bool stays_a_branch(const Function& function, std::size_t index) {
  const BasicBlock& block = function.blocks[index];
  if (block.exit == Exit::warp_operation) return false;
  if (block.exit != Exit::jump || block.target <= index) return true;
  if (block.last.guard == false_slot) return false;
  const auto [near, far] = std::minmax(block.target, block.next);
  std::uint32_t skipped = 0;
  for (std::size_t i = near; i < far; ++i) {
    const BasicBlock& between = function.blocks[i];
    if (between.exit != Exit::jump || between.target <= i) return true;
    skipped += between.length;
  }
  return near <= index || skipped > longest_predicated_stretch;
}

bool cannot_be_undone(const Function& function) {
  const std::string& name = function.name;
  return function.builtin != nullptr && (name == "malloc" || name == "free" || name.starts_with("cugrade_"));
}

}  // namespace

MachineCode::MachineCode(const Kernel& kernel) : steps_(kernel.instruction_count) {
  for (const Function& function : kernel.program->functions) {
    can_be_sampled_ &= !cannot_be_undone(function);
    read_function(function);
  }
}

void MachineCode::read_function(const Function& function) {
  std::map<Slot, std::uint32_t> numbers;
  const auto numbered = [&](std::vector<Slot> slots) {
    for (Slot& slot : slots) {
      const auto [entry, is_new] = numbers.try_emplace(slot, register_count_);
      register_count_ += is_new ? 1 : 0;
      slot = entry->second;
    }
    return slots;
  };
  const std::set<Slot> lasting = lasting_registers(function);
  for (std::size_t index = 0; index < function.blocks.size(); ++index) {
    const BasicBlock& block = function.blocks[index];
    for (const Instruction* code : instructions_of(block)) {
      const Opcode opcode{code->opcode};
      steps_[code->id] = {.code = code,
                          .sources = numbered(registers_read_by(*code)),
                          .results = numbered(registers_written_by(*code)),
                          .follows_stores = opcode.is("ld") && !opcode.has(".nc") && is_an_access(*code),
                          .awaits_copies = opcode.has(".wait_") || opcode.has("_wait")};
      can_be_sampled_ &= !opcode.is("sust", "sured");
    }
    BlockMerger(block, lasting, steps_).merge();
    steps_[instructions_of(block).front()->id].starts = &block;
    Step& last = steps_[block.last.id];
    last.ends = &block;
    last.is_a_branch = stays_a_branch(function, index);
    if (block.exit == Exit::jump && !last.is_a_branch) last.cost = no_cost;
  }
  for (Loop& loop : loops_of(function, lasting)) mark_loop(loops_.emplace_back(std::move(loop)));
}

void MachineCode::mark_loop(const Loop& loop) {
  steps_[instructions_of(*loop.first).front()->id].loop = &loop;
  if (loop.first == loop.last) steps_[loop.last->last.id].loop = &loop;
  for (const Instruction* comparison : loop.comparisons) steps_[comparison->id].ends_loop = &loop;
  if (loop.unrolling == 1) return;
  // The copies share one count and one pair of pointers.
  for (const Instruction* code : instructions_of(*loop.first)) {
    const Opcode opcode{code->opcode};
    const bool counts = opcode.is("add") && !opcode.is_floating() && registers_read_by(*code).size() == 1;
    if (!counts && !opcode.is("setp", "bra")) continue;
    steps_[code->id].cost.instructions /= loop.unrolling;
    steps_[code->id].cost.unit_cycles /= loop.unrolling;
  }
}

}  // namespace cugrade::model
