#include "device/registry.hpp"

#include <cstdlib>
#include <memory>

#include "device/end_call.hpp"
#include "device_runtime.ptx.hpp"
#include "emulator/ptx/join.hpp"
#include "support/text.hpp"

namespace cugrade::device {
namespace {

/// "void image::blur<float, 3>(float*)" becomes "blur".
std::string plain_kernel_name(const std::string& mangled) {
  std::string outside_brackets;
  int depth = 0;
  for (const char letter : demangled(mangled)) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) outside_brackets += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return outside_brackets.substr(outside_brackets.find_last_of(": ") + 1, protocol::longest_name);
}

const emulator::Allocation& variable_in(const emulator::Module& module, const std::string& name) {
  const emulator::Allocation* variable = module.variable(name);
  require(variable != nullptr, Reason::unknown_variable, cudaErrorInvalidSymbol);
  return *variable;
}

}  // namespace

void Registry::add(const protocol::AddBinary& source) {
  std::vector<protocol::AddBinary>& sources = binaries_[source.binary].sources;
  if (!sources.empty() && source.form != protocol::AddBinary::Form::separately_compiled)
    throw protocol::Breach("device code is registered twice");
  sources.push_back(source);
}

Binary& Registry::binary(protocol::Handle handle) {
  const auto found = binaries_.find(handle);
  if (found == binaries_.end()) throw protocol::Breach("device code is not registered");
  return found->second;
}

// Two source files can register one stub: a template's, which the linker has merged.
void Registry::add(const protocol::AddSymbol& symbol) {
  using Kind = protocol::AddSymbol::Kind;
  Binary& owner = binary(symbol.binary);
  if (symbol.kind == Kind::variable) {
    variables_[symbol.address] = {&owner, symbol.name};
  } else if (symbol.kind == Kind::managed_variable) {
    owner.managed_variables.emplace_back(symbol.address, symbol.name);
  } else if (RegisteredKernel& kernel = kernels_[symbol.address]; kernel.code == nullptr) {
    kernel = {&owner, symbol.name, symbol.name.substr(0, protocol::longest_kernel_name),
              plain_kernel_name(symbol.name)};
  }
}

std::string Registry::ptx_of(const protocol::AddBinary& source) {
  using Form = protocol::AddBinary::Form;
  if (source.form == Form::machine_code) throw Unsupported{Unsupported::Thing::machine_code};
  if (source.form == Form::unknown) throw Unsupported{Unsupported::Thing::code_format};
  std::string text = guest_.read_text(source.text, source.size);
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

std::string Registry::ptx_of(const Binary& binary) {
  if (binary.sources.front().form != protocol::AddBinary::Form::separately_compiled)
    return ptx_of(binary.sources.front());
  std::vector<std::string> files;
  files.reserve(binary.sources.size() + 1);
  for (const protocol::AddBinary& source : binary.sources) files.push_back(ptx_of(source));
  files.push_back(replaced(std::string(embedded::device_runtime_ptx), "CDP_", "__cudaCDP2"));
  return emulator::joined(files);
}

RegisteredKernel* Registry::find_kernel(protocol::Handle stub) {
  const auto found = kernels_.find(stub);
  return found == kernels_.end() ? nullptr : &found->second;
}

emulator::Module& Registry::load(Binary& binary, emulator::Device& device) {
  if (binary.module != nullptr) return *binary.module;
  binary.module = &device.load(edited_(ptx_of(binary)));
  for (const auto& [pointer, name] : binary.managed_variables) {
    guest_.write_pointer(pointer, variable_in(*binary.module, name).address);
  }
  return *binary.module;
}

RegisteredKernel& Registry::kernel(protocol::Handle stub, emulator::Device& device) {
  RegisteredKernel* kernel = find_kernel(stub);
  require(kernel != nullptr, Reason::not_a_kernel,
          stub == 0 ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle);
  if (kernel->code == nullptr) kernel->code = load(*kernel->binary, device).kernel(kernel->mangled_name);
  require(kernel->code != nullptr, Reason::unknown_kernel, cudaErrorInvalidDeviceFunction);
  return *kernel;
}

// The host registers every kernel, also one that only other kernels launch.
RegisteredKernel* Registry::kernel_at(emulator::Address function, Binary& binary) {
  if (const auto known = by_function_.find(function); known != by_function_.end()) return known->second;
  const emulator::Kernel* code = binary.module->kernel_at(function);
  for (auto& [stub, kernel] : kernels_) {
    if (code == nullptr || kernel.binary != &binary || kernel.mangled_name != code->name) continue;
    kernel.code = code;
    return by_function_[function] = &kernel;
  }
  return nullptr;
}

const emulator::Allocation& Registry::variable(protocol::Address shadow, emulator::Device& device) {
  if (const auto found = variables_.find(shadow); found != variables_.end()) {
    return variable_in(load(*found->second.first, device), found->second.second);
  }
  // A __managed__ variable is named by its own address.
  const emulator::Allocation* managed = device.memory().find(shadow);
  if (managed != nullptr && managed->kind == emulator::MemoryKind::managed && !managed->name.empty()) {
    return *managed;
  }
  throw EndCall(cudaErrorInvalidSymbol, Reason::not_a_symbol);
}

void Registry::forget_launches() {
  for (auto& [stub, kernel] : kernels_) {
    kernel.launched = false;
    kernel.most_dynamic_shared_bytes.reset();
  }
}

}  // namespace cugrade::device
