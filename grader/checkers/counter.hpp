#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "checkers/footprint.hpp"
#include "protocol/experiment.hpp"

namespace cugrade::emulator {

/// Adds up what each source line of each kernel does.
class Counter {
 public:
  void launch_started(const std::string& kernel_name);
  void executing(const Actor& actor, std::span<const LineCount> lines);
  void accessed(const MemoryAccess& access, Footprint& footprint);
  /// For an access whose purpose is not ordinary.
  void accessed_asynchronously(const MemoryAccess& access, Footprint& footprint);

  /// Only for a counter that another will take over from.
  void block_ended(std::uint64_t block) { first_blocks_.resize(counts_.size(), block); }
  /// As if it had heard their blocks itself, in order.
  void take_over_from(std::span<const Counter* const> deputies);

  /// What was counted since the last call, in the order in which the lines first ran.
  std::vector<protocol::LineCounts> take();

 private:
  struct Recent {
    const SourceLine* line = nullptr;
    std::size_t index = 0;
  };

  std::size_t index_of(const SourceLine* line);
  protocol::LineCounts& counts_of(const SourceLine* line);

  std::string kernel_name_;
  std::vector<protocol::LineCounts> counts_;
  std::map<std::pair<std::string, const SourceLine*>, std::size_t> indices_;
  /// For each of `counts_`, the block in which its line first ran.
  std::vector<std::uint64_t> first_blocks_;
  std::array<Recent, 512> recent_{};
};

}  // namespace cugrade::emulator
