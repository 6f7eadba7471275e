#pragma once

// Mistakes that can be put into nvcc's PTX, which has one instruction on each line. Only those that come from
// the answer's own lines count, and none inside Thrust, CUB or libcu++.

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/mutation.hpp"

namespace cugrade::device {

struct MutableKernel {
  SourceLine definition;
  /// See protocol::GridAxis.
  std::array<bool, 3> needs_every_block{};
  std::vector<protocol::Mutation> mutations;
};

/// By mangled name. Throws emulator::PtxError.
std::map<std::string, MutableKernel> mutable_kernels_in(std::string_view ptx);

/// The same text if the mutation is not of this code. Throws emulator::PtxError.
std::string mutated(std::string_view ptx, const protocol::Mutation& mutation);

}  // namespace cugrade::device
