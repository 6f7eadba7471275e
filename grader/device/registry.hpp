#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "device/guest.hpp"
#include "emulator/device.hpp"

namespace cugrade::device {

/// The device code of one source file, or of all those that were compiled separately (-rdc).
struct Binary {
  std::vector<protocol::AddBinary> sources;
  /// Null until something in it is used.
  emulator::Module* module = nullptr;
  /// The host reaches a __managed__ variable through a pointer that loading sets.
  std::vector<std::pair<protocol::Address, std::string>> managed_variables;
};

struct RegisteredKernel {
  Binary* binary = nullptr;
  std::string mangled_name;
  /// As the record lists it.
  std::string listed_name;
  /// As the program spells it, with no parameters.
  std::string name;
  const emulator::Kernel* code = nullptr;
  /// Set by cudaFuncSetAttribute.
  std::optional<std::size_t> most_dynamic_shared_bytes;
  bool launched = false;
};

/// What nvcc's start-up code registers, by the host addresses through which the program names it.
class Registry {
 public:
  /// Gives the text to load in place of a module's PTX.
  using Editor = std::function<std::string(std::string)>;

  Registry(Guest& guest, Editor edited) : guest_(guest), edited_(std::move(edited)) {}

  // These throw protocol::Breach for a binary that is unknown, or known already.
  void add(const protocol::AddBinary& source);
  void add(const protocol::AddSymbol& symbol);
  Binary& binary(protocol::Handle handle);

  /// Null if `stub` is no kernel's.
  RegisteredKernel* find_kernel(protocol::Handle stub);

  // These load the code at its first use. They throw EndCall, Unsupported and emulator::PtxError.
  emulator::Module& load(Binary& binary, emulator::Device& device);
  RegisteredKernel& kernel(protocol::Handle stub, emulator::Device& device);
  const emulator::Allocation& variable(protocol::Address shadow, emulator::Device& device);

  /// For a launch from a kernel of the same binary. Null if `function` is no kernel's address there.
  RegisteredKernel* kernel_at(emulator::Address function, Binary& binary);

  /// A new context has launched nothing.
  void forget_launches();

 private:
  std::string ptx_of(const protocol::AddBinary& source);
  std::string ptx_of(const Binary& binary);

  Guest& guest_;
  Editor edited_;
  std::map<protocol::Handle, Binary> binaries_;
  /// An entry never changes its code, since queued work refers to it.
  std::unordered_map<protocol::Handle, RegisteredKernel> kernels_;
  std::unordered_map<emulator::Address, RegisteredKernel*> by_function_;
  std::unordered_map<protocol::Address, std::pair<Binary*, std::string>> variables_;
};

}  // namespace cugrade::device
