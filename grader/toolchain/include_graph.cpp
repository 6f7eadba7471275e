#include "toolchain/include_graph.hpp"

#include <algorithm>

#include "support/include_lines.hpp"
#include "support/source_names.hpp"

namespace cugrade::toolchain {

IncludeGraph::IncludeGraph(const FileSet& files) {
  for (const auto& [name, text] : files) {
    by_last_part_.emplace(Path(name).filename(), name);
    std::set<Include>& included = includes_[name];
    const IncludeLines lines = include_lines_of(text);
    for (const IncludedName& found : lines.names) {
      const std::string beside = (Path(name).parent_path() / found.spelling).lexically_normal();
      included.insert(found.is_quoted && files.contains(beside) ? Include{Path(beside).filename(), beside}
                                                                : Include{Path(found.spelling).filename()});
    }
    if (!lines.has_unknown_name) continue;
    for (const auto& other : files) {
      if (is_header(other.first)) included.insert({Path(other.first).filename()});
    }
  }
}

bool IncludeGraph::is_included(const std::string& name) const {
  const std::string last_part = Path(name).filename();
  return std::ranges::any_of(includes_, [&](const auto& file) {
    return file.first != name && std::ranges::count(file.second, last_part, &Include::last_part) > 0;
  });
}

std::set<std::string> IncludeGraph::reached_from(const std::vector<std::string>& names) const {
  std::set<std::string> reached;
  std::vector<std::string> unread;
  const auto reach = [&](const std::string& name) {
    if (reached.insert(name).second) unread.push_back(name);
  };
  const auto include = [&](const Include& one) {
    if (!one.file.empty()) return reach(one.file);
    const auto [first, end] = by_last_part_.equal_range(one.last_part);
    for (auto file = first; file != end; ++file) reach(file->second);
  };
  for (const std::string& name : names)
    includes_.contains(name) ? reach(name) : include({Path(name).filename()});
  while (!unread.empty()) {
    const std::string name = std::move(unread.back());
    unread.pop_back();
    std::ranges::for_each(includes_.at(name), include);
  }
  return reached;
}

}  // namespace cugrade::toolchain
