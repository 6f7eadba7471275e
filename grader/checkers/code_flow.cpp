#include "checkers/code_flow.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace cugrade::emulator {
namespace {

std::vector<const BasicBlock*> successors_of(const Function& function, const BasicBlock& block) {
  std::vector<const BasicBlock*> blocks;
  for (const std::uint32_t* edge : edges_of(block)) blocks.push_back(&function.blocks[*edge]);
  return blocks;
}

bool has_path(const Function& function, const BasicBlock& from, const BasicBlock& to) {
  std::set<const BasicBlock*> seen;
  for (std::vector<const BasicBlock*> open = {&from}; !open.empty();) {
    const BasicBlock& block = *open.back();
    open.pop_back();
    for (const BasicBlock* next : successors_of(function, block)) {
      if (next == &to) return true;
      if (seen.insert(next).second) open.push_back(next);
    }
  }
  return false;
}

bool is_store(const Instruction& instruction) {
  return reaches_memory(instruction) && instruction.result_count == 0;
}

}  // namespace

Dependence dependence_of(const Instruction& instruction) {
  using enum Dependence;
  static constexpr std::pair<std::string_view, Dependence> table[] = {{"mov", move},
                                                                      {"ld", move},
                                                                      {"ldu", move},
                                                                      {"st", move},
                                                                      {"cvta", move},
                                                                      {"setp", comparison},
                                                                      {"set", comparison},
                                                                      {"testp", comparison},
                                                                      {"selp", selection},
                                                                      {"and", conjunction},
                                                                      {"or", disjunction},
                                                                      {"mul", integer_product},
                                                                      {"mad", integer_product},
                                                                      {"cvt", rearrangement},
                                                                      {"prmt", rearrangement},
                                                                      {"bfi", rearrangement},
                                                                      {"bfe", rearrangement},
                                                                      {"shl", rearrangement},
                                                                      {"shr", rearrangement},
                                                                      {"shf", rearrangement},
                                                                      {"lop3", rearrangement},
                                                                      {"shfl", move}};
  const std::string_view opcode = instruction.opcode;
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  for (const auto& [known, dependence] : table) {
    if (known != name) continue;
    const bool is_float = opcode.find("f16") != opcode.npos || opcode.find(".f32") != opcode.npos ||
                          opcode.find(".f64") != opcode.npos;
    return is_float && (dependence == integer_product || dependence == rearrangement) ? arithmetic
                                                                                      : dependence;
  }
  return arithmetic;
}

/// Follows each register that holds the value, or something made from it, until it is overwritten.
class CodeFlow::UseFinder {
 public:
  UseFinder(const Place& place, const Instruction& load) : function_(*place.function) {
    follow_results(load, *place.block, place.position);
  }

  Uses find() {
    while (!open_.empty()) {
      // In a kernel too large to search, the value gets the benefit of the doubt.
      if (seen_.size() > most_trails) return {.is_compared = true};
      const auto [block, position, slot] = open_.back();
      open_.pop_back();
      scan(*block, position, slot);
    }
    return uses_;
  }

 private:
  using Trail = std::tuple<const BasicBlock*, std::size_t, Slot>;
  static constexpr std::size_t most_trails = 20'000;

  void follow(const BasicBlock& block, std::size_t position, Slot slot) {
    if (seen_.emplace(&block, position, slot).second) open_.emplace_back(&block, position, slot);
  }

  void follow_results(const Instruction& instruction, const BasicBlock& block, std::size_t position) {
    for (unsigned i = 0; i < instruction.result_count; ++i) follow(block, position + 1, instruction.slots[i]);
  }

  void scan(const BasicBlock& block, std::size_t position, Slot slot) {
    for (; position <= block.body.size(); ++position) {
      const Instruction& instruction = position < block.body.size() ? block.body[position] : block.last;
      const auto* sources = instruction.slots.data() + instruction.result_count;
      const auto* end = instruction.slots.data() + instruction.slot_count;
      if (std::find(sources, end, slot) != end) note_use(instruction, block, position);
      if (instruction.guard == false_slot && std::find(instruction.slots.data(), sources, slot) != sources)
        return;
    }
    for (const BasicBlock* next : successors_of(function_, block)) follow(*next, 0, slot);
  }

  void note_use(const Instruction& instruction, const BasicBlock& block, std::size_t position) {
    const std::string_view opcode = instruction.opcode;
    if (reaches_memory(instruction) && (opcode.starts_with("atom") || opcode.starts_with("red"))) {
      uses_.feeds_an_atomic = true;
    } else if (is_store(instruction)) {
      const Space space = instruction.access.space;
      const bool is_to_a_scalar = (instruction.slots[0] & constant_flag) != 0;
      uses_.is_stored = true;
      uses_.is_stored_in_shared |= space == Space::shared;
      uses_.is_handed_on |= space == Space::shared ? is_to_a_scalar : space != Space::global;
      uses_.is_stored_as_volatile |= instruction.access.ordering == Ordering::is_volatile;
    } else if (dependence_of(instruction) == Dependence::comparison) {
      uses_.is_compared = true;
    } else {
      follow_results(instruction, block, position);
    }
  }

  const Function& function_;
  Uses uses_;
  std::set<Trail> seen_;
  std::vector<Trail> open_;
};

void CodeFlow::launch_started(const Kernel& kernel) {
  program_ = kernel.program;
  study_ = &studies_.try_emplace(program_, kernel).first->second;
}

const CodeFlow::Place& CodeFlow::place_of(const Instruction& instruction) {
  if (const auto known = places_.find(&instruction); known != places_.end()) return known->second;
  for (const Function& function : program_->functions) {
    for (const BasicBlock& block : function.blocks) {
      for (std::size_t i = 0; i < block.body.size(); ++i) places_[&block.body[i]] = {&function, &block, i};
      places_[&block.last] = {&function, &block, block.body.size()};
    }
  }
  return places_.at(&instruction);
}

const Uses& CodeFlow::uses_of(const Instruction& load) {
  const auto [entry, is_new] = uses_.try_emplace(&load);
  Uses& uses = entry->second;
  if (!is_new) return uses;
  const Place place = place_of(load);
  const BasicBlock& block = *place.block;
  uses = UseFinder(place, load).find();
  uses.polls = uses.is_compared && std::none_of(block.body.begin(), block.body.end(), is_store) &&
               has_path(*place.function, block, block);
  return uses;
}

CodeFlow::Merging CodeFlow::merging_of(const Instruction& store) {
  const auto [entry, is_new] = mergings_.try_emplace(&store);
  return is_new ? entry->second = find_merging(store) : entry->second;
}

CodeFlow::Merging CodeFlow::find_merging(const Instruction& store) {
  const Place place = place_of(store);
  const auto writes = [](const Instruction& instruction, Slot slot) {
    return std::count(instruction.slots.begin(), instruction.slots.begin() + instruction.result_count, slot) >
           0;
  };
  // What the store needs from before its block.
  std::set<Slot> needed(store.slots.begin() + store.result_count, store.slots.begin() + store.slot_count);
  for (std::size_t i = place.position; i-- > 0;) {
    const Instruction& earlier = place.block->body[i];
    if (std::erase_if(needed, [&](Slot slot) { return writes(earlier, slot); }) == 0) continue;
    if (reaches_memory(earlier) && !earlier.access.is_parameter) return Merging::impossible;
    needed.insert(earlier.slots.begin() + earlier.result_count, earlier.slots.begin() + earlier.slot_count);
  }
  Merging merging = Merging::impossible;
  for (const Slot slot : needed) {
    std::vector<const SourceLine*> setters;
    for (const BasicBlock& block : place.function->blocks) {
      for (const Instruction& other : block.body) {
        if (writes(other, slot)) setters.push_back(other.line);
      }
    }
    if (setters.size() < 2) continue;
    if (std::count(setters.begin(), setters.end(), store.line) > 0) return Merging::evident;
    merging = Merging::possible;
  }
  return merging;
}

bool CodeFlow::reaches(const Instruction& earlier, const Instruction& later) {
  const auto [entry, is_new] = reached_.try_emplace({&earlier, &later});
  if (!is_new) return entry->second;
  const Place from = place_of(earlier);
  if (from.function != place_of(later).function) return false;
  for (const BasicBlock& block : from.function->blocks) {
    for (std::size_t i = 0; i <= block.body.size(); ++i) {
      // Unrolling makes several instructions of one.
      const Instruction& copy = i < block.body.size() ? block.body[i] : block.last;
      if (copy.line != later.line || copy.opcode != later.opcode) continue;
      if ((from.block == &block && from.position < i) || has_path(*from.function, *from.block, block))
        return entry->second = true;
    }
  }
  return false;
}

}  // namespace cugrade::emulator
