#pragma once

// nvcc puts cuda_runtime.h and what it includes before every source, and the host compiler spends half of its
// time on them. Nearly all sources share that text, so it is compiled once and kept.

#include <functional>
#include <string>

#include "toolchain/cache.hpp"

namespace cugrade::toolchain {

struct HostCompiler {
  /// Its shell command, up to the name of the source.
  std::string command;
  /// All that decides its output besides the source.
  std::string recipe;
  /// Runs a shell command in the sandbox, and says whether it succeeded.
  std::function<bool(const std::string& command, const Path& folder)> run;
};

/// Moves those headers from `host_file`, which cudafe++ wrote, to a file beside it. They are precompiled the
/// second time that their text is met, since that costs more than one use saves.
void use_precompiled_headers(const Path& host_file, const HostCompiler& compiler, const Cache& cache);

}  // namespace cugrade::toolchain
