#include "classroom/intake/likeness.hpp"

#include <algorithm>
#include <cctype>

#include "submission/choice.hpp"
#include "submission/notebook.hpp"
#include "support/include_lines.hpp"
#include "support/text.hpp"

namespace cugrade::classroom {
namespace {

using submission::FileType;
using submission::same_but_for_spaces;

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Each name in `name(...) {`, other than `main` and the keywords.
std::set<std::string> functions_defined_in(std::string_view code) {
  std::set<std::string> names;
  std::vector<std::string_view> open;
  std::string_view word, just_closed;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (std::isspace(static_cast<unsigned char>(code[i])) != 0) continue;
    if (code[i] == '{') names.emplace(just_closed);
    just_closed = {};
    if (code[i] == '(') open.push_back(word);
    if (code[i] == ')' && !open.empty()) {
      just_closed = open.back();
      open.pop_back();
    }
    const std::size_t length =
        std::find_if_not(code.begin() + i, code.end(), is_word_letter) - code.begin() - i;
    word = code.substr(i, length);
    if (length > 0) i += length - 1;
  }
  for (const char* common : {"", "main", "if", "for", "while", "switch", "catch", "constexpr"})
    names.erase(common);
  return names;
}

/// Whether the two share a function, or most of the earlier one's lines of code.
bool is_revision(std::string_view earlier, std::string_view later) {
  const std::set<std::string> before = functions_defined_in(earlier), after = functions_defined_in(later);
  if (before.empty() || std::ranges::find_first_of(before, after) != before.end()) return true;
  std::set<std::string> lines;
  for (const std::string_view line : lines_of(earlier)) {
    if (line.find(';') != std::string_view::npos) lines.insert(without_spaces(line));
  }
  const std::size_t count = lines.size();
  for (const std::string_view line : lines_of(later)) lines.erase(without_spaces(line));
  return 2 * lines.size() < count;
}

/// The headers that are not graded, but are named after one that the code includes, or came with no code.
std::set<std::string> stray_headers_in(const submission::Snapshot& snapshot) {
  std::set<std::string> included, strays;
  for (const auto& [name, text] : snapshot.files) {
    for (const IncludedName& header : include_lines_of(text).names) {
      if (header.is_quoted) included.emplace(header.spelling);
    }
  }
  std::erase_if(included,
                [](const std::string& name) { return submission::type_of(name) != FileType::header; });
  for (const auto& source : snapshot.leftovers.sources) {
    const auto is_its_model = [&](const std::string& name) {
      return is_named_after(source.first, name) && Path(source.first).extension() == Path(name).extension();
    };
    if (submission::type_of(source.first) == FileType::header &&
        (!snapshot.usable() || std::ranges::any_of(included, is_its_model)))
      strays.insert(source.first);
  }
  return strays;
}

}  // namespace

bool is_named_after(const std::string& path, const std::string& wanted) {
  const std::string name = lowercase(Path(path).filename().string());
  const std::string stem = lowercase(Path(wanted).stem().string());
  const auto is_letter_at = [&](std::size_t at) {
    return at < name.size() && std::isalpha(static_cast<unsigned char>(name[at])) != 0;
  };
  const std::size_t at = name.find(stem);
  return at != std::string::npos && !is_letter_at(at - 1) && !is_letter_at(at + stem.size());
}

Likeness Lookout::likeness(const std::string& path, const std::string& text, const std::string& wanted,
                           const std::set<std::string>& functions) const {
  const std::set<std::string> defined = functions_defined_in(text);
  const std::size_t shared =
      std::ranges::count_if(functions, [&](const std::string& name) { return defined.contains(name); });
  if (2 * shared > functions.size()) return Likeness::answer;
  const std::string name = Path(path).filename();
  if (lowercase(name) != lowercase(Path(wanted).filename().string()) && is_another_assignments(name))
    return Likeness::other;
  if (is_named_after(path, wanted))
    return functions.empty() || shared > 0 ? Likeness::answer : Likeness::unsure;
  return functions.empty() || shared > 0 ? Likeness::unsure : Likeness::other;
}

bool Lookout::is_another_assignments(const std::string& file_name) const {
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(assignment_.starter_folder.parent_path(), unreadable)) {
    if (entry.path() != assignment_.starter_folder && exists(entry.path() / file_name, unreadable))
      return true;
  }
  return false;
}

Likeness Lookout::likeness_of(const submission::Snapshot& snapshot) const {
  Likeness best = Likeness::other;
  for (const std::string& name : assignment_.files) {
    const std::string &text = snapshot.files.at(name), &given = starter_.at(name);
    if (same_but_for_spaces(text, given)) continue;
    const auto moved = snapshot.original_paths.find(name);
    const std::string& path = moved == snapshot.original_paths.end() ? name : moved->second;
    best = std::min(best, likeness(path, text, name, functions_defined_in(given)));
  }
  return best;
}

bool Lookout::breaks_with(const FileSet& earlier, const submission::Snapshot& snapshot) const {
  return std::ranges::all_of(assignment_.files, [&](const std::string& name) {
    return functions_defined_in(starter_.at(name)).empty() && earlier.contains(name) &&
           !is_revision(earlier.at(name), snapshot.files.at(name));
  });
}

bool Lookout::is_nothing_new(const std::string& path, const std::string& text, const FileSet& graded) const {
  const auto is_same = [&](const auto& file) { return same_but_for_spaces(file.second, text); };
  const auto is_its_name = [&](const std::string& name) {
    return !submission::paths_named({path}, name).empty();
  };
  std::error_code absent;
  const Path given = assignment_.starter_folder / path;
  return trimmed(text).empty() ||
         (is_regular_file(given, absent) && same_but_for_spaces(read_file(given), text)) ||
         std::ranges::any_of(graded, is_same) || std::ranges::any_of(starter_, is_same) ||
         std::ranges::any_of(assignment_.supplied, is_its_name);
}

std::vector<std::string> Lookout::rivals_in(const submission::Snapshot& snapshot) const {
  std::set<std::string> rivals = stray_headers_in(snapshot);
  for (const std::string& name : assignment_.files) {
    const std::string& given = starter_.at(name);
    const std::string& graded = snapshot.usable() ? snapshot.files.at(name) : given;
    const bool is_answered = !same_but_for_spaces(graded, given);
    std::set<std::string> functions = functions_defined_in(given);
    if (functions.empty()) functions = functions_defined_in(graded);
    for (const auto& [path, text] : snapshot.leftovers.sources) {
      const Likeness like = likeness(path, text, name, functions);
      const FileType type = submission::type_of(path);
      const bool is_of_its_type =
          type == submission::type_of(name) &&
          (type != FileType::other || Path(path).extension() == Path(name).extension());
      // A script that writes the very file that is graded is no other answer.
      if (is_answered && Path(path).extension() == ".py" &&
          without_spaces(text).find(without_spaces(graded)) != std::string::npos)
        continue;
      const bool is_code_in_disguise =
          type != FileType::header && text.find('{') != std::string::npos &&
          (like == Likeness::answer ||
           (!is_answered && submission::type_of(name) == FileType::cuda && submission::holds_gpu_code(text)));
      const bool competes = is_of_its_type ? !is_answered || like != Likeness::other : is_code_in_disguise;
      if (competes) rivals.insert(path);
    }
  }
  std::erase_if(rivals, [&](const std::string& path) {
    return is_nothing_new(path, snapshot.leftovers.sources.at(path), snapshot.files);
  });
  return {rivals.begin(), rivals.end()};
}

}  // namespace cugrade::classroom
