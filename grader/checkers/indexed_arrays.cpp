// Follows addresses from the arrays that they are made from to the accesses that use them.
//
// nvcc puts a function's local arrays in one block of memory, and takes the address of each as
// `add.u64 %rd, %SP, offset`; all later arithmetic is signed. So those offsets are where the arrays start.

#include "checkers/indexed_arrays.hpp"

#include <algorithm>
#include <set>

#include "checkers/code_flow.hpp"

namespace cugrade::emulator {
namespace {

/// What a register's value is made from.
struct Root {
  enum class Kind : std::uint8_t { not_yet_known, no_array, frame, local_array, extern_array, several };

  Kind kind = Kind::not_yet_known;
  /// An offset in the frame, or the number of an extern array.
  std::uint32_t which = 0;

  bool is(Kind other) const { return kind == other; }
  bool equals(Root other) const { return kind == other.kind && which == other.which; }
};

using RootKind = Root::Kind;

Root either(Root one, Root other) {
  if (one.is(RootKind::not_yet_known)) return other;
  return other.is(RootKind::not_yet_known) || one.equals(other) ? one : Root{RootKind::several};
}

/// Whether the result points into the same array as this source, given that no other source is an address.
bool keeps_the_array(const Instruction& instruction, std::size_t source) {
  const std::string_view name = instruction.opcode.substr(0, instruction.opcode.find('.'));
  if (name == "add" || name == "or" || name == "cvta") return true;
  if (name == "sub") return source == 0;
  if (name == "mad") return source == 2;
  // The decoder changes an address's width within the instruction that uses it.
  return sources_of(instruction).size() == 1 &&
         (name == "mov" || name == "cvt" || name == "ld" || name == "st" || name == "atom");
}

class RootFinder {
 public:
  RootFinder(const Program& program, const Function& function, const Liveness& liveness, KernelStudy& study)
      : program_(program), function_(function), liveness_(liveness), study_(study) {}

  void find() {
    while (std::exchange(has_changed_, false)) {
      accesses_.clear();
      for (const BasicBlock& block : function_.blocks) {
        in_block_.clear();
        for_each_step(block, [this](const Instruction& instruction) { step(instruction); });
      }
    }
    starts_.insert(function_.end_of_variables);
    for (const auto& [id, root] : accesses_) {
      if (root.is(RootKind::extern_array)) study_.arrays[id].extern_array = root.which;
      if (root.is(RootKind::local_array))
        study_.arrays[id].local = {root.which, *starts_.upper_bound(root.which) - root.which};
    }
  }

 private:
  Root root_of(Slot slot) {
    if (const auto array = program_.extern_shared_names.find(slot);
        array != program_.extern_shared_names.end()) {
      const auto& names = study_.extern_arrays;
      const std::uint32_t number = std::ranges::find(names, array->second) - names.begin() + 1;
      return number <= UINT8_MAX ? Root{RootKind::extern_array, number} : Root{RootKind::several};
    }
    if (slot == false_slot || (slot & constant_flag) != 0) return {RootKind::no_array};
    const auto recent = in_block_.find(slot);
    return recent != in_block_.end() ? recent->second : anywhere_[slot];
  }

  void step(const Instruction& instruction) {
    if (reaches_memory(instruction))
      accesses_.emplace_back(instruction.id, root_of(sources_of(instruction)[0]));
    const Root made = result_of(instruction);
    for (const Slot slot : results_of(instruction)) {
      in_block_[slot] = instruction.guard == false_slot ? made : either(root_of(slot), made);
      if (!liveness_.crosses_blocks(slot)) continue;
      Root& known = anywhere_[slot];
      const Root wider = either(known, made);
      has_changed_ |= !wider.equals(known);
      known = wider;
    }
  }

  Root result_of(const Instruction& instruction) {
    if (instruction.takes_frame_address)
      return {RootKind::frame, static_cast<std::uint32_t>(instruction.immediate)};
    if (reaches_memory(instruction) || instruction.run == nullptr) return {RootKind::no_array};
    const std::span<const Slot> sources = sources_of(instruction);
    if (instruction.opcode.starts_with("selp") && sources.size() == 3)
      return either(root_of(sources[0]), root_of(sources[1]));
    Root made{RootKind::no_array};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Root root = root_of(sources[i]);
      if (root.is(RootKind::not_yet_known)) return root;
      if (root.is(RootKind::no_array)) continue;
      made = made.is(RootKind::no_array) && keeps_the_array(instruction, i) ? root : Root{RootKind::several};
    }
    const bool adds_to_frame =
        made.is(RootKind::frame) && sources.size() > 1 && !instruction.opcode.starts_with("cvta");
    return adds_to_frame ? array_at(made.which, instruction) : made;
  }

  Root array_at(std::uint32_t base, const Instruction& addition) {
    const Slot offset = sources_of(addition)[1];
    if (addition.opcode != "add.u64" || (offset & constant_flag) == 0) return {RootKind::several};
    const std::uint64_t start = base + bits_in(program_, offset);
    if (base < start_of_variables(function_) || start >= function_.end_of_variables)
      return {RootKind::several};
    starts_.insert(start);
    return {RootKind::local_array, static_cast<std::uint32_t>(start)};
  }

  const Program& program_;
  const Function& function_;
  const Liveness& liveness_;
  KernelStudy& study_;
  bool has_changed_ = true;
  std::unordered_map<Slot, Root> anywhere_;
  std::unordered_map<Slot, Root> in_block_;
  std::vector<std::pair<std::uint32_t, Root>> accesses_;
  std::set<std::uint32_t> starts_;
};

}  // namespace

void find_indexed_arrays(const Program& program, const Function& function, const Liveness& liveness,
                         KernelStudy& study) {
  RootFinder(program, function, liveness, study).find();
}

}  // namespace cugrade::emulator
