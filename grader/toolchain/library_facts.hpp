#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cugrade::toolchain {

/// What a built submission holds, read from its symbols and never from its text.
struct LibraryFacts {
  /// NVIDIA's binary libraries that it calls, the runtime aside: "cublas", "cufft", "curand", "cuda".
  std::set<std::string> binary_libraries;
  /// Those, and "thrust" or "cub" if their algorithms were compiled in. An unused #include does not count.
  std::set<std::string> libraries;
  /// The exported ones: "vector_add", or "lab::scale".
  std::vector<std::string> functions;
  /// Every host function's own name, without its namespace or template arguments.
  std::set<std::string> function_names;
  /// The C library's functions that it calls and the sandbox refuses, such as "popen".
  std::set<std::string> refused_calls;
  /// Of the emulator's PTX; 0 if there is none.
  int architecture = 0;
  /// Whether it, or a library that it calls, can have more than the default stream.
  bool may_use_streams = false;
  /// Whether data can reach or leave the device in a way that a test cannot watch.
  bool may_copy_unseen = false;
};

LibraryFacts facts_about(const Path& library);

}  // namespace cugrade::toolchain
