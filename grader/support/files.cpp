#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <set>
#include <tuple>

#include "support/descriptor.hpp"
#include "support/errors.hpp"
#include "support/scratch_paths.hpp"

namespace cugrade {
namespace {

Descriptor create_file(const Path& path, int flags, const Path& shown_as) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(path.parent_path(), reported_by_open);
  return Descriptor(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666),
                            "write " + shown_as.string()));
}

// Untrusted code can leave folders that even their owner may not list.
void restore_folder_access(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) restore_folder_access(entry->path());
  }
}

/// The name under which a file is written until it is whole.
struct Draft {
  explicit Draft(const Path& file)
      : path(list_scratch_path([&] {
          return file.parent_path() /
                 fmt::format(".{}.{:08x}.draft", file.filename().string(), std::random_device()());
        })) {}
  Draft(const Draft&) = delete;
  ~Draft() { unlist_scratch_path(path); }

  Path path;
};

}  // namespace

std::string read_file(const Path& path) {
  const Descriptor file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "read " + path.string()));
  std::string content;
  char buffer[1 << 16];
  while (const auto count =
             checked(TEMP_FAILURE_RETRY(read(file.get(), buffer, sizeof buffer)), "read " + path.string())) {
    content.append(buffer, count);
  }
  return content;
}

std::string read_users_file(const Path& path, std::size_t limit_mb) {
  std::error_code error;
  const auto size = file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > limit_mb << 20)
    throw InputError(fmt::format("{} is over the limit of {} MB", path.string(), limit_mb));
  return read_file(path);
}

void write_atomically(const Path& path, std::string_view content) {
  std::error_code missing;
  // A link to a plain file is replaced, not followed: a student's folder may hold one named score.yaml.
  if (is_character_file(path, missing) || is_fifo(path, missing) ||
      (path.parent_path() == "/dev" && exists(path))) {
    return write_all(create_file(path, O_APPEND, path).get(), content);
  }
  const Draft draft(path);
  const Descriptor file = create_file(draft.path, O_EXCL, path);
  try {
    if (struct stat old{}; lstat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
      // Whoever could read the file still can, and nobody else. Not every file system has modes or groups.
      std::ignore = fchown(file.get(), -1, old.st_gid);
      fchmod(file.get(), old.st_mode & 0666);
    }
    write_all(file.get(), content);
    checked(fsync(file.get()), "flush");
    checked(rename(draft.path.c_str(), path.c_str()), "replace it");
  } catch (const GraderError& error) {
    unlink(draft.path.c_str());
    throw WriteError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

void write_files(const Path& folder, const FileSet& files) {
  for (const auto& [name, content] : files) {
    const Path path = folder / name;
    write_all(create_file(path, O_TRUNC, path).get(), content, path.string());
  }
}

bool is_same_place(const Path& first, const Path& second) {
  std::error_code missing;
  return equivalent(first, second, missing);
}

bool is_within(const Path& path, const Path& folder) {
  std::error_code error;
  const Path way = relative(absolute(path, error), absolute(folder, error), error);
  return !way.empty() && *way.begin() != "..";
}

std::string stamp_of(const Path& path) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  std::set<std::string> stamps;
  const auto add = [&](const Path& file) {
    if (!is_regular_file(file, unreadable)) return;
    stamps.insert(fmt::format("{} {} {}", file.string(), file_size(file, unreadable),
                              last_write_time(file, unreadable).time_since_epoch().count()));
  };
  add(path);
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied, unreadable))
    add(entry);
  std::string all;
  for (const std::string& stamp : stamps) all += stamp + '\n';
  return all;
}

Path present_folder() {
  std::error_code error;
  Path folder = std::filesystem::current_path(error);
  if (error) throw InputError("the present folder has been deleted; change to one that exists");
  return folder;
}

Path temporary_root() {
  std::error_code error;
  Path folder = std::filesystem::temp_directory_path(error);
  if (error) throw GraderError("there is no folder for temporary files; set TMPDIR to one that exists");
  return folder;
}

void remove_scratch(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (!error) return;
  restore_folder_access(path);
  std::filesystem::remove_all(path, error);
}

TemporaryFolder::TemporaryFolder(const Path& parent)
    : path_(list_scratch_path([&] {
        std::string pattern = std::filesystem::absolute(parent) / "cugrade-XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) throw_system_error("create a folder in " + parent.string());
        // Compilers record the resolved path, which must be the one that we know.
        return std::filesystem::canonical(pattern);
      })) {}

TemporaryFolder::~TemporaryFolder() {
  remove_scratch(path_);
  unlist_scratch_path(path_);
}

}  // namespace cugrade
