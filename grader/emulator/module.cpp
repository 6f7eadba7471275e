#include "emulator/module.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/decode/linker.hpp"

namespace cugrade::emulator {

// Our builds give the student's files relative paths. Plain nvcc does not, and then only the source is known.
bool is_library_file(std::string_view path) { return path.starts_with('/') && !path.ends_with(".cu"); }

LoadedModule::LoadedModule(std::string ptx, std::size_t number, Memory& memory, VectorLevel vector_level)
    : text_(std::move(ptx)),
      outline_(read_outline(text_)),
      number_(number),
      memory_(memory),
      vector_level_(vector_level) {
  for (const auto& [file, path] : outline_.files) {
    for (const char* header : {"/cuda_fp16.hpp", "/cuda_bf16.hpp", "/crt/mma.hpp", "/cuda_pipeline_helpers.h",
                               "/cuda_pipeline_primitives.h"}) {
      if (path.ends_with(header)) primitive_files_.insert(file);
    }
  }
  std::erase_if(outline_.files, [](const auto& file) { return is_library_file(file.second); });
  for (const Variable& variable : outline_.variables) {
    if (!variable.is_extern || !declarations_.contains(variable.name))
      declarations_[variable.name] = &variable;
  }
  try {
    allocate_variables();
    initialise_variables(true);
  } catch (const PtxError&) {
    for (const auto& [name, allocation] : allocations_) memory_.free(allocation->address);
    throw;
  }
}

void LoadedModule::allocate_variables() {
  for (const auto& [name, variable] : declarations_) {
    const bool is_in_memory = variable->space == Space::global || variable->space == Space::constant;
    if (!is_in_memory || variable->is_extern || variable->is_opaque) continue;
    const MemoryKind kind = variable->is_managed               ? MemoryKind::managed
                            : variable->space == Space::global ? MemoryKind::global
                                                               : MemoryKind::constant;
    const Allocation* allocation = memory_.allocate(kind, variable->size, 0, std::string(name));
    if (allocation == nullptr) throw PtxError("there is no room for the variable " + std::string(name));
    allocations_[name] = allocation;
  }
}

void LoadedModule::initialise_variables(bool is_fresh) {
  for (const auto& [name, allocation] : allocations_) {
    const Variable& variable = *declarations_.at(name);
    std::byte* bytes = memory_.overwrite(allocation->address, variable.size);
    if (bytes == nullptr) continue;
    if (!is_fresh) std::memset(bytes, 0, variable.size);
    std::memcpy(bytes, variable.initial_bytes.data(), variable.initial_bytes.size());
    for (const Variable::Reference& reference : variable.references) {
      const std::optional<Address> address = address_of(reference.symbol);
      if (!address)
        throw PtxError(std::string(name) + " points to " + std::string(reference.symbol) +
                       ", which is not defined");
      const Address value = (*address + reference.addend) >> reference.shift;
      std::memcpy(bytes + reference.offset, &value, reference.size);
    }
  }
}

const Kernel* LoadedModule::kernel(std::string_view name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second->kernel;
  const auto found = outline_.functions.find(name);
  if (found == outline_.functions.end() || !found->second.is_kernel || !found->second.has_body)
    return nullptr;
  auto decoded = std::make_unique<Decoded>();
  Linker(*this, decoded->kernel, decoded->program).link(found->second);
  if (found->second.registers > 0) decoded->kernel.registers = found->second.registers;
  decoded->kernel.stack_bytes = found->second.stack_bytes.value_or(decoded->kernel.local_bytes);
  for (const auto& [variable_name, allocation] : allocations_) {
    if (allocation->kind == MemoryKind::constant) decoded->kernel.constant_bytes += allocation->size;
  }
  return &kernels_.emplace(found->first, std::move(decoded)).first->second->kernel;
}

const Kernel* LoadedModule::kernel_at(Address address) {
  for (const auto& [name, function] : outline_.functions) {
    if (function.is_kernel && address_of(name) == address) return kernel(name);
  }
  return nullptr;
}

std::vector<std::string> LoadedModule::kernel_names() const {
  std::vector<std::string> names;
  for (const auto& [name, function] : outline_.functions) {
    if (function.is_kernel && function.has_body) names.emplace_back(name);
  }
  return names;
}

const Allocation* LoadedModule::variable(std::string_view name) const {
  const auto found = allocations_.find(name);
  return found == allocations_.end() ? nullptr : found->second;
}

const Variable* LoadedModule::declaration(std::string_view name) const {
  const auto found = declarations_.find(name);
  return found == declarations_.end() ? nullptr : found->second;
}

std::optional<Address> LoadedModule::address_of(std::string_view name) const {
  if (const Allocation* allocation = variable(name)) return allocation->address;
  const auto function = outline_.functions.find(name);
  if (function == outline_.functions.end()) return std::nullopt;
  return first_function_address + number_ * window_size + function->second.number * 16;
}

const SourceLine* LoadedModule::student_line(std::uint64_t file, std::uint32_t line) {
  const auto found = outline_.files.find(file);
  if (found == outline_.files.end() || line == 0) return nullptr;
  const auto [entry, is_new] = lines_.try_emplace({file, line});
  if (is_new) entry->second = {found->second, static_cast<int>(line)};
  return &entry->second;
}

}  // namespace cugrade::emulator
