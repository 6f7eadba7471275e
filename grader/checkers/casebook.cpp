#include "checkers/casebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "protocol/experiment.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

/// `tile` for `kernel(float*)::tile`.
std::string plain_variable_name(const std::string& mangled) {
  const std::string name = demangled(mangled);
  return name.substr(name.rfind(':') + 1);
}

std::string coordinates_in(const Dim3& shape, std::uint64_t index) {
  return shape.name_of(shape.coordinates_of(index));
}

}  // namespace

const char* past_tense_of(AccessKind kind) {
  return kind == AccessKind::load ? "read" : kind == AccessKind::store ? "wrote" : "atomically updated";
}

std::string Buffer::element_at(Address element, std::uint32_t element_size) const {
  const auto offset = static_cast<std::int64_t>(element - address);
  if (size % element_size != 0 || offset % element_size != 0) {
    return fmt::format("byte {} of the {}-byte {}", offset, size, description);
  }
  return fmt::format("element {} of the {}-element {}", offset / element_size, size / element_size,
                     description);
}

void Casebook::launch_started(const Kernel& kernel, const Launch& launch, const std::string& kernel_name) {
  kernel_ = &kernel;
  launch_ = &launch;
  kernel_name_ = kernel_name;
}

std::vector<Sighting> Casebook::launch_ended() {
  launch_ = nullptr;
  std::erase_if(sightings_, [&](const Sighting& sighting) {
    return sighting.finding.kind == FindingKind::uninitialized_read &&
           std::count(racing_lines_.begin(), racing_lines_.end(), sighting.finding.where) > 0;
  });
  return std::exchange(sightings_, {});
}

bool Casebook::is_first(FindingKind kind, const SourceLine* line) { return seen_.emplace(kind, line).second; }

void Casebook::add(Finding finding, std::uint64_t allocation_tag) {
  finding.message = fmt::format("In {}, {}", kernel_name_, finding.message);
  sightings_.push_back({std::move(finding), allocation_tag});
}

void Casebook::note_race_at(const SourceLine& line) { racing_lines_.push_back(line); }

std::string Casebook::name_of(Thread thread) const {
  const std::string name = "thread " + coordinates_in(launch_->block, thread.index);
  return launch_->grid.volume() == 1 ? name
                                     : name + " of block " + coordinates_in(launch_->grid, thread.block);
}

std::optional<Buffer> Casebook::shared_buffer_near(Address address) const {
  std::optional<Buffer> best;
  std::int64_t best_distance = INT64_MAX;
  const auto consider = [&](Address start, std::size_t size, const char* kind, const std::string& name) {
    // Shared addresses have 32 bits, and a negative index wraps around.
    const std::int64_t offset = static_cast<std::int32_t>(address - start);
    // Overruns are the commoner, so a place before an array counts as farther away.
    const std::int64_t distance = offset < 0 ? -4 * offset : std::max<std::int64_t>(offset + 1 - size, 0);
    if (distance >= best_distance) return;
    best_distance = distance;
    best = {address - offset, size, fmt::format("{} array '{}'", kind, plain_variable_name(name))};
  };
  for (const auto& variable : kernel_->shared_variables) {
    consider(variable.address, variable.size, "shared", variable.name);
  }
  if (!kernel_->dynamic_shared_name.empty()) {
    consider(kernel_->dynamic_shared_address, launch_->dynamic_shared_bytes, "extern shared",
             kernel_->dynamic_shared_name);
  }
  return best;
}

std::string Casebook::argument_note(const Allocation& allocation) const {
  for (std::size_t i = 0; launch_ != nullptr && i < kernel_->parameters.size(); ++i) {
    Address pointer = 0;
    if (kernel_->parameters[i].size != sizeof pointer) continue;
    std::memcpy(&pointer, launch_->arguments[i], sizeof pointer);
    if (allocation.holds(pointer)) return fmt::format(" (argument {})", i + 1);
  }
  return "";
}

std::optional<Buffer> Casebook::buffer_near(Space space, Address address) const {
  if (space == Space::shared) return shared_buffer_near(address);
  const Allocation* allocation = space == Space::local ? nullptr : memory_.nearest(address);
  if (allocation == nullptr) return std::nullopt;
  Buffer buffer{allocation->address, allocation->size, "", allocation->tag};
  if (allocation->kind == MemoryKind::heap) {
    buffer.description = "buffer from malloc";
  } else if (allocation->name.empty()) {
    buffer.description = fmt::format("buffer{}{}", protocol::allocation_mark, argument_note(*allocation));
  } else {
    buffer.description =
        fmt::format("{} array '{}'", allocation->kind == MemoryKind::constant ? "constant" : "device",
                    plain_variable_name(allocation->name));
  }
  return buffer;
}

std::pair<std::string, std::uint64_t> Casebook::describe(Space space, Address address,
                                                         std::uint32_t element_size) const {
  const std::optional<Buffer> buffer = buffer_near(space, address);
  if (!buffer) return {space == Space::local ? "a local variable" : "memory", 0};
  return {buffer->element_at(address, element_size), buffer->allocation_tag};
}

}  // namespace cugrade::emulator
