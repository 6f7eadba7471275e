#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "submission/bounds.hpp"
#include "support/files.hpp"
#include "support/source_names.hpp"

namespace cugrade::submission {

/// The regular files of a submission, wherever they are kept. Paths are relative and normal.
class Tree {
 public:
  virtual ~Tree() = default;

  /// All but the ignored ones, in order. Refuses a tree with too many entries.
  virtual const std::vector<std::string>& paths() = 0;

  /// Empty if the path is no regular file. Refuses one larger than `limit_mb`.
  virtual std::optional<std::string> read(const std::string& path, std::size_t limit_mb) = 0;
};

/// Follows no link below `folder`.
std::unique_ptr<Tree> folder_tree(const Path& folder);

std::unique_ptr<Tree> memory_tree(FileSet files);

/// Hidden files, what editors and archivers leave behind, and what lies too deep or outside.
bool is_ignored(std::string_view path);

enum class FileType { cuda, header, archive, notebook, other };

FileType type_of(std::string_view path);

}  // namespace cugrade::submission
