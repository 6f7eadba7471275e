#pragma once

// What a file is, by the ending of its name.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/text.hpp"

namespace cugrade {

/// In any letter case.
inline bool ends_in(std::string_view path, std::initializer_list<std::string_view> endings) {
  const std::string lowered = lowercase(path);
  return std::ranges::any_of(endings, [&](std::string_view ending) { return lowered.ends_with(ending); });
}

/// Notepad, and upload forms that take only text, add the second ending.
inline bool is_cuda_source(std::string_view path) { return ends_in(path, {".cu", ".cu.txt"}); }

inline bool is_header(std::string_view path) {
  return ends_in(path, {".h", ".cuh", ".hpp", ".hh", ".hxx", ".inl", ".inc"});
}

/// Whether the name is that of CUDA, C or C++ code.
inline bool is_source(std::string_view path) {
  return is_cuda_source(path) || is_header(path) ||
         ends_in(path, {".c", ".cc", ".cpp", ".cxx", ".c++", ".tpp", ".ipp", ".tcc", ".def"});
}

/// Whether nvcc compiles a file of this name, which is not so for a header.
inline bool is_compiled(const Path& name) {
  const Path ending = name.extension();
  return ending == ".cu" || ending == ".cpp" || ending == ".cc" || ending == ".cxx" || ending == ".c";
}

}  // namespace cugrade
