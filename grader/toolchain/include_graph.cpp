#include "toolchain/include_graph.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace cugrade::toolchain {

IncludeGraph::IncludeGraph(const FileSet& files) {
  for (const auto& [name, text] : files) {
    by_last_part_.emplace(Path(name).filename(), name);
    std::set<std::string>& included = includes_[name];
    for (const std::string_view line : lines_of(text)) {
      const std::string_view quoted = included_name(line, "\"\"");
      const std::string_view spelling = quoted.empty() ? included_name(line, "<>") : quoted;
      if (!spelling.empty()) included.insert(Path(spelling).filename());
    }
  }
}

bool IncludeGraph::is_included(const std::string& name) const {
  const std::string last_part = Path(name).filename();
  return std::ranges::any_of(
      includes_, [&](const auto& file) { return file.first != name && file.second.contains(last_part); });
}

std::set<std::string> IncludeGraph::reached_from(const std::vector<std::string>& names) const {
  std::set<std::string> reached;
  std::vector<std::string> unread;
  const auto reach = [&](const std::string& name) {
    if (reached.insert(name).second) unread.push_back(name);
  };
  const auto include = [&](const std::string& last_part) {
    const auto [first, end] = by_last_part_.equal_range(last_part);
    for (auto file = first; file != end; ++file) reach(file->second);
  };
  for (const std::string& name : names)
    includes_.contains(name) ? reach(name) : include(Path(name).filename());
  while (!unread.empty()) {
    const std::string name = std::move(unread.back());
    unread.pop_back();
    std::ranges::for_each(includes_.at(name), include);
  }
  return reached;
}

}  // namespace cugrade::toolchain
