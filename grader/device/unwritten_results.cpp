#include "device/unwritten_results.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace cugrade::device {
namespace {

using Way = protocol::Variation::Way;

/// Continues the words before `at` in a straight line, so that a program's test of 1, 2, 3 passes with a 4.
/// It goes by every other word, which serves for pairs and doubles too.
void continue_the_line(std::byte* bytes, std::size_t at) {
  std::array<std::uint32_t, 4> last{};
  if (at >= sizeof last) std::memcpy(last.data(), bytes + at - sizeof last, sizeof last);
  const auto near = std::bit_cast<float>(last[2]), far = std::bit_cast<float>(last[0]);
  const bool is_float = std::abs(near) > 1e-10F && std::abs(near) < 1e15F;
  const std::uint32_t next = is_float ? std::bit_cast<std::uint32_t>(2 * near - far) : 2 * last[2] - last[0];
  std::memcpy(bytes + at, &next, sizeof next);
}

}  // namespace

bool UnwrittenResults::is_varied(const emulator::Allocation& allocation, Way way) const {
  const auto& variation = observed_.experiment.variation;
  return variation && variation->way == way && variation->site == observed_.stacks.at(allocation.tag);
}

void UnwrittenResults::allocated(const emulator::Allocation& allocation) const {
  if (is_varied(allocation, Way::ones))
    std::memset(observed_.memory.window(allocation.address).bytes, 0xff, allocation.size);
}

void UnwrittenResults::vary(const emulator::Allocation& allocation) const {
  if (!is_varied(allocation, Way::intended)) return;
  std::byte* const bytes = observed_.memory.window(allocation.address).bytes;
  for (const auto& [first, size] : observed_.checkers.written_bytes(allocation).gaps_in(0, allocation.size)) {
    for (std::size_t at = emulator::aligned_up(first, 4); at + 4 <= first + size; at += 4)
      continue_the_line(bytes, at);
  }
}

void UnwrittenResults::kernel_wrote(const emulator::Allocation& allocation, const RanKernel& kernel) {
  Writer& writer = writers_[allocation.tag];
  writer.kernel = kernel.name;
  writer.stack = kernel.stack;
  writer.number = observed_.use_of(allocation)->last_writer;
  writer.grid = kernel.launch.grid;
  writer.block = kernel.launch.block;
  writer.numbers.assign(kernel.code.parameters.size(), 0);
  for (std::size_t i = 0; i < writer.numbers.size(); ++i)
    std::memcpy(&writer.numbers[i], kernel.launch.arguments[i],
                std::min<std::size_t>(kernel.code.parameters[i].size, 8));
}

std::optional<UnwrittenResults::Shortfall> UnwrittenResults::shortfall_in(
    const emulator::Allocation& allocation) const {
  const emulator::BufferUse* use = observed_.use_of(allocation);
  const auto found = writers_.find(allocation.tag);
  if (use == nullptr || found == writers_.end() || found->second.number != use->last_writer ||
      use->last_reach == allocation.size) {
    return std::nullopt;
  }
  const auto& [kernel, stack, number, grid, block, numbers] = found->second;
  const std::uint64_t in_x = std::uint64_t{grid.x} * block.x;
  const bool is_a_line = grid.volume() * block.volume() == in_x;
  for (const auto& [blocks, threads] : {std::pair{grid.x, block.x}, {grid.y, block.y}, {grid.z, block.z}}) {
    for (const std::uint64_t count : numbers) {
      if (count / threads != blocks || count % threads == 0 || allocation.size % count != 0) continue;
      const bool stops_with_the_grid = use->farthest_reach == allocation.size / count * in_x;
      if (!is_a_line || stops_with_the_grid)
        return Shortfall{std::uint64_t{blocks} * threads, count, is_a_line};
    }
  }
  // The count may be a constant in the kernel.
  const std::uint64_t element_size = use->last_reach / in_x;
  if (!is_a_line || element_size == 0 || use->last_reach % in_x != 0) return std::nullopt;
  const std::uint64_t elements = allocation.size / element_size;
  if (elements > in_x && elements / block.x == grid.x) return Shortfall{in_x, elements};
  return std::nullopt;
}

void UnwrittenResults::suspect(const emulator::Allocation& allocation, const protocol::Box& box,
                               const protocol::Size3& size, const protocol::HostStack& stack) {
  if (allocation.tag == 0 || suspected_.contains(allocation.tag)) return;
  fact::UnwrittenResult result{storage_of(allocation), allocation.size};
  std::size_t end = 0;
  box.for_each_row(size, box, [&](emulator::Address row, emulator::Address /*same*/) {
    end = std::max(end, row - allocation.address + size[0]);
    for (const auto& [first, bytes] :
         observed_.checkers.written_bytes(allocation).gaps_in(row - allocation.address, size[0])) {
      if (result.bytes == 0) result.first = first;
      result.bytes += bytes;
    }
  });
  const std::optional<Shortfall> shortfall = end == allocation.size ? shortfall_in(allocation) : std::nullopt;
  protocol::Fact fact{.kind = FindingKind::uninitialized_read,
                      .is_doubtful = shortfall && shortfall->is_certain,
                      .stack = stack,
                      .allocation_stack = observed_.stacks.at(allocation.tag)};
  if (result.bytes == 0 && !fact.is_doubtful) return;
  if (shortfall) {
    result.threads = shortfall->threads;
    result.elements = shortfall->elements;
    fact.kernel = writers_.at(allocation.tag).kernel;
    fact.stack = writers_.at(allocation.tag).stack;
  }
  fact.what = result;
  suspected_.insert(allocation.tag);
  observed_.record.add({.suspicions = {fact}});
}

void UnwrittenResults::before_download(const protocol::Box& from, const protocol::Size3& size,
                                       const protocol::HostStack& stack) {
  const emulator::Allocation* allocation = observed_.live_allocation(from.start);
  if (allocation == nullptr || allocation->kind != emulator::MemoryKind::device) return;
  suspect(*allocation, from, size, stack);
  vary(*allocation);
}

void UnwrittenResults::before_its_end(const emulator::Allocation& allocation) {
  if (observed_.use_of(allocation) != nullptr)
    suspect(allocation, {allocation.address}, {allocation.size, 1, 1}, observed_.stacks.at(allocation.tag));
}

}  // namespace cugrade::device
