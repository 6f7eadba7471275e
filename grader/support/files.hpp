#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace cugrade {

using Path = std::filesystem::path;

/// Files held in memory: relative path to content.
using FileSet = std::map<std::string, std::string>;

std::string read_file(const Path& path);

/// For a file that the user names: one that is missing, or over the limit, is an InputError.
std::string read_users_file(const Path& path, std::size_t limit_mb);

/// Readers see the old content or the new, whenever the writer dies. Creates missing folders. A device or a
/// pipe is just written to.
void write_atomically(const Path& path, std::string_view content);

/// Writes scratch files below `folder`, with no promise about a crash.
void write_files(const Path& folder, const FileSet& files);

/// False if either does not exist.
bool is_same_place(const Path& first, const Path& second);

/// Whether `path` is `folder` or lies below it, once links are followed.
bool is_within(const Path& path, const Path& folder);

/// Changes when this file does, or any below this folder. It reads their sizes and dates only.
std::string stamp_of(const Path& path);

/// These two say what is wrong if the folder is gone.
Path present_folder();
Path temporary_root();

/// Removes a file or folder as far as it can, even if a program has locked its owner out.
void remove_scratch(const Path& path);

/// A private folder that is removed with all that it holds, also when a signal ends the command.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = temporary_root());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace cugrade
