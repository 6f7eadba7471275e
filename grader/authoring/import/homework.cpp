#include "authoring/import/homework.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <regex>

#include "rubric/patterns.hpp"
#include "submission/contents.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"

namespace cugrade::authoring {
namespace {

constexpr std::uintmax_t largest_homework_mb = 1024;

std::optional<Path> sub_folder(const Path& folder, std::initializer_list<std::string_view> names) {
  for (const std::string& name : paths_matching(folder, "*")) {
    if (is_directory(folder / name) && std::ranges::count(names, lowercase(name)) > 0) return folder / name;
  }
  return std::nullopt;
}

void leave_out(FileSet& files, const Path& of_folder, const Path& inner) {
  const std::string start = inner.lexically_relative(of_folder) / "";
  std::erase_if(files, [&](const auto& file) { return file.first.starts_with(start); });
}

/// The starter's file that a name such as add_solution.cu answers; empty if it is no such name.
std::string name_solved_by(const Path& name, const FileSet& files) {
  static const std::regex marked(
      "(?:solution[-_](.+)|(.+?)[-_.](?:solution|soln|sol|solved|answer)|solution)", std::regex::icase);
  const std::string stem = name.stem();
  std::smatch parts;
  if (!is_source(name.native()) || !std::regex_match(stem, parts, marked)) return "";
  const std::string base = parts.str(1) + parts.str(2);
  const auto beside = [&](const std::string& other) {
    return (name.parent_path() / other).concat(name.extension().native());
  };
  for (const std::string blank : {"template", "starter", "skeleton"}) {
    const Path candidate = beside(base.empty() ? blank : fmt::format("{}_{}", base, blank));
    if (files.contains(candidate)) return candidate;
  }
  return base.empty() ? name : beside(base);
}

FileSet take_marked_files(FileSet& files) {
  FileSet solution;
  for (auto file = files.begin(); file != files.end();) {
    const std::string name = name_solved_by(file->first, files);
    if (!name.empty()) solution[name] = std::move(file->second);
    file = name.empty() ? std::next(file) : files.erase(file);
  }
  return solution;
}

/// Without comments and spaces.
std::string bare_code(const std::string& name, const std::string& saved) {
  const std::string text = submission::as_plain_text(name, saved);
  std::string code;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_quoted && (text.compare(at, 2, "//") == 0 || text.compare(at, 2, "/*") == 0)) {
      const std::string_view end = text[at + 1] == '/' ? "\n" : "*/";
      at = std::min(text.find(end, at + 2), text.size()) + end.size() - 1;
      continue;
    }
    is_quoted = text[at] != '\n' && is_quoted != (text[at] == '"');
    code += text[at];
  }
  return without_spaces(code);
}

void add_solution(FileSet solution, Homework& homework) {
  for (auto& [name, text] : solution) {
    const auto given = homework.starter.find(name);
    if (!is_source(name)) {
      if (given == homework.starter.end()) homework.staff_only[name] = std::move(text);
    } else if (given == homework.starter.end() || bare_code(name, given->second) != bare_code(name, text)) {
      homework.answer[name] = std::move(text);
    }
  }
}

Path existing_folder(const Path& folder) {
  if (!is_directory(folder))
    throw InputError(fmt::format("there is no folder {}", printable(folder.string())));
  return canonical(folder);
}

}  // namespace

FileSet Homework::solved() const {
  FileSet files = answer;
  files.insert(starter.begin(), starter.end());
  files.insert(staff_only.begin(), staff_only.end());
  for (auto& [name, text] : files) text = submission::as_plain_text(name, text);
  return files;
}

FileSet files_worth_keeping(const Path& folder) {
  FileSet files;
  std::uintmax_t bytes = 0;
  for (const std::string& top : paths_matching(folder, "*")) {
    if (exists(folder / top / "CMakeCache.txt")) continue;
    for (const std::string& name : files_at(folder, top)) {
      const bool is_litter = ends_in(name, {".o", ".obj", ".exe", ".ncu-rep", ".nsys-rep"}) ||
                             (name == top && ends_in(name, {".err"})) || name.starts_with("slurm-") ||
                             name == "CMakeCache.txt" || top == "CMakeFiles";
      if (is_litter) continue;
      bytes += file_size(folder / name);
      if (bytes > largest_homework_mb << 20)
        throw InputError(fmt::format("{} holds more than {} MB", folder.string(), largest_homework_mb));
      std::string content = read_file(folder / name);
      if (!content.starts_with("\177ELF")) files[name] = std::move(content);
    }
  }
  return files;
}

Homework read_homework(const Path& folder, const Path& solution) {
  const Path top = existing_folder(folder);
  Homework homework{sub_folder(top, {"starter", "starter_code", "starter-code", "skeleton", "template",
                                     "handout", "student"})
                        .value_or(top)};
  const std::optional<Path> solved =
      solution.empty()
          ? sub_folder(top, {"solution", "solutions", "reference", "answer", "answers", "soln", "sol"})
          : existing_folder(solution);
  homework.starter = files_worth_keeping(homework.place);
  if (solved) leave_out(homework.starter, homework.place, *solved);
  add_solution(take_marked_files(homework.starter), homework);
  if (solved) {
    FileSet files = files_worth_keeping(*solved);
    leave_out(files, *solved, homework.place);
    for (auto& [name, text] : take_marked_files(files)) files[name] = std::move(text);
    add_solution(std::move(files), homework);
  }
  if (homework.place != top && is_regular_file(top / "README.md"))
    homework.starter.try_emplace("README.md", read_file(top / "README.md"));
  if (!homework.answer.empty()) return homework;
  if (solved) throw InputError(fmt::format("no source in {} differs from the starter's", solved->string()));
  throw InputError(
      fmt::format("{} has no folder named solution, and no file such as add_solution.cu; name the solution "
                  "with --solution",
                  printable(folder.string())));
}

}  // namespace cugrade::authoring
