#pragma once

// Collects one launch's findings, words their threads and places, and keeps each cause to one finding.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/observer.hpp"
#include "score/finding.hpp"

namespace cugrade::emulator {

/// If its message holds protocol::allocation_mark, that stands for where the tagged allocation was made.
struct Sighting {
  Finding finding;
  std::uint64_t allocation_tag = 0;
};

struct Thread {
  std::uint64_t block = 0;
  std::uint32_t index = 0;

  bool operator==(const Thread&) const = default;
};

inline Thread thread_of(const Actor& actor, unsigned lane) {
  return {actor.block, actor.warp * warp_size + lane};
}

/// A named piece of memory.
struct Buffer {
  Address address = 0;
  std::size_t size = 0;
  /// Such as "shared array 'tile'".
  std::string description;
  std::uint64_t allocation_tag = 0;

  /// "element 1000 of the 1000-element buffer".
  std::string element_at(Address element, std::uint32_t element_size) const;
};

const char* past_tense_of(AccessKind kind);

class Casebook {
 public:
  explicit Casebook(const Memory& memory) : memory_(memory) {}

  void launch_started(const Kernel& kernel, const Launch& launch, const std::string& kernel_name);
  std::vector<Sighting> launch_ended();

  /// True only the first time for a kind and a line, so that a repeat costs no wording.
  bool is_first(FindingKind kind, const SourceLine* line);
  /// The message goes on from "In kernel, ".
  void add(Finding finding, std::uint64_t allocation_tag = 0);
  /// A racing read may come before the write that it was meant to see. That is no second fault.
  void note_race_at(const SourceLine& line);

  std::string name_of(Thread thread) const;
  /// The buffer that holds `address`, or that it most likely ran off.
  std::optional<Buffer> buffer_near(Space space, Address address) const;
  /// The element's place in words, and its allocation's tag.
  std::pair<std::string, std::uint64_t> describe(Space space, Address address,
                                                 std::uint32_t element_size) const;

 private:
  std::optional<Buffer> shared_buffer_near(Address address) const;
  std::string argument_note(const Allocation& allocation) const;

  const Memory& memory_;
  const Kernel* kernel_ = nullptr;
  const Launch* launch_ = nullptr;
  std::string kernel_name_;
  std::vector<Sighting> sightings_;
  std::set<std::pair<FindingKind, const SourceLine*>> seen_;
  std::vector<SourceLine> racing_lines_;
};

}  // namespace cugrade::emulator
