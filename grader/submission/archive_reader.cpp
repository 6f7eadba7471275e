#include "submission/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

namespace cugrade::submission {
namespace {

constexpr std::size_t archive_block_bytes = 1 << 16;

}  // namespace

ArchiveReader::ArchiveReader() : archive_(archive_read_new(), archive_read_free) {
  // Not support_filter_all, which would run external programs on the student's bytes.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_tar, archive_read_support_format_7zip}) {
    support(archive_.get());
  }
}

ArchiveReader::ArchiveReader(std::string_view bytes) : ArchiveReader() {
  archive_read_support_format_zip(archive_.get());
  if (archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) < ARCHIVE_WARN) fail();
}

ArchiveReader::ArchiveReader(const Path& file) : ArchiveReader() {
  archive_read_support_format_zip_seekable(archive_.get());
  if (archive_read_open_filename(archive_.get(), file.c_str(), archive_block_bytes) < ARCHIVE_WARN) fail();
}

std::optional<ArchiveReader::Entry> ArchiveReader::next() {
  archive_entry* header = nullptr;
  const int status = archive_read_next_header(archive_.get(), &header);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  const char* name = archive_entry_pathname(header);
  Entry entry{name != nullptr ? name : "",
              archive_entry_filetype(header) == AE_IFREG && archive_entry_hardlink(header) == nullptr,
              std::max<std::size_t>(archive_entry_size(header), archive_filter_bytes(archive_.get(), 0))};
  std::replace(entry.path.begin(), entry.path.end(), '\\', '/');
  return entry;
}

void ArchiveReader::read(const std::function<void(std::string_view)>& take) {
  char block[archive_block_bytes];
  while (const la_ssize_t count = archive_read_data(archive_.get(), block, sizeof block)) {
    if (count < 0) fail();
    take({block, static_cast<std::size_t>(count)});
  }
}

void ArchiveReader::fail() const {
  const char* reason = archive_error_string(archive_.get());
  throw ArchiveDamage(reason != nullptr ? reason : "it is damaged");
}

}  // namespace cugrade::submission
