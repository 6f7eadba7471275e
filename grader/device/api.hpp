#pragma once

// What each command does. The server has made it a step of the trace, started the context and returned any
// sticky error. A command throws EndCall to fail, and Unsupported to stop the program.

#include <cuda_runtime_api.h>

#include <string>

#include "device/context.hpp"
#include "device/end_call.hpp"
#include "protocol/all_commands.hpp"

namespace cugrade::device {

/// CUDA 13 no longer tells a bad launch shape from other bad values.
constexpr cudaError_t bad_launch_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

/// With one device there is one pool, and it holds nothing back.
constexpr Handle only_pool = 0x5b0000000000;

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct ApiCall {
  Context& context;
  Step& step;
  const protocol::HostStack& stack;
  std::string result;
  std::uint32_t thread = 0;
  /// The command is a node of a graph that is being launched, so it never holds the host.
  bool is_in_graph = false;
  std::array<std::optional<fact::HostObject>, 2> host_objects;

  /// The program gets it even if the call then fails.
  void give(const auto& value) { result = bytes_of(value); }
};

void perform_any(const protocol::Command& command, ApiCall& call);

void perform(const protocol::AskDevice& command, ApiCall& call);
void perform(const protocol::SetDevice& command, ApiCall& call);
void perform(const protocol::GetSetting& command, ApiCall& call);
void perform(const protocol::SetSetting& command, ApiCall& call);
void perform(const protocol::Profile& command, ApiCall& call);
void perform(const protocol::Reset& command, ApiCall& call);
void perform(const protocol::Synchronize& command, ApiCall& call);
void perform(const protocol::Poll& command, ApiCall& call);
void perform(const protocol::Allocate& command, ApiCall& call);
void perform(const protocol::Register& command, ApiCall& call);
void perform(const protocol::Free& command, ApiCall& call);
void perform(const protocol::TrimPool& command, ApiCall& call);
void perform(const protocol::AskMemory& command, ApiCall& call);
void perform(const protocol::Prefetch& command, ApiCall& call);
void perform(const protocol::Copy& copy, ApiCall& call);
void perform(const protocol::Fill& fill, ApiCall& call);
void perform(const protocol::Launch& launch, ApiCall& call);
void perform(const protocol::AskKernel& command, ApiCall& call);
void perform(const protocol::SetKernel& command, ApiCall& call);
void perform(const protocol::LoadBinary& command, ApiCall& call);
void perform(const protocol::CreateStream& command, ApiCall& call);
void perform(const protocol::DestroyStream& command, ApiCall& call);
void perform(const protocol::AskStream& command, ApiCall& call);
void perform(const protocol::WaitForEvent& command, ApiCall& call);
void perform(const protocol::HostFunction& command, ApiCall& call);
void perform(const protocol::CreateEvent& command, ApiCall& call);
void perform(const protocol::DestroyEvent& command, ApiCall& call);
void perform(const protocol::RecordEvent& command, ApiCall& call);
void perform(const protocol::TimeEvents& command, ApiCall& call);
void perform(const protocol::OpenLibrary& command, ApiCall& call);
void perform(const protocol::CloseLibrary& command, ApiCall& call);
void perform(const protocol::LibraryWork& command, ApiCall& call);
void perform(const protocol::NoteRefusal& command, ApiCall& call);

}  // namespace cugrade::device
