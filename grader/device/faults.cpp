#include "device/faults.hpp"

#include <algorithm>

#include "checkers/casebook.hpp"

namespace cugrade::device {
namespace {

using emulator::Ending;
using fact::UnfinishedKernel;
using protocol::Stop;
using Told = UnfinishedKernel::Ending;

struct Consequence {
  Ending ending;
  Told told;
  FindingKind kind;
  cudaError_t code;
  Stop stop = Stop::none;
};

constexpr Consequence consequences[] = {
    {Ending::illegal_address, Told::illegal_address, FindingKind::out_of_bounds, cudaErrorIllegalAddress},
    {Ending::misaligned_address, Told::misaligned_address, FindingKind::crash, cudaErrorMisalignedAddress},
    {Ending::bad_free, Told::bad_free, FindingKind::crash, cudaErrorIllegalAddress},
    {Ending::illegal_instruction, Told::bad_jump, FindingKind::crash, cudaErrorIllegalAddress},
    {Ending::stack_overflow, Told::stack_overflow, FindingKind::crash, cudaErrorIllegalAddress},
    {Ending::assertion_failed, Told::assertion, FindingKind::crash, cudaErrorAssert},
    {Ending::trap, Told::trap, FindingKind::crash, cudaErrorLaunchFailure},
    {Ending::unknown_texture, Told::unknown_texture, FindingKind::use_after_free, cudaErrorIllegalAddress},
    {Ending::outside_surface, Told::outside_surface, FindingKind::out_of_bounds, cudaErrorIllegalAddress},
    {Ending::budget_spent, Told::budget_spent, FindingKind::timeout, cudaSuccess, Stop::budget},
    {Ending::deadlock, Told::deadlock, FindingKind::timeout, cudaSuccess, Stop::deadlock},
};

UnfinishedKernel::Stray stray_of(emulator::Stray stray) {
  using enum UnfinishedKernel::Stray;
  if (stray == emulator::Stray::freed) return freed;
  if (stray == emulator::Stray::null_pointer) return null_pointer;
  if (stray == emulator::Stray::host_pointer) return host_pointer;
  return stray == emulator::Stray::wild ? wild : beside_an_allocation;
}

}  // namespace

Aftermath aftermath_of(const emulator::Outcome& outcome, const emulator::Launch& launch,
                       const std::string& kernel, const emulator::Memory& memory) {
  const Consequence* known = std::ranges::find(consequences, outcome.ending, &Consequence::ending);
  if (known == std::end(consequences)) {
    const fact::Unsupported lack{fact::Unsupported::Thing::instruction, outcome.detail};
    return {{FindingKind::unsupported, outcome.where, lack, kernel}, cudaSuccess, Stop::unsupported};
  }
  UnfinishedKernel what{
      outcome.is_endless ? Told::endless_loop : known->told,
      {coordinates_in(launch.block, outcome.thread), coordinates_in(launch.grid, outcome.block)},
      outcome.detail,
      region_of(outcome.space),
      stray_of(memory.classify(outcome.address))};
  if (const emulator::Allocation* near = memory.nearest(outcome.address))
    what.element = {{.size = near->size}, static_cast<std::int64_t>(outcome.address - near->address)};
  return {{known->kind, outcome.where, what, kernel}, known->code, known->stop};
}

protocol::Fact fact_of(const emulator::StrayWrite& stray, const RanKernel& kernel,
                       const emulator::Memory& memory) {
  emulator::Casebook casebook(memory);
  casebook.launch_started(kernel.code, kernel.launch, kernel.name);
  const fact::BadAccess access{casebook.identify({stray.block, stray.thread}),
                               stray.is_atomic ? fact::Access::atomic : fact::Access::write, stray.size,
                               casebook.locate(emulator::Space::global, stray.address, stray.size).element};
  return {FindingKind::out_of_bounds, stray.where, access, kernel.name};
}

Stopped breach_of(const std::string& how) {
  return {Stop::breach, {.kind = FindingKind::suspicious, .what = fact::BrokenLink{how}}};
}

}  // namespace cugrade::device
