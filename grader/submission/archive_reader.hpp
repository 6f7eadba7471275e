#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/utf8_locale.hpp"

struct archive;

namespace cugrade::submission {

/// Says what is wrong with an archive, without its name.
struct ArchiveDamage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads a zip, tar or 7z, entry by entry, on one thread.
class ArchiveReader {
 public:
  /// `bytes` must outlive it.
  explicit ArchiveReader(std::string_view bytes);
  /// A zip must have the directory at its end, which alone shows that none of it is missing.
  explicit ArchiveReader(const Path& file);

  struct Entry {
    /// With forward slashes, and otherwise as the archive has it. Empty if it cannot be decoded.
    std::string path;
    bool is_regular_file = false;
    /// What its header claims, or what all entries so far have taken if that is more.
    std::size_t least_expansion = 0;
  };

  std::optional<Entry> next();
  /// Hands over the present entry's content, block by block.
  void read(const std::function<void(std::string_view)>& take);

 private:
  ArchiveReader();
  [[noreturn]] void fail() const;

  /// libarchive drops the names that the locale cannot hold.
  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace cugrade::submission
