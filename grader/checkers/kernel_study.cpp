#include "checkers/kernel_study.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "checkers/indexed_arrays.hpp"

namespace cugrade::emulator {
namespace {

bool is_students(const Function& function) {
  const BasicBlock& entry = function.blocks.front();
  return (entry.body.empty() ? entry.last : entry.body.front()).line != nullptr;
}

bool is_float_arithmetic(const Instruction& instruction) {
  const std::string_view name = instruction.opcode.substr(0, 4);
  return (name == "add." || name == "sub." || name == "mul." || name == "fma." || name == "div.") &&
         (instruction.opcode.ends_with(".f32") || instruction.opcode.ends_with(".f64"));
}

/// Where nvcc can see that a float is unset, it computes with the constant NaN in its place. A program that
/// wants a NaN moves, stores or compares it.
std::vector<Slot> stand_ins_for_unset_floats(const Program& program) {
  constexpr std::uint64_t float_nan = 0x7fc0'0000'7fc0'0000, double_nan = 0x7ff8'0000'0000'0000;
  std::set<Slot> computed_with, wanted;
  for (const Function& function : program.functions) {
    for (const BasicBlock& block : function.blocks) {
      for_each_step(block, [&](const Instruction& instruction) {
        for (const Slot slot : sources_of(instruction)) {
          const std::uint64_t bits = (slot & constant_flag) == 0 ? 0 : bits_in(program, slot);
          if (bits != float_nan && bits != double_nan) continue;
          (is_float_arithmetic(instruction) && !instruction.in_library ? computed_with : wanted).insert(slot);
        }
      });
    }
  }
  std::erase_if(computed_with, [&](Slot slot) { return wanted.contains(slot); });
  return {computed_with.begin(), computed_with.end()};
}

}  // namespace

KernelStudy::KernelStudy(const Kernel& kernel) : arrays(kernel.instruction_count) {
  const Program& program = *kernel.program;
  for (const auto& [slot, name] : program.extern_shared_names) {
    if (std::ranges::count(extern_arrays, name) == 0) extern_arrays.push_back(name);
  }
  const bool is_students_kernel = is_students(program.functions.front());
  for (const Function& function : program.functions) {
    calls_malloc |= function.name == "malloc";
    if (function.blocks.empty()) continue;
    const Liveness liveness(function);
    const bool has_variables = function.end_of_variables > start_of_variables(function);
    has_local_variables |= has_variables && is_students_kernel;
    if (has_variables || extern_arrays.size() > 1) find_indexed_arrays(program, function, liveness, *this);
    largest_frame = std::max(largest_frame, function.stack_bytes);
    stack_without_recursion += function.stack_bytes;
    if (!is_students_kernel || !is_students(function)) continue;
    std::vector<Slot> unset = liveness.live_at_entry();
    if (&function == &program.functions.front())
      std::ranges::copy(stand_ins_for_unset_floats(program), std::back_inserter(unset));
    if (!unset.empty()) unset_slots[&function] = std::move(unset);
  }
}

std::uint32_t start_of_variables(const Function& function) {
  const std::vector<LocalRange>& last = function.results.empty() ? function.parameters : function.results;
  return last.empty() ? 0 : aligned_up(last.back().offset + last.back().size, 16);
}

std::uint64_t bits_in(const Program& program, Slot constant) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &program.constants[(constant - constant_flag) / sizeof(Row)], sizeof bits);
  return bits;
}

}  // namespace cugrade::emulator
