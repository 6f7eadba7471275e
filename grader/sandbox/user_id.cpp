#include "sandbox/user_id.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <mutex>
#include <random>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::sandbox {
namespace {

struct IdRange {
  uid_t first = 0;
  uid_t count = 0;
};

/// Above the ids of people and of containers.
constexpr IdRange wide_range{0x7000'0000, 0x0800'0000};
/// For a container that has only 65,536 ids.
constexpr IdRange narrow_range{30'000, 30'000};

/// Empty if we can give a folder to neither.
const IdRange& usable_range() {
  static const IdRange found = [] {
    const TemporaryFolder trial;
    for (const IdRange& range : {wide_range, narrow_range}) {
      const uid_t last = range.first + range.count - 1;
      if (chown(trial.path().c_str(), last, last) == 0) return range;
    }
    return IdRange();
  }();
  return found;
}

bool may_act_for_other_users() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2] = {};
  constexpr std::uint32_t needed = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER |
                                   1U << CAP_KILL | 1U << CAP_SETGID | 1U << CAP_SETUID;
  return geteuid() == 0 && syscall(SYS_capget, &header, held) == 0 && (held[0].effective & needed) == needed;
}

bool grants(const Path& path, mode_t right) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & right) != 0;
}

/// The outermost part of the path that keeps other users out; empty if there is none.
Path closed_part_of(const Path& path) {
  Path part;
  for (const Path& name : weakly_canonical(absolute(path))) {
    // The path may go on inside an archive.
    if (is_regular_file(part)) break;
    part /= name;
    if (!grants(part, is_directory(part) ? S_IXOTH : S_IROTH)) return part;
  }
  return {};
}

void give_to(uid_t user, const Path& path) {
  // A compiler that still runs in the folder may have removed it.
  if (lchown(path.c_str(), user, user) != 0 && errno != ENOENT)
    throw_system_error("hand over " + path.string());
}

/// Only we make links: the filter refuses them to a confined process.
void replace_by_its_file(const Path& link_to_it) {
  const Path file = canonical(link_to_it);
  remove(link_to_it);
  const bool can_be_shared = grants(file, S_IROTH) && !grants(file, S_IWOTH);
  if (can_be_shared && link(file.c_str(), link_to_it.c_str()) == 0) return;
  copy_file(file, link_to_it);
  checked(chmod(link_to_it.c_str(), 0444), "lend " + file.string());
}

}  // namespace

std::string obstacle_to_user_ids() {
  if (!may_act_for_other_users() || usable_range().count == 0) return "only root can use other user ids";
  const std::vector<Path> open = open_shared_folders();
  if (open.empty()) return "";
  std::string command = "chmod o-w";
  for (const Path& folder : open) command += ' ' + shell_quoted(folder.string());
  return fmt::format("other user ids could share files. In a container of your own, `{}` prevents that",
                     command);
}

std::vector<Path> open_shared_folders() {
  std::vector<Path> folders = {"/tmp", "/var/tmp", "/var/crash", "/run/lock", "/dev/shm", "/dev/mqueue"};
  if (!is_same_place(temporary_root(), "/tmp")) folders.push_back(temporary_root());
  std::erase_if(folders,
                [](const Path& folder) { return !grants(folder, S_IWOTH) || !is_open_to_all(folder); });
  return folders;
}

bool is_open_to_all(const Path& path) { return closed_part_of(path).empty(); }

// The random start keeps two graders on one machine apart.
uid_t fresh_user_id() {
  static std::atomic<std::uint64_t> next = std::random_device()();
  return usable_range().first + next++ % usable_range().count;
}

uid_t hand_over(const Path& folder) {
  // A compile's steps start at once in one folder.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  struct stat status {};
  checked(stat(folder.c_str(), &status), "examine " + folder.string());
  const bool has_its_own = status.st_uid - usable_range().first < usable_range().count;
  const uid_t user = has_its_own ? status.st_uid : fresh_user_id();
  checked(chmod(folder.c_str(), S_IRWXU), "close " + folder.string());
  give_to(user, folder);
  std::vector<Path> links;
  std::error_code gone;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_symlink(gone)) {
      links.push_back(entry);
    } else if (!entry.is_regular_file(gone) || entry.hard_link_count(gone) == 1) {
      give_to(user, entry);
    }
  }
  for (const Path& link : links) replace_by_its_file(link);
  return user;
}

void require_open(const std::vector<std::string>& paths) {
  for (const Path path : paths) {
    if (!exists(path) || is_open_to_all(path)) continue;
    throw GraderError(
        fmt::format("programs run as another user here, and need {}; but {} is closed to other "
                    "users. Move the first, or open the second with chmod o+rX",
                    path.string(), closed_part_of(path).string()));
  }
}

}  // namespace cugrade::sandbox
