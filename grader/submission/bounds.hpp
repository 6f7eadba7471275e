#pragma once

#include <cstddef>
#include <string>

#include "feedback/submissions.hpp"

namespace cugrade::submission {

/// The limits on a submission, which docs/submissions.md states.
namespace most {
inline constexpr std::size_t entries = 20'000;
inline constexpr std::size_t folder_depth = 20;
inline constexpr std::size_t source_mb = 4;
inline constexpr std::size_t snapshot_mb = 16;
inline constexpr std::size_t snapshot_files = 200;
/// A notebook, an archive, or a document.
inline constexpr std::size_t container_mb = 64;
inline constexpr std::size_t containers = 20;
inline constexpr std::size_t container_depth = 2;
inline constexpr std::size_t expansion_mb = 256;
/// Of the files that are not graded, as a class keeps them. Together they have `container_mb`.
inline constexpr std::size_t leftover_files = 1000;
}  // namespace most

/// Thrown for what is wrong with the submission itself.
struct RejectSubmission {
  Finding reason;
};

[[noreturn]] void refuse_size(const std::string& path, std::size_t limit_mb);
[[noreturn]] void refuse_entry_count();

}  // namespace cugrade::submission
