#include "classroom/pages/derived_files.hpp"

#include <fmt/core.h>

#include "classroom/intake/class_folder.hpp"
#include "classroom/intake/zip.hpp"
#include "support/digest.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

constexpr const char* list_name = "written.txt";

}  // namespace

DerivedFiles::DerivedFiles(Path root) : root_(std::move(root)) {
  const std::string list = exists(root_ / list_name) ? read_file(root_ / list_name) : "";
  for (const std::string_view line : lines_of(list)) {
    const std::size_t space = line.find(' ');
    earlier_.emplace(line.substr(space + 1), line.substr(0, space));
  }
}

bool DerivedFiles::is_as_we_left_it(const Path& name, const std::string& content) const {
  const auto known = earlier_.find(name);
  return known != earlier_.end() && known->second == Digest().add(content).hex();
}

void DerivedFiles::write(const Path& wanted_name, const std::string& content) {
  const Path name = portable_path(wanted_name);
  written_[name] = Digest().add(content).hex();
  if (exists(root_ / name)) {
    const std::string present = read_file(root_ / name);
    if (present == content) return;
    if (!is_as_we_left_it(name, present)) {
      rename(root_ / name,
             root_ / fmt::format("{}.edited-{:.6}", name.string(), Digest().add(present).hex()));
    }
  }
  write_atomically(root_ / name, content);
}

void DerivedFiles::finish() {
  for (const auto& [name, digest] : earlier_) {
    const Path path = root_ / name;
    if (written_.contains(name) || !is_regular_file(path) || !is_as_we_left_it(name, read_file(path)))
      continue;
    std::error_code not_empty;
    for (Path part = name; !part.empty() && remove(root_ / part, not_empty);) part = part.parent_path();
  }
  std::string list;
  for (const auto& [name, digest] : written_) list += fmt::format("{} {}\n", digest, name);
  write_if_changed(root_ / list_name, list);
}

}  // namespace cugrade::classroom
