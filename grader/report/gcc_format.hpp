#pragma once

#include <map>
#include <string>
#include <vector>

#include "feedback/causes.hpp"
#include "support/files.hpp"

namespace cugrade::report {

/// Where the files that findings name lie on disk.
struct EditorFiles {
  /// Searched in order.
  std::vector<Path> folders;
  /// The path in those folders of each file that has another name there.
  std::map<std::string, std::string> original_paths;
  /// For a finding that names no file, since an editor lists only what has a place.
  std::string main_file;

  /// For a program whose sources the user named.
  static EditorFiles around(const std::vector<std::string>& sources);

  /// From the present folder, or whole if it lies outside. For a file within a notebook or an archive, that.
  Path path_of(const std::string& name) const;
};

/// A notebook or an archive.
bool holds_other_files(const Path& file);

/// One line for each finding, as `file:line:column: error: text [kind]`. What costs no point is a warning,
/// and hints, related lines and effects are notes.
std::string in_gcc_format(const std::vector<feedback::Cause>& causes, const EditorFiles& files);

/// The score's findings so, and then its total.
std::string in_gcc_format(const Score& score, const EditorFiles& files);

}  // namespace cugrade::report
