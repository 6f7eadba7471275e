#include "sandbox/warden/usage.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>

#include "support/descriptor.hpp"

namespace cugrade::sandbox {

std::vector<int> numbers_in(const std::string& folder) {
  std::vector<int> numbers;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return numbers;
  while (const dirent* entry = readdir(listing)) {
    if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9') numbers.push_back(std::atoi(entry->d_name));
  }
  closedir(listing);
  return numbers;
}

std::string proc_text(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char buffer[4096];
  for (ssize_t count = 0; file && (count = read(file.get(), buffer, sizeof buffer)) > 0;)
    text.append(buffer, count);
  return text;
}

// Listing /proc is slow on a busy node. A compiler starts its next step only when one has ended.
void UsageSampler::find_members() {
  constexpr std::size_t samples_per_listing = 10;
  const auto is_outside = [&](pid_t process) { return getpgid(process) != leader_; };
  const bool is_within_a_step = offspring_ == Offspring::compiler_steps && was_runnable_ &&
                                ++samples_ % samples_per_listing != 0 &&
                                std::ranges::none_of(members_, is_outside);
  if (offspring_ == Offspring::none || is_within_a_step) return;
  members_ = numbers_in("/proc");
  std::erase_if(members_, is_outside);
}

void UsageSampler::add_process(pid_t process, Usage& usage, std::map<pid_t, Times>& seen) {
  const std::string tasks = "/proc/" + std::to_string(process) + "/task/";
  std::size_t pages = 0;
  for (const pid_t task : numbers_in(tasks)) {
    const std::string stat = proc_text(tasks + std::to_string(task) + "/stat");
    // The fields follow the thread's name, which may hold anything.
    const std::size_t name_end = stat.rfind(')');
    char state = 0;
    double user = 0;
    double system = 0;
    std::size_t resident = 0;
    if (name_end == std::string::npos ||
        std::sscanf(
            &stat[name_end],
            ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lf %lf %*s %*s %*s %*s %*s %*s %*s %*s %zu",
            &state, &user, &system, &resident) != 4) {
      continue;
    }
    // Zombie processes fill the process table; zombie threads only await the warden.
    if (offspring_ != Offspring::none || (state != 'Z' && state != 'X')) ++usage.tasks;
    usage.runnable |= state == 'R';
    usage.held_up |= state == 'D' || state == 'T' || state == 't';
    pages = std::max(pages, resident);

    Times now{.running = (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK))};
    const std::string schedstat = proc_text(tasks + std::to_string(task) + "/schedstat");
    if (std::sscanf(schedstat.c_str(), "%*s %lf", &now.waiting) == 1) now.waiting /= 1e9;
    total_.running += std::max(0.0, now.running - times_[task].running);
    total_.waiting += std::max(0.0, now.waiting - times_[task].waiting);
    seen[task] = now;
  }
  usage.resident_bytes += pages * sysconf(_SC_PAGESIZE);
}

static std::size_t shared_bytes_of(pid_t process) {
  std::size_t pages = 0;
  const std::string statm = proc_text("/proc/" + std::to_string(process) + "/statm");
  return std::sscanf(statm.c_str(), "%*s %*s %zu", &pages) == 1 ? pages * sysconf(_SC_PAGESIZE) : 0;
}

Usage UsageSampler::sample() {
  Usage usage;
  std::map<pid_t, Times> seen;
  find_members();
  for (const pid_t process : members_) add_process(process, usage, seen);
  if (companion_ != 0) {
    const std::size_t tasks = usage.tasks, shared = shared_bytes_of(leader_);
    const double ran_before = total_.running;
    usage.unshared_bytes = usage.resident_bytes - std::min(usage.resident_bytes, shared);
    add_process(companion_, usage, seen);
    companion_seconds_ += total_.running - ran_before;
    usage.tasks = tasks;
    // The pages that both have mapped count once.
    usage.resident_bytes -= std::min({usage.resident_bytes, shared, shared_bytes_of(companion_)});
  }
  times_ = std::move(seen);
  was_runnable_ = usage.runnable;
  usage.running_seconds = total_.running;
  usage.companion_seconds = companion_seconds_;
  usage.waiting_for_core_seconds = total_.waiting;
  return usage;
}

OpenFiles open_files_of(pid_t process) {
  const std::string folder = "/proc/" + std::to_string(process) + "/fd/";
  OpenFiles files;
  std::set<ino_t> counted;
  for (const int number : numbers_in(folder)) {
    ++files.count;
    const std::string path = folder + std::to_string(number);
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink > 0) continue;
    if (!counted.insert(status.st_ino).second) continue;
    std::error_code gone;
    const bool in_memory = std::filesystem::read_symlink(path, gone).string().starts_with("/memfd:");
    (in_memory ? files.memory_bytes : files.unlinked_bytes) += status.st_blocks * 512;
  }
  return files;
}

std::optional<std::size_t> folder_bytes(const std::string& folder, std::size_t most_entries, uid_t user) {
  namespace fs = std::filesystem;
  constexpr int deepest = 32;
  std::size_t bytes = 0;
  std::size_t entries = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    struct stat status {};
    const bool denied = lstat(entry->path().c_str(), &status) != 0 && errno == EACCES;
    if (denied || entry.depth() > deepest || ++entries > most_entries) return std::nullopt;
    const bool is_lent = user != 0 && status.st_uid != user;
    bytes += std::max<std::size_t>(is_lent ? 0 : status.st_size, least_entry_bytes);
  }
  return error == std::errc::permission_denied ? std::nullopt : std::optional(bytes);
}

}  // namespace cugrade::sandbox
