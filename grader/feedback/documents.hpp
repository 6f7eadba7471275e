#pragma once

// What is said of a written report. None of it costs a point: staff decide that.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "score/finding.hpp"
#include "support/text.hpp"

namespace cugrade::feedback::documents {

inline Finding missing(const std::string& name, const std::vector<std::string>& not_kept) {
  const std::string message = not_kept.empty()
                                  ? fmt::format("{} is missing from the submission.", name)
                                  : fmt::format("{} is missing: {}", name, fmt::join(not_kept, " "));
  return {.kind = FindingKind::submission,
          .message = printable(message),
          .hint = fmt::format("Hand in {} with your code. Staff read it.", name),
          .advisory = true};
}

inline Finding guessed(const std::string& name, const std::vector<std::string>& paths) {
  return {.kind = FindingKind::submission,
          .message = printable(fmt::format("{} is missing, so staff are given {} in its place.", name,
                                           fmt::join(paths, " and "))),
          .hint = fmt::format("Save the document as {}.", name),
          .advisory = true};
}

inline std::string only_a_pointer(const std::string& path) {
  return printable(path) + " is only a Git LFS pointer, and not the file itself.";
}

}  // namespace cugrade::feedback::documents
