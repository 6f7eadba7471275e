#include "classroom/intake/class_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "classroom/intake/zip.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr const char* record_name = "class.json";
constexpr const char* lock_name = ".lock";
constexpr const char* card_model_name = "card-model.txt";

}  // namespace

ClassFolder::ClassFolder(const Path& root) : root_(weakly_canonical(absolute(root))) {}

void ClassFolder::create() const {
  if (has_record() || exists(root_ / lock_name)) return;
  if (exists(root_) && !is_directory(root_)) throw InputError(root_.string() + " is not a folder");
  create_directories(root_);
  for (const auto& entry : std::filesystem::directory_iterator(root_)) {
    if (entry.path().filename().string().starts_with('.') || entry.path() == staff_sheet()) continue;
    throw InputError(fmt::format("{} holds other files; give --out a new or empty folder", root_.string()));
  }
  // It will hold grades, seeds and what hidden tests found, on a file system that students share.
  // The set-group bit stays: a cluster's project space counts its quota by group.
  namespace fs = std::filesystem;
  permissions(root_, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove);
}

void ClassFolder::share_as_the_folder_is() const {
  const auto granted = static_cast<mode_t>(status(root_).permissions() & std::filesystem::perms::group_all);
  umask(umask(0077) & ~granted);
}

bool ClassFolder::has_record() const { return exists(root_ / record_name); }

ClassRecord ClassFolder::load() const {
  if (!has_record()) {
    throw InputError(fmt::format(
        "{} holds no class yet: `cugrade class ASSIGNMENT SUBMISSIONS --out DIR` makes one", root_.string()));
  }
  return record_from_json(read_file(root_ / record_name), (root_ / record_name).string());
}

void ClassFolder::save(const ClassRecord& record) const {
  write_if_changed(root_ / record_name, record_to_json(record));
}

Descriptor ClassFolder::try_lock() const {
  const Path path = root_ / lock_name;
  Descriptor lock(checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), "write " + path.string()));
  // Some cluster file systems have no locks at all; that must not stop a class.
  const bool taken = flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  return taken ? Descriptor() : std::move(lock);
}

void ClassFolder::sweep() const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root_)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && name.ends_with(".draft")) remove(entry.path());
  }
}

std::string ClassFolder::store(const FileSet& files) const {
  std::string digest = Digest().add(files).hex();
  if (files.empty() || exists(archive_of(digest))) return digest;
  ZipWriter zip;
  for (const auto& [name, content] : files) zip.add(name, content);
  write_atomically(archive_of(digest), zip.finish());
  return digest;
}

FileSet ClassFolder::stored_files(const std::string& digest) const {
  return digest == Digest().add(FileSet()).hex() ? FileSet() : read_zip(archive_of(digest));
}

submission::Snapshot ClassFolder::snapshot_of(const Attempt& attempt) const {
  return {.files = stored_files(attempt.archive),
          .commit = attempt.commit,
          .digest = attempt.digest,
          .findings = attempt.findings};
}

std::string ClassFolder::card_model() const {
  return exists(root_ / card_model_name) ? std::string(trimmed(read_file(root_ / card_model_name))) : "";
}

std::string ClassFolder::claim_card_model(const std::string& model) const {
  const Path claim = root_ / card_model_name;
  if (exists(claim)) return card_model();
  const TemporaryFolder scratch(root_);
  write_atomically(scratch.path() / "claim", model + '\n');
  // Of several links to one name, exactly one succeeds, on NFS too. Where there are none, a rename must do.
  if (link((scratch.path() / "claim").c_str(), claim.c_str()) != 0 && errno != EEXIST) {
    rename(scratch.path() / "claim", claim);
  }
  return std::string(trimmed(read_file(claim)));
}

void ClassFolder::forget_card_model() const { remove(root_ / card_model_name); }

void write_if_changed(const Path& file, std::string_view content) {
  if (!exists(file) || read_file(file) != content) write_atomically(file, content);
}

}  // namespace cugrade::classroom
