#include "device/host_checks.hpp"

#include <cstring>

#include "support/text.hpp"

namespace cugrade::device {

std::string plain_name_of(const emulator::Allocation& variable) {
  const std::string name = demangled(variable.name);
  return name.substr(name.rfind(':') + 1);
}

static bool is_allocated_for_both(const emulator::Allocation& allocation) {
  const fact::Storage storage = storage_of(allocation);
  return allocation.name.empty() && (storage == fact::Storage::pinned || storage == fact::Storage::managed);
}

void HostChecks::allocated(const emulator::Allocation& allocation) {
  if (is_allocated_for_both(allocation)) host_writes_.follow(allocation);
  results_.allocated(allocation);
}

void HostChecks::before_free(const emulator::Allocation& allocation) {
  if (!is_allocated_for_both(allocation)) return;
  host_writes_.catch_up();
  results_.before_its_end(allocation);
}

void HostChecks::note_assignment(const protocol::HostDeed& deed) {
  constexpr std::size_t most_assignments = 100;
  if (assignments_.size() < most_assignments) assignments_.try_emplace(deed.variable, deed.stack);
  kernels_since_an_assignment_ = 0;
}

void HostChecks::before_work(const emulator::StreamPlace& place, const Streams& streams,
                             const fact::Work& what, std::uint64_t tag) {
  using Exposure = emulator::StreamRaceChecker::Exposure;
  running_ = place.number;
  is_awaited_ = streams.awaited()[place.stream] >= running_;
  waits_.before_work(running_);
  host_writes_.catch_up();
  Exposure exposure = is_awaited_ && !waits_.has_accesses() ? Exposure::none : Exposure::shared_with_the_host;
  if (streams.has_made_a_stream()) exposure = Exposure::all;
  const bool host_is_free = !is_awaited_ && streams.assumed_over()[place.stream] >= running_;
  observed_.checkers.stream_races().work_started(observed_.memory, place, what, tag, exposure, host_is_free);
}

void HostChecks::after_kernel(const RanKernel& kernel) {
  for (std::size_t i = 0; i < kernel.code.parameters.size(); ++i) {
    emulator::Address pointer = 0;
    if (kernel.code.parameters[i].size != sizeof pointer) continue;
    std::memcpy(&pointer, kernel.launch.arguments[i], sizeof pointer);
    const emulator::Allocation* allocation = observed_.live_allocation(pointer);
    const emulator::BufferUse* use = allocation == nullptr ? nullptr : observed_.use_of(*allocation);
    if (use == nullptr || allocation->tag == 0 || use->users.back().work.number != running_) continue;
    transfers_.kernel_used(*allocation, *use);
    if (use->last_writer != running_) continue;
    results_.kernel_wrote(*allocation, kernel);
    if (is_awaited_ && is_allocated_for_both(*allocation)) results_.vary(*allocation);
  }
  report_assignments(kernel);
}

// A stand-in that no kernel has a use for serves the host as an ordinary variable.
void HostChecks::report_assignments(const RanKernel& kernel) {
  constexpr std::size_t most_kernels = 2000;
  if (assignments_.empty() || ++kernels_since_an_assignment_ > most_kernels) return;
  for (const emulator::Allocation* variable : observed_.memory.live()) {
    const auto assignment = assignments_.find(variable->name);
    const emulator::BufferUse* use = observed_.use_of(*variable);
    if (assignment == assignments_.end() || use == nullptr) continue;
    const emulator::BufferUse::User& user = use->users.back();
    if (user.work.number != running_) continue;
    if (user.reads && !known_symbols_.contains(variable->name)) {
      observed_.record.add_once(
          {.kind = FindingKind::host_pointer,
           .what = fact::AssignedSymbol{plain_name_of(*variable),
                                        variable->kind == emulator::MemoryKind::constant},
           .kernel = kernel.name,
           .stack = assignment->second});
    }
    assignments_.erase(assignment);
  }
}

void HostChecks::before_download(const CopyEnd& to, const CopyEnd& from, const protocol::Size3& size,
                                 const protocol::HostStack& stack) {
  const emulator::Allocation* source = observed_.live_allocation(from.box.start);
  // A test's argument may be overrun into its guard zone, and other streams may have freed any buffer.
  if (source == nullptr || !source->holds(from.box.start, from.span)) return;
  transfers_.before_download(to, from, stack);
  results_.before_download(from.box, size, stack);
}

void HostChecks::finish() {
  waits_.judge_all();
  host_writes_.catch_up();
  for (const emulator::Allocation* allocation : observed_.memory.live()) {
    if (is_allocated_for_both(*allocation)) results_.before_its_end(*allocation);
  }
  transfers_.finish();
}

}  // namespace cugrade::device
