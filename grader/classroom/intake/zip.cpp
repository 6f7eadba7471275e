#include "classroom/intake/zip.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>

#include "submission/archive_reader.hpp"
#include "support/descriptor.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/utf8_locale.hpp"

namespace cugrade::classroom {
namespace {

constexpr std::uint64_t max_unpacked_gb = 16;
constexpr std::size_t max_unpacked_files = 500'000;
constexpr std::size_t longest_file_name = 240;
/// Leaves room for the endings of drafts and edited copies.
constexpr std::size_t longest_portable_name = 160;
constexpr std::time_t fixed_zip_time = 946'728'000;

using submission::ArchiveReader;

void for_each_file(const Path& file,
                   const std::function<void(const std::string&, ArchiveReader&)>& take) try {
  ArchiveReader reader(file);
  while (const auto entry = reader.next()) {
    if (!entry->is_regular_file) continue;
    if (entry->path.empty()) throw submission::ArchiveDamage("a name in it is unreadable");
    take(entry->path, reader);
  }
} catch (const submission::ArchiveDamage& damage) {
  throw InputError(fmt::format("{} is not a whole zip or tar file: {}", file.string(), damage.what()));
}

/// Two uploads within a minute can have one name. The later keeps it.
Path free_path_inside(const Path& folder, const std::string& name) {
  Path path = folder;
  for (const Path& part : Path(name).relative_path()) {
    if (part != "." && part != "..") path /= shortened(part.string(), longest_file_name);
  }
  if (is_regular_file(path)) {
    const std::string mark = Digest().add(read_file(path)).hex().substr(0, 6);
    rename(path, path.parent_path() /
                     fmt::format("{}-{}{}", path.stem().string(), mark, path.extension().string()));
  }
  create_directories(path.parent_path());
  return path;
}

void require_written(archive* writer, la_ssize_t status) {
  if (status < ARCHIVE_WARN)
    throw GraderError(fmt::format("cannot write a zip: {}", archive_error_string(writer)));
}

}  // namespace

ZipWriter::ZipWriter() : archive_(archive_write_new(), archive_write_free) {
  archive_write_set_format_zip(archive_.get());
  archive_write_set_bytes_in_last_block(archive_.get(), 1);
  const auto append = [](archive* /*writer*/, void* bytes, const void* block, std::size_t count) {
    static_cast<std::string*>(bytes)->append(static_cast<const char*>(block), count);
    return static_cast<la_ssize_t>(count);
  };
  require_written(archive_.get(), archive_write_open(archive_.get(), &bytes_, nullptr, append, nullptr));
}

void ZipWriter::add(const std::string& name, std::string_view content, bool is_program) {
  const Utf8Locale names;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | (is_program ? 0755 : 0644));
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
  archive_entry_set_mtime(entry.get(), fixed_zip_time, 0);
  require_written(archive_.get(), archive_write_header(archive_.get(), entry.get()));
  if (archive_write_data(archive_.get(), content.data(), content.size()) < 0) {
    require_written(archive_.get(), ARCHIVE_FATAL);
  }
}

std::string ZipWriter::finish() {
  require_written(archive_.get(), archive_write_close(archive_.get()));
  return std::move(bytes_);
}

std::string portable_path(const std::string& path) {
  Path portable;
  for (const Path& part : Path(path)) {
    std::string name = printable(part.string());
    std::ranges::replace_if(
        name,
        [](char letter) { return std::string_view("\"*:<>?|\\\n\t").find(letter) != std::string::npos; },
        '_');
    name = shortened(name, longest_portable_name);
    // The mark keeps two such names apart.
    portable /=
        name == part.string() ? name : fmt::format("{:.6}-{}", Digest().add(part.string()).hex(), name);
  }
  return portable;
}

FileSet read_zip(const Path& file) {
  FileSet files;
  for_each_file(file, [&](const std::string& name, ArchiveReader& reader) {
    reader.read([&content = files[name]](std::string_view block) { content += block; });
  });
  return files;
}

void unpack(const Path& file, const Path& folder) {
  std::size_t files = 0;
  std::uint64_t bytes = 0;
  const auto count = [&](auto& total, std::size_t more) {
    total += more;
    if (files <= max_unpacked_files && bytes <= max_unpacked_gb << 30) return;
    throw InputError(
        fmt::format("{} holds more than {} GB or {} files; unpack it yourself and give the folder",
                    file.string(), max_unpacked_gb, max_unpacked_files));
  };
  for_each_file(file, [&](const std::string& name, ArchiveReader& reader) {
    count(files, 1);
    const Path path = free_path_inside(folder, name);
    try {
      const Descriptor output(
          checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "write"));
      reader.read([&](std::string_view block) {
        count(bytes, block.size());
        write_all(output.get(), block);
      });
    } catch (const GraderError& error) {
      throw GraderError(fmt::format("{}: {}", path.string(), error.what()));
    }
  });
}

}  // namespace cugrade::classroom
