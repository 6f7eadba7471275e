#include "report/gcc_format.hpp"

#include <fmt/core.h>

#include "report/wording.hpp"
#include "submission/tree.hpp"
#include "support/decoding.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

Path as_seen_from_here(const Path& file) {
  const Path whole = absolute(file).lexically_normal();
  const Path way = whole.lexically_relative(present_folder());
  return way.empty() || *way.begin() == ".." ? whole : way;
}

class GccLines {
 public:
  explicit GccLines(const EditorFiles& files) : files_(files) {}

  void add(const feedback::Cause& cause) {
    const Finding& first = cause.finding;
    add_finding(first);
    for (const Finding& repeat : cause.repeats) add_finding(repeat);
    if (!first.hint.empty()) add_line(first.where, "note", first.hint, first.kind);
    for (const Finding& effect : cause.effects) {
      add_line(effect.where.line > 0 ? effect.where : first.where, "note",
               "This probably follows: " + effect.message, effect.kind);
    }
  }

  const std::string& text() const { return text_; }

 private:
  void add_finding(const Finding& finding) {
    add_line(finding.where, finding.advisory ? "warning" : "error", finding.message, finding.kind);
    for (const SourceLine& other : finding.related) {
      if (other != finding.where && other.line > 0)
        add_line(other, "note", "This line takes part.", finding.kind);
    }
  }

  void add_line(const SourceLine& where, std::string_view severity, std::string_view message,
                FindingKind kind) {
    Path path = files_.path_of(where.file.empty() ? files_.main_file : where.file);
    // No line of a notebook or an archive is the source's, so the message says which it is.
    const bool is_packed = holds_other_files(path);
    const int line = is_packed ? 1 : std::max(where.line, 1);
    text_ += fmt::format("{}:{}:{}: {}: {}{} [{}]\n", on_one_line(path.string()), line,
                         is_packed ? 1 : first_column(path, line), severity,
                         is_packed && where.line > 0 ? place_of(where) + ": " : "", on_one_line(message),
                         name_of(kind));
  }

  /// The line table knows no columns, so a finding is at the start of its statement.
  std::size_t first_column(const Path& path, std::size_t line) {
    auto [known, is_new] = columns_.try_emplace(path);
    if (std::error_code missing; is_new && is_regular_file(path, missing)) {
      const std::string source = decoded_text(read_file(path));
      for (const std::string_view text : lines_of(source))
        known->second.push_back(trimmed(text).empty() ? 1 : text.find_first_not_of(" \t") + 1);
    }
    return line <= known->second.size() ? known->second[line - 1] : 1;
  }

  const EditorFiles& files_;
  std::map<Path, std::vector<std::size_t>> columns_;
  std::string text_;
};

}  // namespace

bool holds_other_files(const Path& file) {
  const submission::FileType type = submission::type_of(file.string());
  return type == submission::FileType::notebook || type == submission::FileType::archive;
}

EditorFiles EditorFiles::around(const std::vector<std::string>& sources) {
  EditorFiles files{.main_file = Path(sources.at(0)).filename()};
  for (const std::string& source : sources) files.folders.push_back(absolute(Path(source)).parent_path());
  return files;
}

Path EditorFiles::path_of(const std::string& name) const {
  const auto moved = original_paths.find(name);
  Path path = moved == original_paths.end() ? name : moved->second;
  for (const Path& folder : folders) {
    std::error_code missing;
    for (Path part = path; part.has_relative_path(); part = part.parent_path()) {
      if (is_regular_file(folder / part, missing)) return as_seen_from_here(folder / part);
    }
  }
  return path;
}

std::string in_gcc_format(const std::vector<feedback::Cause>& causes, const EditorFiles& files) {
  GccLines lines(files);
  for (const feedback::Cause& cause : causes) lines.add(cause);
  return lines.text();
}

std::string in_gcc_format(const Score& score, const EditorFiles& files) {
  const std::string later = checked_later(score);
  return fmt::format("{}{}\n{}{}", in_gcc_format(feedback::causes_of(score), files), total_of(score), later,
                     later.empty() ? "" : "\n");
}

}  // namespace cugrade::report
