// Proves that a thread's loop is endless.
//
// The thread runs on alone, for as long as it does nothing that another thread or time may rightly affect.
// When it comes back to a marked block, its steps are read backwards to find the registers and bytes that
// decide its branches and addresses, in this round or a later one. If those hold what they held at the mark,
// every later round takes the same steps. Other values, such as a running sum, are free to change.

#include "emulator/execute/endless_loop.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "emulator/execute/access.hpp"

namespace cugrade::emulator {
namespace {

/// For each lane. Enough for a short loop that repeats itself after some hundreds of rounds.
constexpr std::size_t most_steps_of_a_proof = 16'384;

std::string_view operation_of(const Instruction& instruction) {
  return instruction.opcode.substr(0, instruction.opcode.find('.'));
}

/// Whether it reads and writes only its slots, and the bytes at its address, in one lane.
bool is_self_contained(const Instruction& instruction) {
  static const std::set<std::string_view> operations = {
      "abs",  "add",   "addc", "and", "atom",  "bfe",  "bfi",  "bfind", "brev", "clz", "cnot", "copysign",
      "cos",  "cvt",   "cvta", "div", "dp2a",  "dp4a", "ex2",  "fma",   "ld",   "ldu", "lg2",  "lop3",
      "mad",  "mad24", "madc", "max", "min",   "mov",  "mul",  "mul24", "neg",  "not", "or",   "popc",
      "prmt", "rcp",   "red",  "rem", "rsqrt", "sad",  "selp", "set",   "setp", "shf", "shl",  "shr",
      "sin",  "slct",  "sqrt", "st",  "sub",   "subc", "tanh", "testp", "xor"};
  return operations.contains(operation_of(instruction));
}

bool reaches_memory(const Instruction& instruction) { return instruction.access.element_size != 0; }
bool may_write_memory(const Instruction& instruction) {
  return reaches_memory(instruction) && !operation_of(instruction).starts_with("ld");
}

struct ReachedByte {
  std::byte* place = nullptr;
  std::byte before{};
};

struct LoneStep {
  const Instruction* instruction = nullptr;
  /// False for a branch, and where the guard was off: then only the guard was read.
  bool has_run = false;
  std::vector<ReachedByte> bytes;
};

/// What the course of a loop depends on.
struct Deciders {
  std::set<Slot> registers;
  std::set<const std::byte*> bytes;

  /// Adds what these depend on, one round earlier. False if that is nothing new.
  bool grow_by(std::span<const LoneStep> round) {
    Deciders earlier = *this;
    for (auto step = round.rbegin(); step != round.rend(); ++step) earlier.go_back_over(*step);
    const std::size_t known = registers.size() + bytes.size();
    registers.merge(earlier.registers);
    bytes.merge(earlier.bytes);
    return registers.size() + bytes.size() > known;
  }

  /// Turns those of just after the step into those of just before.
  void go_back_over(const LoneStep& step) {
    const Instruction& instruction = *step.instruction;
    if (step.has_run) {
      const bool is_store = operation_of(instruction) == "st", writes = may_write_memory(instruction);
      bool decides = false;
      for (unsigned i = 0; i < instruction.result_count; ++i)
        decides |= registers.erase(instruction.slots[i]) > 0;
      for (const ReachedByte& byte : step.bytes) decides |= writes && bytes.erase(byte.place) > 0;
      if (decides) {
        for (unsigned i = instruction.result_count; i < instruction.slot_count; ++i)
          add(instruction.slots[i]);
        for (const ReachedByte& byte : step.bytes) {
          if (!is_store) bytes.insert(byte.place);
        }
      }
      if (reaches_memory(instruction)) add(instruction.slots[instruction.result_count]);
    }
    add(instruction.guard);
  }

  void add(Slot slot) {
    if (slot != false_slot && (slot & constant_flag) == 0) registers.insert(slot);
  }
};

/// The offsets at which one register ends and another starts.
std::set<Slot> register_bounds(const Frame& frame) {
  std::set<Slot> bounds{static_cast<Slot>(frame.registers.size() * sizeof(Row))};
  const auto note = [&](const Instruction& instruction) {
    bounds.insert(instruction.guard);
    bounds.insert(instruction.slots.begin(), instruction.slots.begin() + instruction.slot_count);
  };
  for (const BasicBlock& block : frame.function->blocks) {
    std::ranges::for_each(block.body, note);
    note(block.last);
  }
  return bounds;
}

/// One lane's run, which is undone at the end.
class LoneRun {
 public:
  LoneRun(Warp& warp, unsigned lane, const std::set<Slot>& bounds)
      : warp_(warp),
        lane_(lane),
        bounds_(bounds),
        was_observed_(std::exchange(warp.is_observed, false)),
        first_registers_(warp.frame->registers),
        outcome_(std::exchange(warp.run->outcome, {})),
        extra_cost_(warp.run->extra_cost) {}
  LoneRun(const LoneRun&) = delete;
  LoneRun& operator=(const LoneRun&) = delete;

  ~LoneRun() {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (!may_write_memory(*step->instruction)) continue;
      for (const ReachedByte& byte : step->bytes) *byte.place = byte.before;
    }
    std::ranges::copy(first_registers_, warp_.frame->registers.begin());
    warp_.is_observed = was_observed_;
    warp_.run->outcome = std::move(outcome_);
    warp_.run->extra_cost = extra_cost_;
  }

  // The mark moves on ever more rarely, as in Brent's search for a cycle.
  bool never_ends_from(const BasicBlock* block) try {
    while (steps_.size() < most_steps_of_a_proof) {
      if (steps_.size() >= 2 * mark_.step) mark_ = {block, steps_.size(), warp_.frame->registers};
      block = run_block(*block);
      if (block == nullptr) return false;
      if (block == mark_.block && repeats_the_mark()) return true;
    }
    return false;
  } catch (const LaunchEnded&) {
    return false;
  }

 private:
  struct Mark {
    const BasicBlock* block = nullptr;
    std::size_t step = 0;
    std::vector<Row> registers;
    /// Of the bytes that have been reached since.
    std::map<const std::byte*, std::byte> bytes;
    /// Those found so far. While one of them differs, there is no need to look for more.
    Deciders deciders;
  };

  bool is_enabled(const Instruction& instruction) const {
    return warp_.enabled(instruction, lane_bit(lane_)) != 0;
  }

  /// The next block; null if the proof cannot follow.
  const BasicBlock* run_block(const BasicBlock& block) {
    if (block.polling_cost != 0) return nullptr;
    for (const Instruction& instruction : block.body) {
      LoneStep& step = steps_.emplace_back(LoneStep{&instruction, is_enabled(instruction)});
      if (!step.has_run) continue;
      if (!is_self_contained(instruction) || (reaches_memory(instruction) && !note_bytes(step)))
        return nullptr;
      instruction.run(warp_, instruction, lane_bit(lane_));
    }
    steps_.push_back({&block.last});
    const std::vector<BasicBlock>& blocks = warp_.frame->function->blocks;
    if (!is_enabled(block.last)) return &blocks[block.next];
    return block.exit == Exit::jump ? &blocks[block.target] : nullptr;
  }

  /// False if the access is illegal.
  bool note_bytes(LoneStep& step) {
    const AccessForm& form = step.instruction->access;
    const Address address = addresses_of(warp_, *step.instruction)[lane_];
    for (std::uint32_t i = 0; i < form.size(); ++i) {
      const std::span<std::byte> reached = reach(warp_, form.space, address + i, lane_);
      if (reached.empty()) return false;
      step.bytes.push_back({reached.data(), reached.front()});
      mark_.bytes.emplace(reached.data(), reached.front());
    }
    return true;
  }

  bool repeats_the_mark() {
    while (are_unchanged(mark_.deciders)) {
      if (!mark_.deciders.grow_by(std::span(steps_).subspan(mark_.step))) return true;
    }
    return false;
  }

  bool are_unchanged(const Deciders& deciders) const {
    const auto* marked = reinterpret_cast<const std::byte*>(mark_.registers.data());
    const auto has_its_value = [&](Slot slot) {
      return std::memcmp(warp_.row<std::byte>(slot), marked + slot, *bounds_.upper_bound(slot) - slot) == 0;
    };
    return std::ranges::all_of(deciders.registers, has_its_value) &&
           std::ranges::all_of(deciders.bytes,
                               [&](const std::byte* byte) { return *byte == mark_.bytes.at(byte); });
  }

  Warp& warp_;
  unsigned lane_;
  const std::set<Slot>& bounds_;
  bool was_observed_;
  std::vector<Row> first_registers_;
  Outcome outcome_;
  std::uint64_t extra_cost_;
  std::vector<LoneStep> steps_;
  Mark mark_;
};

}  // namespace

std::optional<unsigned> lane_that_never_ends(Warp& warp, const BasicBlock& block, Lanes lanes) {
  const std::set<Slot> bounds = register_bounds(*warp.frame);
  for (const unsigned lane : each_lane(lanes)) {
    if (LoneRun(warp, lane, bounds).never_ends_from(&block)) return lane;
  }
  return std::nullopt;
}

}  // namespace cugrade::emulator
