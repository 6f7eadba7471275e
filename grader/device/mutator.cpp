#include "device/mutator.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cugrade::device {
namespace {

using protocol::MutationKind;

constexpr std::size_t most_surveyed_sites = 500;
constexpr std::uint64_t most_elements_per_thread = 64;
constexpr std::uint32_t emulator::Dim3::*axes[] = {&emulator::Dim3::x, &emulator::Dim3::y,
                                                   &emulator::Dim3::z};

enum class Division { unknown, even, rounded_up };

/// The host's arithmetic is out of sight, so this looks for an argument that would have given the grid.
Division division_behind(const emulator::Kernel& kernel, const emulator::Launch& launch, int axis) {
  const std::uint64_t blocks = launch.grid.*axes[axis], threads = launch.block.*axes[axis];
  for (std::uint64_t share = threads; share <= threads * most_elements_per_thread; share *= 2) {
    Division found = Division::unknown;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      const std::size_t size = kernel.parameters[i].size;
      std::uint64_t length = 0;
      if (size == 4 || size == 8) std::memcpy(&length, launch.arguments[i], size);
      if (length == blocks * share) return Division::even;
      if (length < blocks * share && length > (blocks - 1) * share) found = Division::rounded_up;
    }
    if (found != Division::unknown) return found;
  }
  return Division::unknown;
}

void change_grid(const protocol::Mutation& mutation, const emulator::Kernel& kernel,
                 emulator::Launch& launch) {
  std::uint32_t& blocks = launch.grid.*axes[mutation.axis];
  if (mutation.kind == MutationKind::launch_skipped) blocks = 0;
  if (mutation.kind == MutationKind::grid_capped) blocks = std::min<std::uint32_t>(blocks, mutation.amount);
  if (mutation.kind == MutationKind::grid_rounded_down) {
    const Division division = division_behind(kernel, launch, mutation.axis);
    if (division == Division::rounded_up || (division == Division::unknown && blocks > 1)) --blocks;
  }
}

}  // namespace

Mutator::Mutator(const protocol::Experiment& experiment, Guest& guest)
    : plan_(experiment.mutating), digests_(plan_ || experiment.watches_techniques || experiment.omitted) {
  if (digests_) guest.overhear = [this](std::string_view row) { sent_.add(row); };
}

std::string Mutator::edited(std::string ptx) {
  if (!plan_) return ptx;
  if (plan_->mutation) ptx = mutated(ptx, *plan_->mutation);
  kernels_.merge(mutable_kernels_in(ptx));
  return ptx;
}

protocol::SurveyedLaunch& Mutator::survey_of(const protocol::LaunchSite& site) {
  const auto known = std::ranges::find(survey_, site, &protocol::SurveyedLaunch::site);
  if (known != survey_.end()) return *known;
  if (survey_.size() == most_surveyed_sites) survey_.pop_back();
  const MutableKernel& kernel = kernels_[site.kernel];
  survey_.push_back({site, kernel.definition, {}, kernel.mutations});
  for (int axis = 0; axis < 3; ++axis)
    survey_.back().axes[axis].needs_every_block = kernel.needs_every_block[axis];
  return survey_.back();
}

bool Mutator::before_kernel(const emulator::Kernel& kernel, emulator::Launch& launch,
                            const protocol::HostStack& stack) {
  if (!plan_) return true;
  const protocol::LaunchSite site{kernel.name, stack};
  protocol::SurveyedLaunch& surveyed = survey_of(site);
  const bool is_padded = std::ranges::count(plan_->padded, site) > 0;
  for (int axis = 0; axis < 3; ++axis) {
    protocol::GridAxis& seen = surveyed.axes[axis];
    const Division division = division_behind(kernel, launch, axis);
    seen.most_blocks = std::max(seen.most_blocks, launch.grid.*axes[axis]);
    seen.was_divided_evenly |= division == Division::even;
    seen.was_rounded_up |= division == Division::rounded_up;
    if (is_padded && seen.needs_every_block) ++(launch.grid.*axes[axis]);
  }
  if (!plan_->mutation || std::ranges::count(plan_->mutation->sites, site) == 0) return true;
  change_grid(*plan_->mutation, kernel, launch);
  if (plan_->mutation->kind == MutationKind::outputs_zeroed && !std::exchange(is_zeroing_, true))
    device_->attach(*this);
  return launch.grid.volume() > 0;
}

void Mutator::accessed(const emulator::MemoryAccess& access) {
  if (access.kind == emulator::AccessKind::load || access.space != emulator::Space::global) return;
  for (unsigned lane = 0; lane < emulator::warp_size; ++lane) {
    if ((access.actor.lanes >> lane & 1) == 0) continue;
    const emulator::Address first = access.addresses[lane];
    std::bitset<piece_size>& piece = written_[first / piece_size];
    for (std::uint32_t byte = 0; byte < access.size; ++byte) piece.set((first + byte) % piece_size);
  }
}

void Mutator::zero_what_was_written() {
  for (const auto& [piece, bytes] : std::exchange(written_, {})) {
    emulator::Memory::Window window;
    for (std::size_t byte = 0; byte < piece_size; ++byte) {
      const emulator::Address address = piece * piece_size + byte;
      if (!bytes[byte]) continue;
      if (address - window.address >= window.size) window = device_->memory().window(address);
      if (window.size > 0) window.bytes[address - window.address] = {};
    }
  }
}

void Mutator::after_kernel(const emulator::Outcome& outcome) {
  if (!digests_) return;
  if (!outcome.printed.empty()) sent_.add(outcome.printed);
  if (!std::exchange(is_zeroing_, false)) return;
  device_->detach(*this);
  zero_what_was_written();
}

void Mutator::after_wait() {
  using emulator::MemoryKind;
  if (!digests_ || device_ == nullptr) return;
  for (const emulator::Allocation* allocation : device_->memory().live()) {
    const MemoryKind kind = allocation->kind;
    if (kind != MemoryKind::pinned && kind != MemoryKind::registered && kind != MemoryKind::managed) continue;
    const std::byte* bytes = device_->memory().read(allocation->address, allocation->size);
    shared_digests_[allocation->serial] =
        Digest().add({reinterpret_cast<const char*>(bytes), allocation->size}).hex();
  }
}

void Mutator::send_survey(Record& record) {
  if (!digests_) return;
  for (const protocol::SurveyedLaunch& launch : survey_) record.add({.survey = {launch}});
  for (const auto& [serial, digest] : shared_digests_) sent_.add(digest);
  record.add({.output_digest = sent_.hex()});
}

}  // namespace cugrade::device
