#pragma once

// Collects one launch's facts, and finds the threads and buffers that they are about.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/observer.hpp"
#include "feedback/repeats.hpp"
#include "protocol/facts.hpp"

namespace cugrade::emulator {

/// A fact, with the tags of the call sites whose stacks belong in it.
struct TaggedFact {
  protocol::Fact fact;
  std::uint64_t allocation_tag = 0;
  std::uint64_t earlier_tag = 0;
};

struct Thread {
  std::uint64_t block = 0;
  std::uint32_t index = 0;

  bool operator==(const Thread&) const = default;
};

inline Thread thread_of(const Actor& actor, unsigned lane) {
  return {actor.block, actor.warp * warp_size + lane};
}

/// An address, as a place in the buffer that holds it or that it most likely ran off.
struct Location {
  fact::Element element;
  std::uint64_t allocation_tag = 0;

  bool is_in_a_buffer() const { return element.buffer.kind > fact::Buffer::Kind::local; }
};

/// `tile` for the mangled `kernel(float*)::tile`.
std::string plain_variable_name(const std::string& mangled);
fact::Access access_of(AccessKind kind);
fact::Region region_of(Space space);
/// Only those that `shape` uses.
fact::Coordinates coordinates_in(const Dim3& shape, const Dim3& at);

class Casebook {
 public:
  explicit Casebook(const Memory& memory) : memory_(memory) {}

  void launch_started(const Kernel& kernel, const Launch& launch, const std::string& kernel_name);
  std::vector<TaggedFact> launch_ended();

  /// True only the first time for a kind and a line, so that a repeat costs nothing more.
  bool is_first(FindingKind kind, const SourceLine* line);
  void add(protocol::Fact fact, std::uint64_t allocation_tag = 0);
  bool has_facts() const { return !facts_.empty(); }
  /// A racing read may come before the write that it was meant to see. That is no second fault.
  void note_race_at(const SourceLine& line);
  /// Threads without their bounds test also write to other threads' elements. Nor is that.
  void note_stray_store_at(const SourceLine& line);
  /// Nor are the races in dynamic shared memory, once its arrays are known to overlap.
  void note_aliased_arrays() { has_aliased_arrays_ = true; }

  fact::Thread identify(Thread thread) const;
  Location locate(Space space, Address address, std::uint32_t element_size) const;
  /// For an address in no buffer: its distance from the kernel's argument that it most likely comes from.
  fact::Element reached_from_an_argument(Address address, std::uint32_t element_size) const;
  /// Whether an argument of the launch is this whole number.
  bool was_given(std::uint64_t number) const;

 private:
  /// Empty unless the argument has 4 or 8 bytes.
  std::optional<std::uint64_t> argument_at(std::size_t index) const;
  bool follows_from_another(const protocol::Fact& fact) const;
  fact::Element shared_element_near(Address address, std::uint32_t element_size) const;
  void find_argument(fact::Buffer& buffer, const Allocation& allocation, Address address) const;

  const Memory& memory_;
  const Kernel* kernel_ = nullptr;
  const Launch* launch_ = nullptr;
  std::string kernel_name_;
  std::vector<TaggedFact> facts_;
  feedback::Causes<FindingKind, const SourceLine*> causes_;
  std::vector<SourceLine> racing_lines_;
  std::vector<SourceLine> stray_stores_;
  bool has_aliased_arrays_ = false;
};

}  // namespace cugrade::emulator
