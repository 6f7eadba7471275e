#include "submission/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "submission/notebook.hpp"
#include "submission/repository.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

void require_content(const std::string& path, std::string_view bytes) {
  if (lfs_object_of(bytes).empty()) return;
  throw GraderError(fmt::format("{} is only a Git LFS pointer; run `git lfs pull` in a clone, and grade that",
                                printable(path)));
}

}  // namespace

std::string as_plain_text(std::string_view path, std::string saved) {
  if (!is_source(path)) return saved;
  const std::string decoded = decoded_text(saved);
  std::string_view bytes = without_byte_order_mark(decoded);
  std::string text;
  text.reserve(bytes.size());
  char previous = 0;
  for (const char byte : bytes) {
    if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  // A cell pasted from a notebook keeps its head. Those lines are left empty, so the others keep their
  // numbers.
  std::size_t magic = start_of_magic(text);
  if (magic == std::string::npos && text.starts_with("%%")) magic = 0;
  if (magic == std::string::npos) return text;
  const std::string_view head = std::string_view(text).substr(0, text.find('\n', magic));
  return std::string(std::ranges::count(head, '\n'), '\n') + text.substr(head.size());
}

std::vector<std::string> Contents::paths() {
  std::vector<std::string> all = tree_->paths();
  for (const auto& [prefix, container] : containers_) {
    for (const std::string& path : container->paths()) all.push_back(prefix + path);
  }
  return all;
}

std::optional<std::string> Contents::bytes(const std::string& path, std::size_t limit_mb) {
  std::optional<std::string> found = tree_->read(path, limit_mb);
  for (const auto& [prefix, container] : containers_) {
    if (!found && path.starts_with(prefix)) found = container->read(path.substr(prefix.size()), limit_mb);
  }
  return found;
}

std::optional<std::string> Contents::text(const std::string& path) {
  std::optional<std::string> found = bytes(path, most::source_mb);
  if (found) require_content(path, *found);
  return found ? std::optional(as_plain_text(path, *std::move(found))) : std::nullopt;
}

void Contents::unpack() {
  if (!std::exchange(unpacked_, true)) unpack(*tree_, "", 1);
}

void Contents::unpack(Tree& tree, const std::string& prefix, std::size_t depth) {
  for (const std::string& path : tree.paths()) {
    const FileType type = type_of(path);
    if (type != FileType::archive && type != FileType::notebook) continue;
    const std::string name = prefix + path;
    try {
      if (type == FileType::archive && depth > most::container_depth) {
        throw RejectSubmission{feedback::submissions::deep_archive(name, most::container_depth)};
      }
      if (++containers_opened_ > most::containers) {
        throw RejectSubmission{feedback::submissions::many_containers(most::containers)};
      }
      const std::string packed = tree.read(path, most::container_mb).value_or("");
      require_content(name, packed);
      auto inner = memory_tree(type == FileType::archive ? files_in_archive(packed, name, expansion_)
                                                         : files_in_notebook(packed, name));
      Tree& added = *(containers_[name + '/'] = std::move(inner));
      if (type == FileType::archive) unpack(added, name + '/', depth + 1);
    } catch (const RejectSubmission& rejection) {
      if (!trouble_) trouble_ = rejection;
    }
  }
}

std::string Contents::outer_file(const std::string& path) const {
  for (const auto& [prefix, container] : containers_) {
    if (path.starts_with(prefix)) return prefix.substr(0, prefix.size() - 1);
  }
  return path;
}

}  // namespace cugrade::submission
