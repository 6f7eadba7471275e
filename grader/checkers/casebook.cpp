#include "checkers/casebook.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/text.hpp"

namespace cugrade::emulator {

using BufferKind = fact::Buffer::Kind;

std::string plain_variable_name(const std::string& mangled) {
  const std::string name = demangled(mangled);
  return name.substr(name.rfind(':') + 1);
}

fact::Access access_of(AccessKind kind) {
  if (kind == AccessKind::load) return fact::Access::read;
  return kind == AccessKind::store ? fact::Access::write : fact::Access::atomic;
}

fact::Region region_of(Space space) {
  if (space == Space::global) return fact::Region::global;
  if (space == Space::shared) return fact::Region::shared;
  if (space == Space::local) return fact::Region::local;
  return space == Space::constant ? fact::Region::constant : fact::Region::none;
}

fact::Coordinates coordinates_in(const Dim3& shape, const Dim3& at) {
  fact::Coordinates coordinates{at.x, at.y, at.z};
  coordinates.resize(shape.z > 1 ? 3 : shape.y > 1 ? 2 : 1);
  return coordinates;
}

void Casebook::launch_started(const Kernel& kernel, const Launch& launch, const std::string& kernel_name) {
  kernel_ = &kernel;
  launch_ = &launch;
  kernel_name_ = kernel_name;
  stray_stores_.clear();
  has_aliased_arrays_ = false;
}

bool Casebook::follows_from_another(const protocol::Fact& fact) const {
  if (fact.kind == FindingKind::uninitialized_read) return std::ranges::count(racing_lines_, fact.where) > 0;
  const auto* race = std::get_if<fact::Race>(&fact.what);
  if (race == nullptr) return false;
  if (has_aliased_arrays_ && race->element.buffer.kind == BufferKind::extern_shared) return true;
  return race->pattern == fact::Race::Pattern::two_writes && race->other_line == fact.where &&
         std::ranges::count(stray_stores_, fact.where) > 0;
}

std::vector<TaggedFact> Casebook::launch_ended() {
  launch_ = nullptr;
  std::erase_if(facts_, [this](const TaggedFact& tagged) { return follows_from_another(tagged.fact); });
  return std::exchange(facts_, {});
}

bool Casebook::is_first(FindingKind kind, const SourceLine* line) { return causes_.is_first(kind, line); }

void Casebook::add(protocol::Fact fact, std::uint64_t allocation_tag) {
  fact.kernel = kernel_name_;
  facts_.push_back({std::move(fact), allocation_tag});
}

void Casebook::note_race_at(const SourceLine& line) { racing_lines_.push_back(line); }

void Casebook::note_stray_store_at(const SourceLine& line) {
  if (std::ranges::count(stray_stores_, line) == 0) stray_stores_.push_back(line);
}

fact::Thread Casebook::identify(Thread thread) const {
  const Dim3 &block = launch_->block, &grid = launch_->grid;
  return {coordinates_in(block, block.coordinates_of(thread.index)),
          grid.volume() == 1 ? fact::Coordinates() : coordinates_in(grid, grid.coordinates_of(thread.block))};
}

fact::Element Casebook::shared_element_near(Address address, std::uint32_t element_size) const {
  fact::Element best;
  std::int64_t best_distance = INT64_MAX;
  const auto consider = [&](Address start, std::size_t size, BufferKind kind, const std::string& name) {
    // Shared addresses have 32 bits, and a negative index wraps around.
    const std::int64_t offset = static_cast<std::int32_t>(address - start);
    // Overruns are the commoner, so a place before an array counts as farther away.
    const std::int64_t distance = offset < 0 ? -4 * offset : std::max<std::int64_t>(offset + 1 - size, 0);
    if (distance >= best_distance) return;
    best_distance = distance;
    best = {{.kind = kind, .size = size, .name = plain_variable_name(name), .symbol = name},
            offset,
            element_size};
  };
  for (const auto& variable : kernel_->shared_variables) {
    consider(variable.address, variable.size, BufferKind::shared, variable.name);
  }
  if (!kernel_->dynamic_shared_name.empty()) {
    consider(kernel_->dynamic_shared_address, launch_->dynamic_shared_bytes, BufferKind::extern_shared,
             kernel_->dynamic_shared_name);
  }
  return best;
}

std::optional<std::uint64_t> Casebook::argument_at(std::size_t index) const {
  const std::size_t size = kernel_->parameters[index].size;
  if (size != 4 && size != 8) return std::nullopt;
  std::uint64_t value = 0;
  std::memcpy(&value, launch_->arguments[index], size);
  return value;
}

bool Casebook::was_given(std::uint64_t number) const {
  for (std::size_t i = 0; i < kernel_->parameters.size(); ++i) {
    if (argument_at(i) == number) return true;
  }
  return false;
}

fact::Element Casebook::reached_from_an_argument(Address address, std::uint32_t element_size) const {
  // A host or null pointer lies a little before the address. A device pointer lies just under 2^32 elements
  // before it, if an unsigned index has gone below 0.
  constexpr Address longest_likely_array = Address{1} << 20;
  const Address wrapped_step = Address{element_size} << 32;
  fact::Element nearest{.size = element_size};
  Address least_oddness = longest_likely_array;
  bool is_tied = false;
  for (std::size_t i = 0; i < kernel_->parameters.size(); ++i) {
    if (kernel_->parameters[i].size != sizeof(Address)) continue;
    const Address pointer = argument_at(i).value_or(0), step = address - pointer;
    const Allocation* allocation = memory_.find(pointer);
    const Address oddness = allocation == nullptr ? step : wrapped_step - step;
    if (oddness > least_oddness) continue;
    is_tied = std::exchange(least_oddness, oddness) == oddness;
    nearest.offset = static_cast<std::int64_t>(step);
    nearest.buffer = {.argument = static_cast<std::uint32_t>(i + 1), .symbol = kernel_->name};
    if (allocation == nullptr) continue;
    nearest.buffer.kind = BufferKind::allocated;
    nearest.buffer.size = allocation->address + allocation->size - pointer;
  }
  return is_tied || nearest.buffer.argument == 0 ? fact::Element() : nearest;
}

// Several arguments can share one allocation. The one meant is the last to start at or before the address.
void Casebook::find_argument(fact::Buffer& buffer, const Allocation& allocation, Address address) const {
  for (std::size_t i = 0; launch_ != nullptr && i < kernel_->parameters.size(); ++i) {
    if (kernel_->parameters[i].size != sizeof(Address)) continue;
    const Address pointer = argument_at(i).value_or(0);
    const bool is_nearer = address - pointer < address - (allocation.address + buffer.start);
    if (!allocation.holds(pointer) || (buffer.argument != 0 && !is_nearer)) continue;
    buffer.argument = i + 1;
    buffer.start = pointer - allocation.address;
    buffer.symbol = kernel_->name;
  }
}

Location Casebook::locate(Space space, Address address, std::uint32_t element_size) const {
  if (space == Space::shared) return {shared_element_near(address, element_size)};
  if (space == Space::local) return {{{BufferKind::local}, 0, element_size}};
  const Allocation* allocation = memory_.nearest(address);
  if (allocation == nullptr) return {};
  fact::Buffer buffer{BufferKind::allocated, allocation->size};
  if (allocation->kind == MemoryKind::heap) {
    buffer.kind = BufferKind::kernel_heap;
  } else if (allocation->name.empty()) {
    find_argument(buffer, *allocation, address);
  } else {
    buffer.kind = allocation->kind == MemoryKind::constant ? BufferKind::constant : BufferKind::device;
    buffer.name = plain_variable_name(allocation->name);
    buffer.symbol = allocation->name;
  }
  return {{buffer, static_cast<std::int64_t>(address - allocation->address), element_size}, allocation->tag};
}

}  // namespace cugrade::emulator
