// Which file is the answer. The first of these that finds an edited file decides:
//   1. the wanted name, at the top;
//   2. that name in any folder and letter case;
//   3. that name in an archive or a notebook;
//   4. for the one .cu still missing, a .cu of any name.
// An untouched starter is taken only if none does, and as a file of its own it rules out step 4: the
// other .cu beside it is more likely a scratch file than the answer.

#include "submission/choice.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace cugrade::submission {
namespace {

/// How many parts at the end of a path are those of a name, and whether they are all of its parts.
std::pair<std::size_t, bool> likeness_of_ends(const std::string& path, const std::string& name) {
  const Path lowered_path = lowercase(path), lowered_name = lowercase(name);
  const std::vector<Path> found(lowered_path.begin(), lowered_path.end());
  const std::vector<Path> wanted(lowered_name.begin(), lowered_name.end());
  const auto rest = std::mismatch(wanted.rbegin(), wanted.rend(), found.rbegin(), found.rend()).first;
  return {rest - wanted.rbegin(), rest == wanted.rend()};
}

class Chooser {
 public:
  Chooser(Contents& contents, const std::vector<std::string>& wanted, const FileSet& starter)
      : contents_(contents), wanted_(wanted), starter_(starter) {}

  std::string choose(const std::string& name) {
    const bool at_top = contents_.text(name).has_value();
    if (at_top && !is_starter(name, name)) return name;
    try {
      if (const auto path = only_edited(name, namesakes_of(name))) return *path;
      contents_.unpack();
    } catch (const RejectSubmission&) {
      // A folder too large to search still has its starter graded.
      if (!at_top || is_searchable()) throw;
      return name;
    }
    const std::vector<std::string> named = namesakes_of(name);
    if (const auto path = only_edited(name, named)) return *path;
    // What could not be opened may hold the answer.
    if (const auto& trouble = contents_.trouble(); trouble && !at_top) throw RejectSubmission(*trouble);
    const bool has_own_file = !named.empty() && contents_.outer_file(named.front()) == named.front();
    if (const auto path = has_own_file ? std::nullopt : only_edited(name, strays_for(name))) return *path;
    if (at_top) return name;
    if (!named.empty()) return named.front();
    if (const std::vector<std::string> strays = strays_for(name); !strays.empty()) return strays.front();
    throw RejectSubmission{feedback::submissions::absent(name, contents_.paths())};
  }

 private:
  /// Of task1/main.cu and task2/main.cu, neither may stand for the other.
  std::vector<std::string> namesakes_of(const std::string& name) {
    std::vector<std::string> paths = paths_named(contents_.paths(), name);
    for (const std::string& other : paths_named(wanted_, name)) {
      if (lowercase(other) == lowercase(name)) continue;
      std::erase_if(paths, [&](const std::string& path) {
        return likeness_of_ends(path, other) >= likeness_of_ends(path, name);
      });
    }
    return paths;
  }

  bool is_searchable() {
    try {
      contents_.paths();
      return true;
    } catch (const RejectSubmission&) {
      return false;
    }
  }

  bool is_starter(const std::string& name, const std::string& path) {
    const auto given = starter_.find(name);
    return given != starter_.end() && same_but_for_spaces(given->second, contents_.text(path).value_or(""));
  }

  std::optional<std::string> only_edited(const std::string& name,
                                         const std::vector<std::string>& candidates) {
    std::optional<std::string> chosen;
    for (const std::string& path : candidates) {
      if (is_starter(name, path)) continue;
      if (!chosen) {
        chosen = path;
      } else if (contents_.text(path) != contents_.text(*chosen)) {
        throw RejectSubmission{feedback::submissions::two_candidates(*chosen, path, name)};
      }
    }
    return chosen;
  }

  /// The .cu files that have no other role, if `name` is the only .cu that they could stand for.
  std::vector<std::string> strays_for(const std::string& name) {
    if (type_of(name) != FileType::cuda) return {};
    std::vector<std::string> strays = contents_.paths();
    std::erase_if(strays, [](const std::string& path) { return type_of(path) != FileType::cuda; });
    const auto set_aside = [&](const std::string& known) {
      return std::erase_if(strays,
                           [&](const std::string& path) { return !paths_named({path}, known).empty(); });
    };
    for (const std::string& other : wanted_) {
      if (set_aside(other) == 0 && other != name && type_of(other) == FileType::cuda) return {};
    }
    for (const auto& [supplied, content] : starter_) set_aside(supplied);
    return strays;
  }

  Contents& contents_;
  const std::vector<std::string>& wanted_;
  const FileSet& starter_;
};

}  // namespace

std::string choose_file(Contents& contents, const std::string& name, const std::vector<std::string>& wanted,
                        const FileSet& starter) {
  return Chooser(contents, wanted, starter).choose(name);
}

std::vector<std::string> paths_named(const std::vector<std::string>& paths, const std::string& name) {
  const std::string ending = '/' + lowercase(Path(name).filename().native());
  std::vector<std::string> named;
  for (const std::string& path : paths) {
    if (('/' + lowercase(path)).ends_with(ending)) named.push_back(path);
  }
  return named;
}

bool same_but_for_spaces(std::string_view one, std::string_view other) {
  return without_spaces(one) == without_spaces(other);
}

}  // namespace cugrade::submission
