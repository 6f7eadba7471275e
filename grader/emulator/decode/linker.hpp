#pragma once

#include <deque>
#include <map>
#include <optional>

#include "emulator/module.hpp"

namespace cugrade::emulator {

/// Builds one kernel's program: decodes the functions that it can reach, and lays out what they share.
class Linker {
 public:
  Linker(LoadedModule& module, Kernel& kernel, Program& program);

  void link(const FunctionText& entry);

  LoadedModule& module() { return module_; }
  const Kernel& kernel() const { return kernel_; }

  /// It is decoded before `link` returns.
  const Function& function(const FunctionText& text);
  /// A call through a pointer can reach any function.
  void need_every_function();

  Slot constant(std::uint64_t bits, Width width);
  /// The value of a constant, unless it is one that only `link` fills in.
  std::optional<std::uint64_t> value_of(Slot constant) const;
  /// A constant that holds a shared variable's address.
  Slot shared_address(const Variable& variable, Width width);
  /// The same for the scratch space that a card sets aside for cooperative groups, from 8.0.
  Slot reserved_shared_address();

  std::uint32_t next_instruction_id() { return kernel_.instruction_count++; }
  /// An instruction that ends the launch, naming what is not supported.
  void make_unsupported(Instruction& instruction, std::string name);

 private:
  Address place_in_shared(std::string name, std::size_t size, std::size_t alignment);
  Slot new_constant(Width width);
  void fill(Slot constant, std::uint64_t bits, Width width);

  LoadedModule& module_;
  Kernel& kernel_;
  Program& program_;
  std::map<const FunctionText*, Function*> functions_;
  std::deque<const FunctionText*> undecoded_;
  std::map<std::pair<std::uint64_t, Width>, Slot> constants_;
  std::map<Slot, std::uint64_t> values_;
  /// By where the name stands in the text, as functions can have variables of the same name.
  std::map<const char*, Address> shared_addresses_;
  std::map<std::pair<std::string_view, Width>, Slot> dynamic_shared_constants_;
  std::size_t dynamic_shared_alignment_ = 16;
  Address reserved_shared_ = 0;
  Address end_of_shared_ = 0;
};

}  // namespace cugrade::emulator
