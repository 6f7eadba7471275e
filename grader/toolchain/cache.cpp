#include "toolchain/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <set>
#include <vector>

#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace cugrade::toolchain {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A grade may still be using an entry this young.
constexpr auto in_use_for = 1h;
constexpr auto trim_interval = 10min;

Path default_cache_folder() {
  // The XDG specification says to ignore a relative path.
  const Path chosen = environment_variable("XDG_CACHE_HOME");
  if (chosen.is_absolute()) return chosen / "cugrade";
  const Path home = environment_variable("HOME");
  if (!home.is_absolute()) throw GraderError("there is no folder for the cache: set HOME or XDG_CACHE_HOME");
  return home / ".cache/cugrade";
}

std::optional<fs::file_time_type::duration> age_of(const Path& path) {
  std::error_code missing;
  const auto written = fs::last_write_time(path, missing);
  return missing ? std::nullopt : std::optional(fs::file_time_type::clock::now() - written);
}

/// Holds other threads back from making the same entry.
class Claim {
 public:
  explicit Claim(Path entry) : entry_(std::move(entry)) {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return claimed_.insert(entry_).second; });
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    const std::lock_guard lock(mutex_);
    claimed_.erase(entry_);
    released_.notify_all();
  }

 private:
  static inline std::mutex mutex_;
  static inline std::condition_variable released_;
  static inline std::set<Path> claimed_;
  Path entry_;
};

// The cache holds hidden tests and other people's code, so it is private.
void create_private_folder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  errno = error.value();
  if (error || (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)) {
    throw_system_error(fmt::format("create the cache {} (XDG_CACHE_HOME moves it)", folder.string()));
  }
}

// A cluster's cleaner deletes old files one by one, and a full disk or a crash can spoil one. So an entry
// holds a digest of its own files.
constexpr const char* digest_name = ".digest";

std::string digest_of_files(const Path& entry) {
  std::set<Path> files;
  for (const auto& file : fs::recursive_directory_iterator(entry)) {
    if (file.is_regular_file() && file.path().filename() != digest_name) files.insert(file);
  }
  Digest digest;
  // Piece by piece, as precompiled headers are large.
  std::array<char, 1 << 16> piece;
  for (const Path& path : files) {
    digest.add(path.lexically_relative(entry).string());
    for (std::ifstream file(path); file.read(piece.data(), piece.size()).gcount() > 0;)
      digest.add(std::string_view(piece.data(), file.gcount()));
  }
  return digest.hex();
}

bool is_whole(const Path& entry) {
  try {
    return read_file(entry / digest_name) == digest_of_files(entry);
  } catch (const std::runtime_error&) {
    return false;
  }
}

// Moved away first, so that nobody finds half an entry.
void discard(const Path& entry) {
  const TemporaryFolder bin(entry.parent_path());
  std::error_code gone;
  fs::rename(entry, bin.path() / "entry", gone);
}

std::uintmax_t bytes_below(const Path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator file(folder, gone), end; !gone && file != end; file.increment(gone)) {
    struct stat status {};
    if (lstat(file->path().c_str(), &status) == 0) bytes += std::max<std::uintmax_t>(status.st_size, 4096);
  }
  return bytes;
}

}  // namespace

Cache::Cache() : Cache(default_cache_folder()) {}

Cache::Cache(Path folder, std::uintmax_t capacity_mb)
    : folder_(std::move(folder)), capacity_mb_(capacity_mb) {}

std::optional<Path> Cache::find(std::string_view key) const {
  Path entry = folder_ / Digest().add(key).hex();
  const auto age = age_of(entry);
  if (!age || !is_whole(entry)) return std::nullopt;
  if (*age > 1min) utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
  return entry;
}

Path Cache::find_or_make(std::string_view key, const std::function<void(const Path&)>& fill) const {
  Path entry = folder_ / Digest().add(key).hex();
  const Claim claim(entry);
  if (find(key)) return entry;
  create_private_folder(folder_);
  const TemporaryFolder draft(folder_);
  fill(draft.path());
  write_files(draft.path(), {{digest_name, digest_of_files(draft.path())}});
  if (exists(entry) && !is_whole(entry)) discard(entry);
  // If another process was quicker, its entry is as good as ours.
  if (rename(draft.path().c_str(), entry.c_str()) != 0 && errno != ENOTEMPTY && errno != EEXIST) {
    throw_system_error("add to the cache " + folder_.string());
  }
  if (age_of(folder_ / "trimmed").value_or(trim_interval) >= trim_interval) {
    write_files(folder_, {{"trimmed", "\n"}});
    trim();
  }
  return entry;
}

void Cache::trim() const {
  std::vector<std::pair<fs::file_time_type::duration, Path>> entries;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder_, gone)) {
    const auto age = age_of(entry);
    if (age && entry.is_directory(gone)) entries.emplace_back(*age, entry);
  }
  std::sort(entries.begin(), entries.end());
  std::uintmax_t bytes = 0;
  for (const auto& [age, entry] : entries) {
    bytes += bytes_below(entry);
    const bool abandoned_draft = entry.filename().string().starts_with("cugrade-");
    if (age < in_use_for || (bytes <= capacity_mb_ << 20 && !abandoned_draft)) continue;
    if (age_of(entry).value_or(0s) >= in_use_for) discard(entry);
  }
}

}  // namespace cugrade::toolchain
