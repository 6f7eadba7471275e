#pragma once

// Questions about a kernel's code that tell an idiom from a mistake. They are asked rarely, and answers are
// kept.

#include <map>
#include <unordered_map>

#include "checkers/kernel_study.hpp"

namespace cugrade::emulator {

/// How an instruction's result depends on its sources.
enum class Dependence : std::uint8_t {
  arithmetic,
  comparison,
  move,
  /// Shifts, packs and the like, which carry some of the bits and drop others.
  rearrangement,
  selection,
  /// A zero decides the result, whatever the other source holds.
  conjunction,
  integer_product,
  disjunction,
};

Dependence dependence_of(const Instruction& instruction);

inline bool reaches_memory(const Instruction& instruction) { return instruction.access.element_size != 0; }

/// What can become of a loaded value, and of what is computed from it short of a comparison.
struct Uses {
  bool is_compared = false;
  /// By a store, or as an argument. An atomic's operand does not count.
  bool is_stored = false;
  bool is_stored_as_volatile = false;
  bool is_stored_in_shared = false;
  /// To another function, or to the block through a shared scalar: code that may well compare it.
  bool is_handed_on = false;
  bool feeds_an_atomic = false;
  /// The load is in a loop that stores nothing before it decides whether to go round again.
  bool polls = false;
};

class CodeFlow {
 public:
  void launch_started(const Kernel& kernel);
  /// In place of that, for the launch that `chief` is in.
  void follow(const CodeFlow& chief) {
    program_ = chief.program_;
    study_ = chief.study_;
  }

  const KernelStudy& study() const { return *study_; }
  const Uses& uses_of(const Instruction& load);
  /// Whether a thread can run `later`, or a copy of it, after `earlier` within one call of a function.
  bool reaches(const Instruction& earlier, const Instruction& later);
  /// nvcc makes one store of two that end different paths, and chooses its value by the path.
  enum class Merging : std::uint8_t { impossible, possible, evident };
  Merging merging_of(const Instruction& store);
  const BasicBlock& block_of(const Instruction& instruction) { return *place_of(instruction).block; }

 private:
  struct Place {
    const Function* function = nullptr;
    const BasicBlock* block = nullptr;
    /// The block's `last` follows its body.
    std::size_t position = 0;
  };
  class UseFinder;

  const Place& place_of(const Instruction& instruction);
  Merging find_merging(const Instruction& store);

  const Program* program_ = nullptr;
  const KernelStudy* study_ = nullptr;
  std::unordered_map<const Program*, KernelStudy> studies_;
  std::unordered_map<const Instruction*, Place> places_;
  std::unordered_map<const Instruction*, Uses> uses_;
  std::unordered_map<const Instruction*, Merging> mergings_;
  std::map<std::pair<const Instruction*, const Instruction*>, bool> reached_;
};

}  // namespace cugrade::emulator
