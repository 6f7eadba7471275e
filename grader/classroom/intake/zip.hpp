#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/files.hpp"

struct archive;

namespace cugrade::classroom {

/// Builds a zip in memory. The same files give the same bytes.
class ZipWriter {
 public:
  ZipWriter();
  ZipWriter(const ZipWriter&) = delete;
  void add(const std::string& name, std::string_view content, bool is_program = false);
  std::string finish();

 private:
  std::string bytes_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

/// `path` with no name that Windows, a zip or GitHub's artifacts refuse. Most paths stay as they are.
std::string portable_path(const std::string& path);

/// For the small zips that we wrote.
FileSet read_zip(const Path& file);

/// Writes the regular files of a zip or tar below `folder`, whatever their paths say.
/// One that is cut short or damaged is an InputError, since students would be missing from it.
void unpack(const Path& file, const Path& folder);

}  // namespace cugrade::classroom
