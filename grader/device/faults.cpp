#include "device/faults.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cugrade::device {
namespace {

using emulator::Ending;
using emulator::Space;
using emulator::Stray;

struct BadPlace {
  std::string description;
  const char* hint;
};

BadPlace bad_place(const emulator::Outcome& outcome, const emulator::Memory& memory) {
  const char* index_hint = hint_for(Stray::beside_an_allocation);
  if (outcome.space == Space::shared) {
    return {"outside the block's shared memory",
            "Check the index, and give an extern __shared__ array its size in bytes at the launch."};
  }
  if (outcome.space == Space::local) return {"outside the thread's local memory", index_hint};
  if (outcome.space == Space::constant) return {"outside constant memory", index_hint};
  const Stray stray = memory.classify(outcome.address);
  if (stray == Stray::freed) return {"in memory that was freed", hint_for(stray)};
  if (stray == Stray::null_pointer) return {"through a null pointer", hint_for(stray)};
  if (stray == Stray::host_pointer) return {"at an address that is not device memory", hint_for(stray)};
  if (stray == Stray::wild) return {"outside every allocation", hint_for(stray)};
  const emulator::Allocation& near = *memory.nearest(outcome.address);
  return {fmt::format("at offset {} of an allocation of {}",
                      static_cast<std::int64_t>(outcome.address - near.address), counted(near.size, "byte")),
          index_hint};
}

Fault unplaced_fault(const emulator::Outcome& outcome, const emulator::Launch& launch,
                     std::string_view kernel, const emulator::Memory& memory) {
  const std::string thread =
      fmt::format("In {}, thread {} of block {}", kernel, launch.block.name_of(outcome.thread),
                  launch.grid.name_of(outcome.block));
  const auto crash = [&](cudaError_t code, const std::string& what, const char* hint) {
    return Fault{{.kind = FindingKind::crash, .message = fmt::format("{} {}.", thread, what), .hint = hint},
                 code};
  };
  const auto hang = [&](protocol::Stop stop, const char* what, const char* hint) {
    return Fault{.finding = {.kind = FindingKind::timeout,
                             .message = fmt::format("{} {}.", kernel, what),
                             .hint = hint},
                 .stop = stop};
  };
  switch (outcome.ending) {
    case Ending::finished:
      break;
    case Ending::illegal_address: {
      const BadPlace place = bad_place(outcome, memory);
      Fault fault = crash(cudaErrorIllegalAddress,
                          fmt::format("made {} {}", outcome.detail, place.description), place.hint);
      fault.finding.kind = FindingKind::out_of_bounds;
      return fault;
    }
    case Ending::misaligned_address:
      return crash(cudaErrorMisalignedAddress, fmt::format("made {} at a misaligned address", outcome.detail),
                   "A value's address must be a multiple of its size. Look for a cast to a wider type.");
    case Ending::bad_free:
      return crash(cudaErrorIllegalAddress, "freed memory that is not from malloc, or was freed already",
                   "In a kernel, free only what a kernel's malloc returned, and only once.");
    case Ending::illegal_instruction:
      return crash(
          cudaErrorIllegalAddress, "jumped to an address that holds no device code",
          "Take a device function's address in device code, and build objects with virtual functions there.");
    case Ending::stack_overflow:
      return crash(cudaErrorIllegalAddress, "ran out of stack",
                   "Bound the recursion, or turn it into a loop.");
    case Ending::assertion_failed: {
      Fault fault = crash(cudaErrorAssert, "failed an assertion",
                          "Find out why the condition is false for this thread.");
      fault.finding.detail = outcome.detail.substr(0, outcome.detail.find('\n'));
      return fault;
    }
    case Ending::trap:
      return crash(cudaErrorLaunchFailure, "trapped", "Look for __trap(), or a library's check that failed.");
    case Ending::unsupported:
      return {.finding = unsupported_finding(fmt::format("{}, which {} uses", outcome.detail, kernel)),
              .stop = protocol::Stop::unsupported};
    case Ending::budget_spent:
      return hang(protocol::Stop::budget, "was still running when the instruction budget ran out",
                  "Look for a loop that never ends, or for one thread doing the work of all.");
    case Ending::deadlock:
      return hang(protocol::Stop::deadlock,
                  "can never finish: its threads wait for threads that will not arrive",
                  "Every thread of the block must reach the same __syncthreads(), and every lane in a mask "
                  "its call.");
  }
  return {};
}

}  // namespace

Fault fault_of(const emulator::Outcome& outcome, const emulator::Launch& launch, std::string_view kernel,
               const emulator::Memory& memory) {
  Fault fault = unplaced_fault(outcome, launch, kernel, memory);
  fault.finding.where = outcome.where;
  return fault;
}

Finding unsupported_finding(std::string_view what) {
  return {.kind = FindingKind::unsupported,
          .message = fmt::format("The CPU back end does not support {}.", what),
          .hint = "This says nothing against the program. Run it on a machine with a GPU."};
}

Stopped breach_of(std::string_view how) {
  return {protocol::Stop::breach,
          {{.kind = FindingKind::suspicious,
            .message = fmt::format("The program damaged its connection to the emulated device: {}.", how),
            .hint = "Look for a write through a wild pointer, or to a file that you did not open."}}};
}

}  // namespace cugrade::device
