#include "submission/archive.hpp"

#include "submission/archive_reader.hpp"
#include "submission/tree.hpp"

namespace cugrade::submission {
namespace {

void check_expansion(std::size_t bytes, const std::string& name) {
  if (bytes <= most::expansion_mb << 20) return;
  throw RejectSubmission{feedback::submissions::large_expansion(name, most::expansion_mb)};
}

// One byte over the largest limit is enough to refuse the file, should it be needed.
constexpr std::size_t most_bytes_kept = (most::container_mb << 20) + 1;

}  // namespace

FileSet files_in_archive(std::string_view bytes, const std::string& name, Expansion& expansion) try {
  ArchiveReader reader(bytes);
  FileSet found;
  while (const auto entry = reader.next()) {
    if (++expansion.entries > most::entries) refuse_entry_count();
    check_expansion(entry->least_expansion, name);
    const std::string path = Path(entry->path).relative_path().lexically_normal();
    const bool wanted = entry->is_regular_file && !is_ignored(path);
    const std::size_t kept = wanted ? most_bytes_kept : 0;
    std::string content;
    // Headers can lie about sizes, so what counts is what comes out.
    reader.read([&](std::string_view block) {
      check_expansion(expansion.bytes += block.size(), name);
      content += block.substr(0, kept - content.size());
    });
    if (wanted) found[path] = std::move(content);
  }
  return found;
} catch (const ArchiveDamage& damage) {
  throw RejectSubmission{feedback::submissions::damaged_archive(name, damage.what())};
}

}  // namespace cugrade::submission
