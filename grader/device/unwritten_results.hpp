#pragma once

// Suspects the bytes that reach the host although nothing wrote them. Only the program knows whether it uses
// them, so the grader runs it again with a Variation, which puts other bytes there.

#include <map>
#include <optional>
#include <set>

#include "device/observed.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

class UnwrittenResults {
 public:
  explicit UnwrittenResults(const Observed& observed) : observed_(observed) {}

  void allocated(const emulator::Allocation& allocation) const;
  /// The kernel's argument points into the allocation, and the kernel has written to it.
  void kernel_wrote(const emulator::Allocation& allocation, const RanKernel& kernel);
  /// Carries out the variation, if it is of this allocation. The host must be waiting.
  void vary(const emulator::Allocation& allocation) const;

  void before_download(const protocol::Box& from, const protocol::Size3& size,
                       const protocol::HostStack& stack);
  /// For pinned or managed memory, which the host may have read at any time.
  void before_its_end(const emulator::Allocation& allocation);

 private:
  struct Writer {
    std::string kernel;
    protocol::HostStack stack;
    std::uint64_t number = 0;
    emulator::Dim3 grid;
    emulator::Dim3 block;
    /// Its arguments, as whole numbers.
    std::vector<std::uint64_t> numbers;
  };
  struct Shortfall {
    std::uint64_t threads = 0;
    std::uint64_t elements = 0;
    /// The kernel was told of more elements than its grid reached, and no kernel wrote the rest.
    bool is_certain = false;
  };

  bool is_varied(const emulator::Allocation& allocation, protocol::Variation::Way way) const;
  std::optional<Shortfall> shortfall_in(const emulator::Allocation& allocation) const;
  void suspect(const emulator::Allocation& allocation, const protocol::Box& box, const protocol::Size3& size,
               const protocol::HostStack& stack);

  const Observed& observed_;
  /// By the allocation's tag.
  std::map<std::uint64_t, Writer> writers_;
  std::set<std::uint64_t> suspected_;
};

}  // namespace cugrade::device
