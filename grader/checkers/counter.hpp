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

  /// What was counted since the last call, in the order in which the lines first ran.
  std::vector<protocol::LineCounts> take();

 private:
  struct Recent {
    const SourceLine* line = nullptr;
    std::size_t index = 0;
  };

  protocol::LineCounts& counts_of(const SourceLine* line);

  std::string kernel_name_;
  std::vector<protocol::LineCounts> counts_;
  std::map<std::pair<std::string, const SourceLine*>, std::size_t> indices_;
  std::array<Recent, 512> recent_{};
};

}  // namespace cugrade::emulator
