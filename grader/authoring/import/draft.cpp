#include "authoring/import/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "authoring/import/neighbours.hpp"
#include "authoring/import/targets.hpp"
#include "grading/tested_functions.hpp"
#include "rubric/supplies.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "toolchain/include_graph.hpp"

namespace cugrade::authoring {
namespace {

/// With its slash; empty for a file at the top.
std::string top_folder_of(const std::string& name) { return name.substr(0, name.find('/') + 1); }

bool has_files_in(const FileSet& files, const std::string& folder) {
  const auto first = files.lower_bound(folder);
  return first != files.end() && first->first.starts_with(folder);
}

/// A folder that the solution leaves as it is can be supplied whole.
ProgramDraft program_for(const Target& target, const FileSet& answer, const FileSet& code) {
  ProgramDraft program{.name = target.name, .flags = target.flags.all()};
  const Path own_folder = target.sources.empty() ? "" : Path(target.sources.front()).parent_path().filename();
  if (program.name == "main" && !own_folder.empty()) program.name = own_folder;
  std::vector<std::string> names = target.sources, roots = target.sources;
  add_missing(roots, target.flags.forced_includes);
  const std::set<std::string> reached = toolchain::IncludeGraph(code).reached_from(roots);
  add_missing(names, {reached.begin(), reached.end()});
  for (const std::string& name : names) {
    const std::string folder = top_folder_of(name);
    const bool is_with_its_folder = !folder.empty() && !has_files_in(answer, folder);
    if (is_with_its_folder) add_missing(program.supplied, {folder});
    if (answer.contains(name)) {
      program.files.push_back(name);
    } else if (!is_with_its_folder || (is_compiled(name) && grading::holds_call(code.at(name), "main"))) {
      program.supplied.push_back(name);
    }
  }
  return program;
}

/// Without its libraries.
std::string code_of(const ProgramDraft& program, const FileSet& code) {
  std::string text;
  for (const auto* names : {&program.files, &program.supplied}) {
    for (const std::string& name : *names) text += code.contains(name) ? code.at(name) : "";
  }
  return text;
}

/// The starter's folders and files that the program's code or its arguments name. A case gets those of its
/// `for_each` and its input by itself.
std::vector<std::string> data_named_by(const ProgramDraft& program, const FileSet& starter,
                                       std::string words) {
  for (const CaseDraft& draft : program.cases) {
    for (const std::string& argument : draft.arguments) words += " " + argument + " ";
  }
  // Supplied files are read-only, so one that an earlier run wrote must not be among them.
  const auto looks_written = [](const std::string& name) {
    return name.starts_with("out") || name.starts_with("result");
  };
  std::set<std::string> candidates;
  for (const auto& [name, content] : starter) {
    const std::string folder = top_folder_of(name);
    // A folder that holds the student's files cannot be supplied whole.
    const auto is_in_it = [&](const std::string& file) { return file.starts_with(folder); };
    const bool is_alone = folder.empty() || std::ranges::any_of(program.files, is_in_it);
    if (!is_source(name) && !looks_written(is_alone ? Path(name).filename().string() : folder))
      candidates.insert(is_alone ? name : folder);
  }
  std::vector<std::string> data;
  for (const std::string& name : candidates) {
    const auto is_named_after = [&](const char* start) {
      return words.find(start + name) != std::string::npos;
    };
    const bool is_plain_word = name.find_first_of("./") == std::string::npos;
    if (std::ranges::any_of(std::array{"\"", "\"./"}, is_named_after) ||
        (!is_plain_word && std::ranges::any_of(std::array{" ", " ./", ",", "="}, is_named_after)))
      data.push_back(name);
  }
  return data;
}

std::string take_readme(FileSet& starter) {
  for (auto file = starter.begin(); file != starter.end(); ++file) {
    if (lowercase(file->first) == "readme.md") return decoded_text(starter.extract(file).mapped());
  }
  return "";
}

/// What the solution has and the starter lacks, and what the README asks for by name.
std::vector<std::string> documents_of(const Homework& homework, const std::string& readme) {
  std::vector<std::string> documents;
  for (const auto& [name, content] : homework.staff_only) {
    if (ends_in(name, {".pdf", ".docx", ".odt", "report.md", "report.txt", "answers.md", "answers.txt"}))
      documents.push_back(name);
  }
  static const std::regex named(R"((?:^|[\s`*"'])([\w-]{1,60}\.(?:pdf|docx))\b)");
  for (std::sregex_iterator match(readme.begin(), readme.end(), named), end; match != end; ++match) {
    if (!homework.starter.contains(match->str(1))) add_missing(documents, {match->str(1)});
  }
  return documents;
}

/// Two folders may each build a `main`.
void give_distinct_names(std::vector<ProgramDraft>& programs) {
  std::set<std::string> taken;
  for (ProgramDraft& program : programs) {
    const std::string base = program.name;
    for (int copy = 2; !taken.insert(replaced(lowercase(program.name), "_", "-")).second; ++copy)
      program.name = fmt::format("{}-{}", base, copy);
  }
}

/// As a debug build and an optimised one are.
bool is_the_same_program(const Target& one, const Target& other) {
  const auto macros_of = [](const Target& target) {
    std::vector<std::string> flags = target.flags.others;
    std::erase_if(flags,
                  [](const std::string& flag) { return !flag.starts_with("-D") || flag.ends_with("DEBUG"); });
    return flags;
  };
  return std::ranges::is_permutation(one.sources, other.sources) && macros_of(one) == macros_of(other);
}

/// The build's own targets if any of them takes in the solution, else those of the scripts, else a guess.
std::vector<Target> best_targets(const Homework& homework, const BuildCommands& build, const FileSet& files,
                                 std::string& origin) {
  const toolchain::IncludeGraph graph(files);
  const auto holds_work = [&](const Target& target) {
    return std::ranges::any_of(graph.reached_from(target.sources),
                               [&](const std::string& name) { return homework.answer.contains(name); });
  };
  std::vector<Target> chosen;
  std::set<std::string> covered;
  const auto take = [&](const std::vector<Target>& targets, const std::string& from, bool only_new_work) {
    for (const Target& target : targets) {
      const std::set<std::string> reached = graph.reached_from(target.sources);
      const auto is_new = [&](const std::string& name) {
        return homework.answer.contains(name) && !covered.contains(name);
      };
      if (only_new_work ? std::ranges::none_of(reached, is_new) : !holds_work(target)) continue;
      const auto is_its_twin = [&](const Target& other) { return is_the_same_program(target, other); };
      if (std::ranges::any_of(chosen, is_its_twin)) continue;
      chosen.push_back(target);
      covered.insert(reached.begin(), reached.end());
      if (origin.empty()) origin = from;
    }
  };
  take(targets_of(build.commands, files), build.origin, false);
  take(targets_of(commands_of_scripts(files), files), "its scripts and README", true);
  take(targets_by_guess(files), "", !chosen.empty());
  return chosen;
}

void fill_folders(const Homework& homework, Draft& draft, Doubts& doubts) {
  std::vector<std::string> added;
  for (const auto& file : homework.answer) {
    const std::string& name = file.first;
    const auto has_it = [&](const ProgramDraft& program) {
      return std::ranges::count(program.files, name) > 0;
    };
    if (std::ranges::none_of(draft.programs, has_it)) {
      doubts.push_back(fmt::format("The solution changes {}, which no program uses. It was left out.", name));
      continue;
    }
    draft.reference.insert(file);
    if (draft.starter.try_emplace(name).second) added.push_back(name);
  }
  if (!added.empty()) {
    doubts.push_back(fmt::format("Only the solution has {}, so the starter got {}.",
                                 listed(added, added.size()),
                                 added.size() == 1 ? "an empty one" : "empty ones"));
  }
  draft.readme = take_readme(draft.starter);
  draft.documents = documents_of(homework, draft.readme);
  if (!draft.documents.empty()) {
    doubts.push_back(fmt::format("Students are asked for {}, which the solution has or the README names.",
                                 listed(draft.documents, draft.documents.size())));
  }
}

}  // namespace

Draft draft_of(const Homework& homework, Doubts& doubts) {
  Draft draft{.starter = homework.starter};
  const FileSet files = homework.solved();
  FileSet code = files;
  std::erase_if(code, [](const auto& file) { return !is_source(file.first); });
  const BuildCommands build = commands_of_the_build(homework, doubts);
  for (FileSet* set : {&code, &draft.starter})
    set->insert(build.generated_headers.begin(), build.generated_headers.end());
  std::vector<ShellCommand> commands = commands_of_scripts(files);
  commands.insert(commands.end(), build.commands.begin(), build.commands.end());
  Neighbours neighbours(homework.place, draft.starter, code, doubts);
  for (Target target : best_targets(homework, build, files, draft.origin)) {
    neighbours.bring_in(target);
    ProgramDraft& program = draft.programs.emplace_back(program_for(target, homework.answer, code));
    const std::string text = code_of(program, code);
    program.cases = cases_for(target.name, commands, draft.starter, text);
    program.guess = case_by_the_code(text);
    const std::vector<std::string> data = data_named_by(program, draft.starter, text);
    program.reads_data = !data.empty();
    add_missing(program.supplied, data);
  }
  std::erase_if(draft.programs, [](const ProgramDraft& program) { return program.files.empty(); });
  if (draft.programs.empty())
    throw InputError(fmt::format("no program of {} uses what the solution changes", homework.place.string()));
  if (draft.origin.empty())
    doubts.emplace_back(
        "No build command was found, so each source with a main is a program, with no flags.");
  give_distinct_names(draft.programs);
  fill_folders(homework, draft, doubts);
  return draft;
}

}  // namespace cugrade::authoring
