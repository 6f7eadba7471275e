#include "submission/includes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "submission/choice.hpp"
#include "support/include_lines.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"

namespace cugrade::submission {
namespace {

constexpr std::size_t most_includes = 2000;

class IncludeFollower {
 public:
  IncludeFollower(Contents& contents, const IncludeRules& rules, FileSet& files,
                  std::map<std::string, std::string>& paths)
      : contents_(contents), rules_(rules), files_(files), paths_(paths) {
    for (const auto& [name, text] : files) {
      note_added(name);
      roots_.insert(Path(paths[name]).parent_path());
    }
  }

  void follow_all() {
    for (const std::string& name : rules_.forced) follow_quoted(unread_.front(), name);
    for (; !unread_.empty(); unread_.pop_front()) {
      std::string& text = files_[unread_.front()];
      std::string respelt;
      std::size_t copied = 0;
      const IncludeLines lines = include_lines_of(text);
      if (lines.has_unknown_name) add_headers_beside(unread_.front());
      for (const auto& [spelling, is_quoted] : lines.names) {
        if (!is_quoted) {
          follow_angled(unread_.front(), spelling);
          continue;
        }
        const std::size_t at = spelling.data() - text.data();
        respelt.append(text, copied, at - copied)
            .append(follow_quoted(unread_.front(), std::string(spelling)));
        copied = at + spelling.size();
      }
      text = respelt.append(text, copied);
    }
  }

 private:
  void note_added(const std::string& name) {
    unread_.push_back(name);
    bytes_ += files_[name].size();
    if (!rules_.is_unbounded() &&
        (files_.size() > most::snapshot_files || bytes_ > most::snapshot_mb << 20)) {
      throw RejectSubmission{feedback::submissions::large_includes(most::snapshot_files, most::snapshot_mb)};
    }
  }

  void add(const std::string& place, const std::string& path) {
    if (files_.contains(place) || rules_.left_out.contains(place)) return;
    files_[place] = contents_.text(path).value_or("");
    paths_[place] = path;
    note_added(place);
  }

  std::optional<std::string> existing(const Path& candidate) {
    const std::string path = candidate.lexically_normal();
    return (rules_.is_unbounded() || !is_ignored(path)) && contents_.text(path) ? std::optional(path)
                                                                                : std::nullopt;
  }

  std::optional<std::string> beside(const std::string& includer, const Path& name) {
    return existing(Path(paths_[includer]).parent_path() / name);
  }

  /// The file's path and its place, if an -I option finds it.
  std::optional<std::pair<std::string, std::string>> in_include_folders(const Path& name) {
    for (const IncludeFolder& folder : rules_.folders) {
      for (const Path& root : roots_) {
        if (const auto path = existing(root / folder.source / name))
          return std::pair(*path, (folder.place / name).lexically_normal().string());
      }
    }
    return std::nullopt;
  }

  const std::vector<std::string>& all_paths() {
    try {
      if (!all_paths_) all_paths_ = contents_.paths();
    } catch (const RejectSubmission&) {
      // "stdio.h" is no reason to refuse a folder that is too large to search.
      all_paths_.emplace();
    }
    return *all_paths_;
  }

  /// At the top; else the only file of that name, as Windows or an editor's project would find it.
  std::optional<std::string> anywhere(const Path& name) {
    if (auto path = existing(name)) return path;
    const std::vector<std::string> named = paths_named(all_paths(), name);
    return named.size() == 1 ? std::optional(named.front()) : std::nullopt;
  }

  /// For an #include whose name only the preprocessor knows.
  void add_headers_beside(const std::string& includer) {
    const Path folder = Path(paths_[includer]).parent_path();
    for (const Path path : all_paths()) {
      if (path.parent_path() == folder && is_header(path.native()) && existing(path))
        add(Path(includer).parent_path() / path.filename(), path);
    }
  }

  // The compiler looks at the top last, so a file put there never hides a system header. Names such as
  // <vector> and <cub/cub.cuh> are not looked for there: they would find a built program or a copy of a whole
  // library.
  void follow_angled(const std::string& includer, std::string_view spelling) {
    if (angled_.size() >= most_includes && !rules_.is_unbounded()) return;
    if (!angled_.emplace(spelling).second) return;
    const Path name = spelling;
    if (const auto found = in_include_folders(name); found && !is_ignored(found->second))
      return add(found->second, found->first);
    if (name.has_parent_path() || !name.has_extension() || is_ignored(spelling)) return;
    if (const auto path = beside(includer, name)) add(name, *path);
  }

  /// For a file that lies outside what the snapshot can mirror.
  std::string free_place_for(const std::string& path, const Path& folder) const {
    const auto known = std::ranges::find_if(paths_, [&](const auto& entry) { return entry.second == path; });
    if (known != paths_.end()) return known->first;
    std::string plain = folder / Path(path).filename();
    if (!files_.contains(plain) && !is_ignored(plain)) return plain;
    return fmt::format("included-{}/{}", files_.size(), Path(path).filename().string());
  }

  /// The spelling that finds the file in the snapshot.
  std::string follow_quoted(const std::string& includer, const std::string& spelling) {
    if (++quoted_ > most_includes && !rules_.is_unbounded()) {
      throw RejectSubmission{feedback::submissions::many_includes(most_includes)};
    }
    const Path name = Path(replaced(spelling, "\\", "/")).lexically_normal();
    const Path folder = Path(includer).parent_path();
    std::optional<std::string> path = beside(includer, name);
    std::string place = (folder / name).lexically_normal();
    if (const auto found = path ? std::nullopt : in_include_folders(name)) std::tie(path, place) = *found;
    if (!path) path = anywhere(name);
    if (!path) return spelling;
    const bool is_mirrored = !is_ignored(place);
    if (!is_mirrored) place = free_place_for(*path, folder);
    add(place, *path);
    return is_mirrored ? name : ("/" / Path(place)).lexically_relative("/" / folder);
  }

  Contents& contents_;
  const IncludeRules& rules_;
  FileSet& files_;
  std::map<std::string, std::string>& paths_;
  /// The folders in which the graded files were found, and the top.
  std::set<Path, std::greater<>> roots_{""};
  std::deque<std::string> unread_;
  std::optional<std::vector<std::string>> all_paths_;
  std::set<std::string, std::less<>> angled_;
  std::size_t bytes_ = 0;
  std::size_t quoted_ = 0;
};

}  // namespace

void add_included_files(Contents& contents, const IncludeRules& rules, FileSet& files,
                        std::map<std::string, std::string>& paths) {
  IncludeFollower(contents, rules, files, paths).follow_all();
}

}  // namespace cugrade::submission
