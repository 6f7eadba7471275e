#include "device/transfer_checks.hpp"

#include <algorithm>

namespace cugrade::device {
namespace {

using Home = fact::HostObject::Home;

constexpr std::size_t most_call_sites = 1000;

bool is_in_a_variable(const fact::HostObject& object) {
  return object.home == Home::stack || object.home == Home::image;
}

std::uint64_t distance_between(const CopyEnd& one, const CopyEnd& other) {
  return std::max(one.box.start, other.box.start) - std::min(one.box.start, other.box.start);
}

/// Boxes can interleave without a byte in common. A copy of something onto itself does no harm.
bool do_overlap(const CopyEnd& to, const CopyEnd& from, const protocol::Size3& size) {
  const auto [width, rows, slices] = size;
  const std::uint64_t distance = distance_between(to, from), pitch = to.box.row_pitch;
  if (distance == 0 || distance < width) return distance != 0;
  if (rows == 1 || slices > 1 || pitch == 0 || pitch != from.box.row_pitch) return false;
  const std::uint64_t rows_apart = distance / pitch, across = distance % pitch;
  return (across < width && rows_apart < rows) || (pitch - across < width && rows_apart + 1 < rows);
}

bool is_one_byte_repeated(std::int32_t value) {
  const std::uint32_t byte = static_cast<std::uint8_t>(value), word = value;
  return (value >= INT8_MIN && value <= UINT8_MAX) || word == byte * 0x0101U || word == byte * 0x01010101U;
}

}  // namespace

void TransferChecks::check_copy(const CopyEnd& to, const CopyEnd& from, const protocol::Size3& size,
                                const protocol::HostStack& stack) {
  check_host_end(fact::Operand::destination, to, stack);
  check_host_end(fact::Operand::source, from, stack);
  note_filling(to.box.start, to.span, stack);
  if (!do_overlap(to, from, size)) return;
  observed_.record.add_once({.kind = FindingKind::overlapping_copy,
                             .what = fact::OverlappingCopy{size[0] * size[1], distance_between(to, from)},
                             .stack = stack});
}

void TransferChecks::check_host_end(fact::Operand operand, const CopyEnd& end,
                                    const protocol::HostStack& stack) {
  if (!end.object) return;
  const fact::HostObject& object = *end.object;
  const fact::HostOverrun overrun{operand, end.span, object};
  const protocol::Fact fact{.kind = FindingKind::out_of_bounds, .what = overrun, .stack = stack};
  if (!is_in_a_variable(object)) {
    if (!emulator::Allocation{0, object.size}.holds(object.offset, end.span)) observed_.record.add_once(fact);
    return;
  }
  if (farthest_.size() >= most_call_sites) return;
  fact::HostOverrun& farthest = farthest_.try_emplace({stack, operand}, overrun).first->second;
  // The offsets in a frame are negative.
  const auto reach = [](const fact::HostOverrun& copy) { return __int128{copy.object.offset} + copy.bytes; };
  if (reach(overrun) > reach(farthest)) farthest = overrun;
}

void TransferChecks::note_filling(emulator::Address to, std::uint64_t bytes,
                                  const protocol::HostStack& stack) {
  const emulator::Allocation* allocation = observed_.live_allocation(to);
  // A test's arguments have no call site, so they share the tag 0, and only the last filling is kept.
  if (allocation == nullptr || !allocation->name.empty()) return;
  small_values_.erase(allocation->tag);
  short_fillings_.erase(allocation->tag);
  if (to == allocation->address && bytes < allocation->size && !stack.empty())
    short_fillings_[allocation->tag] = {stack, bytes};
}

std::optional<protocol::Fact> TransferChecks::cause_of(const emulator::TaggedFact& found) const {
  const auto* read = std::get_if<fact::UnwrittenRead>(&found.fact.what);
  const auto filling = short_fillings_.find(found.allocation_tag);
  if (read == nullptr || filling == short_fillings_.end()) return std::nullopt;
  const auto& [stack, bytes] = filling->second;
  const fact::Buffer& buffer = read->element.buffer;
  if (buffer.kind != fact::Buffer::Kind::allocated || bytes * read->element.size != buffer.size)
    return std::nullopt;
  return protocol::Fact{.kind = FindingKind::uninitialized_read,
                        .what = fact::ElementsForBytes{bytes, read->element.size},
                        .kernel = found.fact.kernel,
                        .is_doubtful = found.fact.is_doubtful,
                        .stack = stack,
                        .earlier_at = found.fact.where};
}

void TransferChecks::before_download(const CopyEnd& to, const CopyEnd& from,
                                     const protocol::HostStack& stack) {
  const emulator::Allocation* source = observed_.live_allocation(from.box.start);
  if (source == nullptr || source->tag == 0) return;
  if (const auto fill = small_values_.extract(source->tag))
    suspect_value(static_cast<std::int32_t>(fill.mapped().number), fill.mapped().stack);
  const emulator::BufferUse* use = observed_.use_of(*source);
  std::optional<fact::HostObject> object = to.object;
  if (const emulator::Allocation* pinned = observed_.live_allocation(to.box.start))
    object = {Home::heap, static_cast<std::int64_t>(to.box.start - pinned->address), pinned->size};
  const bool is_short = use != nullptr && object && from.box.start == source->address &&
                        use->element_size > 1 && from.span * use->element_size == source->size &&
                        use->farthest_reach == source->size;
  if (!is_short) {
    short_downloads_[source->tag].reset();
    return;
  }
  short_downloads_.try_emplace(
      source->tag, protocol::Fact{.kind = FindingKind::uninitialized_read,
                                  .what = fact::ElementsForBytes{from.span, use->element_size, *object},
                                  .stack = stack});
}

void TransferChecks::check_fill(const protocol::Fill& fill, emulator::Address to,
                                const protocol::HostStack& stack) {
  // Larger bytes, such as 0x3f and 0x7f, are the usual way to get a large number.
  constexpr std::int32_t largest_small_value = 0x3e;
  note_filling(to, fill.size[0] * fill.size[1] * fill.size[2], stack);
  const auto value = static_cast<std::int32_t>(fill.value);
  if (fill.element_size > 1) return;
  if (!is_one_byte_repeated(value)) return suspect_value(value, stack);
  const emulator::Allocation* allocation = observed_.live_allocation(to);
  if (allocation != nullptr && allocation->tag != 0 && value > 0 && value <= largest_small_value)
    small_values_[allocation->tag] = {stack, fill.value};
}

void TransferChecks::kernel_used(const emulator::Allocation& allocation, const emulator::BufferUse& use) {
  const auto fill = small_values_.extract(allocation.tag);
  if (!fill || use.element_size < 4) return;
  suspect_value(static_cast<std::int32_t>(fill.mapped().number), fill.mapped().stack,
                use.users.back().work.what.kernel);
}

void TransferChecks::suspect_value(std::int32_t value, const protocol::HostStack& stack,
                                   const std::string& kernel) {
  if (suspected_values_.size() >= most_call_sites || !suspected_values_.insert(stack).second) return;
  observed_.record.add({.suspicions = {{.kind = FindingKind::memset_value,
                                        .what = fact::FillValue{value},
                                        .kernel = kernel,
                                        .is_doubtful = !is_one_byte_repeated(value),
                                        .stack = stack}}});
}

bool TransferChecks::is_varied(const protocol::HostStack& stack) const {
  return observed_.experiment.variation && observed_.experiment.variation->site == stack;
}

protocol::Size3 TransferChecks::varied_size(emulator::Address from, const protocol::Size3& size,
                                            const protocol::HostStack& stack) const {
  const emulator::Allocation* source = is_varied(stack) ? observed_.live_allocation(from) : nullptr;
  return source != nullptr && size[1] * size[2] == 1 ? protocol::Size3{source->size, 1, 1} : size;
}

protocol::Fill TransferChecks::varied(protocol::Fill fill, const protocol::HostStack& stack) const {
  if (is_varied(stack)) fill.element_size = 4;
  return fill;
}

void TransferChecks::finish() {
  for (const auto& [site, overrun] : std::exchange(farthest_, {}))
    observed_.record.add(
        {.suspicions = {{.kind = FindingKind::out_of_bounds, .what = overrun, .stack = site.first}}});
  for (const auto& [tag, fact] : std::exchange(short_downloads_, {})) {
    if (fact) observed_.record.add({.suspicions = {*fact}});
  }
}

}  // namespace cugrade::device
