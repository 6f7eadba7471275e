#include "emulator/decode/linker.hpp"

#include <algorithm>

#include "emulator/decode/body.hpp"
#include "emulator/execute/calls.hpp"

namespace cugrade::emulator {
namespace {

constexpr std::size_t largest_parameters = 32 << 10;
constexpr std::size_t largest_shared = 1 << 20;

void run_unsupported(Warp& warp, const Instruction& instruction, Lanes lanes) {
  end_launch(warp, instruction, first_lane(lanes), Ending::unsupported,
             warp.run->kernel.program->unsupported[instruction.immediate]);
}

}  // namespace

Linker::Linker(LoadedModule& module, Kernel& kernel, Program& program)
    : module_(module), kernel_(kernel), program_(program) {}

void Linker::link(const FunctionText& entry) {
  kernel_.name = entry.name;
  kernel_.max_threads_per_block = entry.max_threads;
  kernel_.architecture = module_.outline().architecture;
  kernel_.program = &program_;
  for (const Variable& parameter : entry.parameters) {
    kernel_.parameters.push_back({aligned_up(kernel_.parameter_bytes, parameter.alignment), parameter.size});
    kernel_.parameter_bytes = kernel_.parameters.back().offset + parameter.size;
    if (kernel_.parameter_bytes > largest_parameters)
      throw PtxError(kernel_.name + "'s parameters are too large");
  }
  for (function(entry); !undecoded_.empty(); undecoded_.pop_front()) {
    decode_function(*this, *undecoded_.front(), *functions_.at(undecoded_.front()));
  }
  kernel_.local_bytes = program_.functions.front().end_of_variables;
  kernel_.dynamic_shared_address = aligned_up(end_of_shared_ + shared_padding, dynamic_shared_alignment_);
  for (const auto& [array, slot] : dynamic_shared_constants_) {
    fill(slot, kernel_.dynamic_shared_address, array.second);
    program_.extern_shared_names[slot] = array.first;
  }
}

const Function& Linker::function(const FunctionText& text) {
  Function*& function = functions_[&text];
  if (function != nullptr) return *function;
  function = &program_.functions.emplace_back();
  function->name = text.name;
  function->stack_bytes = text.stack_bytes.value_or(0);
  if (!text.has_body) function->builtin = builtin_named(text.name);
  kernel_.calls_services |= !text.has_body && text.name.starts_with(service_prefix);
  if (function->builtin == nullptr) undecoded_.push_back(&text);
  if (!text.is_kernel) program_.by_address[module_.address_of(text.name).value()] = function;
  return *function;
}

void Linker::need_every_function() {
  for (const auto& [name, text] : module_.outline().functions) {
    if (!text.is_kernel) function(text);
  }
}

Slot Linker::new_constant(Width width) {
  const std::size_t row = program_.constants.size();
  if (row >= constant_flag / sizeof(Row) - 2) throw PtxError(kernel_.name + " has too many constants");
  program_.constants.resize(row + (width == Width::wide ? 2 : 1));
  return constant_flag | row * sizeof(Row);
}

void Linker::fill(Slot constant, std::uint64_t bits, Width width) {
  Row* rows = &program_.constants[(constant - constant_flag) / sizeof(Row)];
  if (width == Width::wide) {
    std::fill_n(reinterpret_cast<std::uint64_t*>(rows), warp_size, bits);
  } else {
    rows->lanes.fill(width == Width::predicate && bits != 0 ? all_lanes : bits);
  }
}

Slot Linker::constant(std::uint64_t bits, Width width) {
  if (width == Width::narrow) bits = static_cast<std::uint32_t>(bits);
  Slot& slot = constants_[{bits, width}];
  if (slot != 0) return slot;
  slot = new_constant(width);
  fill(slot, bits, width);
  values_[slot] = bits;
  return slot;
}

std::optional<std::uint64_t> Linker::value_of(Slot constant) const {
  const auto found = values_.find(constant);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

Slot Linker::shared_address(const Variable& variable, Width width) {
  if (variable.is_extern) {
    dynamic_shared_alignment_ = std::max(dynamic_shared_alignment_, variable.alignment);
    if (kernel_.dynamic_shared_name.empty()) kernel_.dynamic_shared_name = variable.name;
    Slot& slot = dynamic_shared_constants_[{variable.name, width}];
    return slot != 0 ? slot : slot = new_constant(width);
  }
  Address& address = shared_addresses_[variable.name.data()];
  if (address == 0) {
    address = place_in_shared(std::string(variable.name), variable.size, variable.alignment);
    kernel_.static_shared_bytes = aligned_up(kernel_.static_shared_bytes, variable.alignment) + variable.size;
  }
  return constant(address, width);
}

Slot Linker::reserved_shared_address() {
  constexpr std::size_t scratch_bytes = 288;
  if (reserved_shared_ == 0) {
    reserved_shared_ = place_in_shared("cooperative_groups_scratch", scratch_bytes, 16);
    kernel_.shared_variables.back().is_reserved = true;
  }
  return constant(reserved_shared_, Width::narrow);
}

Address Linker::place_in_shared(std::string name, std::size_t size, std::size_t alignment) {
  const Address address = aligned_up(end_of_shared_ + shared_padding, alignment);
  end_of_shared_ = address + size;
  if (end_of_shared_ > largest_shared) throw PtxError(kernel_.name + " has too much shared memory");
  kernel_.shared_variables.push_back({std::move(name), address, size});
  return address;
}

void Linker::make_unsupported(Instruction& instruction, std::string name) {
  instruction.run = run_unsupported;
  instruction.immediate = program_.unsupported.size();
  program_.unsupported.push_back(std::move(name));
}

}  // namespace cugrade::emulator
