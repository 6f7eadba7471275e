#include "rubric/case_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

#include "rubric/patterns.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr std::size_t largest_small_input_mb = 64;

void for_the_selection(auto& check, const auto& use) {
  std::visit(
      [&](auto& spec) {
        if constexpr (requires { spec.selection; }) use(spec.selection);
      },
      check.spec);
}

void for_the_small_run(auto& check, const auto& use) {
  std::visit(
      [&](auto& spec) {
        if constexpr (requires { spec.run; }) use(spec.run);
        if constexpr (requires { spec.workload; }) {
          if (spec.workload.main) use(*spec.workload.main);
        }
      },
      check.spec);
}

void for_each_given(auto& program_case, const auto& use) {
  use(program_case.input);
  for (auto& upload : program_case.uploads) use(upload.values);
  for (auto& file : program_case.files) use(file.second);
}

void for_each_expected(auto& program_case, const auto& use) {
  if (program_case.output) use(*program_case.output);
  for (auto& download : program_case.downloads) use(download.values);
  for (auto& file : program_case.output_files) {
    if (file.second) use(*file.second);
  }
}

/// The words of arguments such as `a.raw,b.raw` and `--in=a.raw`, as paths.
std::set<std::string> paths_in(const std::vector<std::string>& arguments) {
  std::set<std::string> paths;
  for (const std::string& argument : arguments) {
    std::istringstream words(replaced(argument, "=", ","));
    for (std::string word; std::getline(words, word, ',');) {
      const Path path = Path(word).lexically_normal();
      if (!path.empty() && path.is_relative() && *path.begin() != "..") paths.insert(path);
    }
  }
  return paths;
}

ProgramCase case_for(ProgramCase program_case, const std::string& path) {
  const std::string stem = Path(path).replace_extension();
  const auto fill = [&](std::string& text) { text = replaced(replaced(text, "$stem", stem), "$each", path); };
  const auto fill_names = [&](auto& files) {
    for (auto& file : std::exchange(files, {})) {
      std::string name = file.first;
      fill(name);
      files[name] = std::move(file.second);
    }
  };
  const auto fill_content = [&](Content& content) {
    fill(content.file);
    fill(content.text);
  };
  program_case.for_each = path;
  fill(program_case.name);
  std::ranges::for_each(program_case.arguments, fill);
  fill_names(program_case.files);
  fill_names(program_case.output_files);
  for_each_given(program_case, fill_content);
  for_each_expected(program_case, fill_content);
  return program_case;
}

class CaseFiles {
 public:
  explicit CaseFiles(Assignment& assignment) : assignment_(assignment) {}

  void find() {
    for (Check& check : assignment_.checks) {
      for_the_selection(check, [&](TestSelection& selection) { find_for_cases(check, selection.cases); });
    }
    for (Check& check : assignment_.checks)
      for_the_small_run(check, [&](SmallRun& run) { read_files_of(run); });
    for (const std::string& path : of_hidden_cases_) {
      const Path name = Path(path).lexically_relative(assignment_.starter_folder);
      if (!of_the_public_.contains(path) && *name.begin() != ".." && !is_source(path))
        assignment_.hidden_data.push_back(name);
    }
    std::erase_if(assignment_.data, [&](const std::string& name) {
      const std::string path = assignment_.starter_folder / name;
      return (of_hidden_cases_.contains(path) && !of_the_public_.contains(path)) ||
             (expected_.contains(path) && !in_arguments_.contains(path));
    });
  }

 private:
  [[noreturn]] void reject(const Check& check, const std::string& reason) const {
    throw InputError(fmt::format("{}: check '{}': {}", (assignment_.folder / "assignment.yaml").string(),
                                 check.id, printable(reason)));
  }

  const Path& home_of(const std::string& pattern) const {
    const bool is_of_the_starter = paths_matching(assignment_.folder, pattern).empty() &&
                                   !paths_matching(assignment_.starter_folder, pattern).empty();
    return is_of_the_starter ? assignment_.starter_folder : assignment_.folder;
  }

  void find_for_cases(const Check& check, std::vector<ProgramCase>& cases) {
    for (ProgramCase& written : std::exchange(cases, {})) {
      if (written.for_each.empty()) {
        cases.push_back(std::move(written));
        continue;
      }
      std::vector<std::string> paths = paths_matching(home_of(written.for_each), written.for_each);
      // Beside data/0 to data/9 there is often a README.
      const auto is_a_file = [&](const std::string& path) { return !is_directory(home_of(path) / path); };
      if (!std::ranges::all_of(paths, is_a_file)) std::erase_if(paths, is_a_file);
      if (paths.empty())
        reject(check,
               fmt::format("nothing beside the rubric or in the starter matches '{}'", written.for_each));
      for (const std::string& path : paths) cases.push_back(case_for(written, path));
    }
    std::set<std::string> names;
    for (ProgramCase& program_case : cases) {
      if (!names.insert(program_case.name).second)
        reject(check,
               fmt::format("two cases are named '{}'; give each a name with $each in it", program_case.name));
      find_for(program_case);
    }
  }

  void find_for(ProgramCase& program_case) {
    std::set<std::string>& used = program_case.hidden ? of_hidden_cases_ : of_the_public_;
    const auto locate = [&](Content& content) {
      if (!content.file.empty()) used.insert(content.file = home_of(content.file) / content.file);
    };
    for_each_given(program_case, locate);
    for_each_expected(program_case, locate);
    const std::set<std::string> named = paths_in(program_case.arguments);
    if (!program_case.for_each.empty()) gather_data(program_case, named);
    for (const auto& [name, path] : program_case.data) used.insert(path);
    for (const std::string& name : named) note_argument(name, program_case.hidden);
    // A program sees what it is held against only if its arguments hand it that file.
    for_each_expected(program_case, [&](const Content& content) {
      expected_.insert(content.file);
      std::erase_if(program_case.data, [&](const auto& file) {
        return file.second == content.file && !named.contains(file.first);
      });
    });
    if (!program_case.hidden) of_public_matches_.insert(program_case.data.begin(), program_case.data.end());
  }

  /// The case's folder or file, and the files of its stem that the arguments name.
  void gather_data(ProgramCase& program_case, std::set<std::string> named) const {
    const std::string stem = Path(program_case.for_each).replace_extension();
    std::erase_if(named, [&](const std::string& name) { return name.find(stem) == std::string::npos; });
    named.insert(program_case.for_each);
    for (const std::string& path : named) {
      const Path& home = home_of(path);
      for (const std::string& name : files_at(home, path)) program_case.data[name] = home / name;
    }
  }

  void note_argument(const std::string& name, bool is_hidden) {
    if (is_hidden) return;
    in_arguments_.insert(assignment_.starter_folder / name);
    of_the_public_.insert(assignment_.starter_folder / name);
  }

  void read_files_of(SmallRun& run) {
    for (const std::string& name : paths_in(run.arguments)) {
      note_argument(name, false);
      if (of_public_matches_.contains(name) && !run.files.contains(name)) run.sources[name] = name;
    }
    for (auto& [name, file] : run.sources) {
      of_the_public_.insert(file = home_of(file) / file);
      (name.empty() ? run.input : run.files[name]) = read_users_file(file, largest_small_input_mb);
    }
  }

  Assignment& assignment_;
  // These hold whole paths.
  std::set<std::string> of_hidden_cases_;
  std::set<std::string> of_the_public_;
  std::set<std::string> expected_;
  std::set<std::string> in_arguments_;
  /// What public cases get by `for_each`, which a small run may name too.
  std::map<std::string, std::string> of_public_matches_;
};

}  // namespace

void find_case_files(Assignment& assignment) { CaseFiles(assignment).find(); }

const TestSelection* selection_of(const Check& check) {
  const TestSelection* found = nullptr;
  for_the_selection(check, [&](const TestSelection& selection) { found = &selection; });
  return found;
}

const SmallRun* small_run_of(const Check& check) {
  const SmallRun* found = nullptr;
  for_the_small_run(check, [&](const SmallRun& run) { found = &run; });
  return found;
}

std::vector<Content> contents_of(const ProgramCase& program_case) {
  std::vector<Content> contents;
  const auto add = [&](const Content& content) { contents.push_back(content); };
  for_each_given(program_case, add);
  for_each_expected(program_case, add);
  return contents;
}

}  // namespace cugrade
