#include "submission/tree.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/descriptor.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

namespace fs = std::filesystem;

class FolderTree : public Tree {
 public:
  explicit FolderTree(Path folder) : folder_(std::move(folder)) {}

  const std::vector<std::string>& paths() override {
    if (!paths_) paths_ = walk();
    return *paths_;
  }

  std::optional<std::string> read(const std::string& path, std::size_t limit_mb) override {
    const std::string action = "read " + (folder_ / path).string();
    Descriptor place(checked(open(folder_.c_str(), O_PATH | O_CLOEXEC), action));
    struct stat status {};
    for (const Path& part : Path(path)) {
      if (part == ".." || part == "/") return std::nullopt;
      if (fstatat(place.get(), part.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return std::nullopt;
        throw_system_error(action);
      }
      if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return std::nullopt;
      place = Descriptor(
          checked(openat(place.get(), part.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), action));
    }
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    if (static_cast<std::size_t>(status.st_size) > limit_mb << 20) refuse_size(path, limit_mb);
    return read_from_start(place.get(), limit_mb << 20);
  }

 private:
  std::vector<std::string> walk() const {
    std::vector<std::string> found;
    std::size_t entries = 0;
    for (fs::recursive_directory_iterator entry(folder_), end; entry != end; ++entry) {
      if (++entries > most::entries) refuse_entry_count();
      std::string path = entry->path().lexically_relative(folder_);
      if (is_ignored(path)) {
        entry.disable_recursion_pending();
      } else if (!entry->is_symlink() && entry->is_regular_file()) {
        found.push_back(std::move(path));
      }
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  Path folder_;
  std::optional<std::vector<std::string>> paths_;
};

class MemoryTree : public Tree {
 public:
  explicit MemoryTree(FileSet files) : files_(std::move(files)) {
    for (const auto& [path, content] : files_) paths_.push_back(path);
  }

  const std::vector<std::string>& paths() override { return paths_; }

  std::optional<std::string> read(const std::string& path, std::size_t limit_mb) override {
    const auto file = files_.find(path);
    if (file == files_.end()) return std::nullopt;
    if (file->second.size() > limit_mb << 20) refuse_size(path, limit_mb);
    return file->second;
  }

 private:
  FileSet files_;
  std::vector<std::string> paths_;
};

}  // namespace

void refuse_size(const std::string& path, std::size_t limit_mb) {
  throw RejectSubmission{
      feedback::submissions::large_file(path, limit_mb, type_of(path) == FileType::notebook)};
}

void refuse_entry_count() { throw RejectSubmission{feedback::submissions::many_entries(most::entries)}; }

std::unique_ptr<Tree> folder_tree(const Path& folder) { return std::make_unique<FolderTree>(folder); }

std::unique_ptr<Tree> memory_tree(FileSet files) { return std::make_unique<MemoryTree>(std::move(files)); }

bool is_ignored(std::string_view path) {
  constexpr std::size_t longest_name = 255;
  constexpr std::size_t longest_path = 1024;
  if (path.empty() || path.size() > longest_path || path.find('\0') != std::string_view::npos) return true;
  std::size_t depth = 0;
  for (const Path& part : Path(path)) {
    const std::string& name = part.native();
    if (++depth > most::folder_depth || name.size() > longest_name || name.starts_with('.') || name == "/")
      return true;
    if (name == "__MACOSX" || name == "node_modules" || name == "site-packages") return true;
  }
  return false;
}

FileType type_of(std::string_view path) {
  if (is_cuda_source(path)) return FileType::cuda;
  if (is_header(path)) return FileType::header;
  if (ends_in(path, {".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z"}))
    return FileType::archive;
  return ends_in(path, {".ipynb"}) ? FileType::notebook : FileType::other;
}

}  // namespace cugrade::submission
