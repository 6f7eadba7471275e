#include "grading/build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feedback/builds.hpp"
#include "grading/tested_functions.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::grading {
namespace {

FileSet read_named_files(const Path& folder, const std::vector<std::string>& names) {
  FileSet files;
  for (const std::string& name : names)
    files[name] = submission::as_plain_text(name, read_file(folder / name));
  return files;
}

void enforce_forbidden_libraries(const Assignment& assignment, toolchain::Build& build) {
  if (!build.succeeded() || assignment.build.forbid.empty()) return;
  const toolchain::LibraryFacts facts = toolchain::facts_about(build.library);
  for (const Library library : assignment.build.forbid) {
    if (!facts.libraries.contains(std::string(name_of(library)))) continue;
    build.findings.push_back(feedback::forbidden_library(name_of(library)));
    if (!assignment.is_advisory(FindingKind::forbidden_library)) build.library.clear();
    return;
  }
}

bool is_in_the_submission(const Path& folder) {
  return folder.is_relative() && *folder.lexically_normal().begin() != "..";
}

/// A folder outside the submission is named from the starter's, and the compiler may then read all of it.
std::vector<std::string> flags_of(const Assignment& assignment) {
  toolchain::Flags flags = toolchain::read_flags(assignment.build.flags);
  for (std::vector<Path>* folders : {&flags.include_folders, &flags.library_folders}) {
    for (Path& folder : *folders) {
      if (is_in_the_submission(folder)) continue;
      folder = weakly_canonical(absolute(assignment.starter_folder) / folder);
      if (is_within(assignment.reference_folder, folder) || is_within(assignment.folder, folder)) {
        throw InputError(
            fmt::format("{}: the flags would let students read the reference and the tests in {}",
                        (assignment.folder / "assignment.yaml").string(), folder.string()));
      }
    }
  }
  return flags.all();
}

/// A student's copy of a supplied header must not be found before it.
FileSet with_supplied_files(FileSet files, const Assignment& assignment) {
  const submission::IncludeRules rules = include_rules_of(assignment);
  for (auto& [name, text] : supplied_files(assignment)) {
    for (const submission::IncludeFolder& folder : rules.folders) {
      const std::string bare = Path(name).lexically_relative(folder.place);
      if (std::ranges::count(assignment.files, bare) + std::ranges::count(assignment.supplied, bare) == 0)
        files.erase(bare);
    }
    files[name] = std::move(text);
  }
  return files;
}

/// A student cannot be rid of a supplied source by including it, unless the course includes it too.
std::vector<std::string> sources_that_stay(const Assignment& assignment) {
  std::vector<std::string> names = assignment.supplied;
  std::erase_if(names, [](const std::string& name) { return !is_compiled(name); });
  if (names.empty()) return names;
  FileSet course = supplied_files(assignment);
  for (const Path& folder : {assignment.starter_folder, assignment.reference_folder}) {
    for (const std::string& name : assignment.files) {
      if (is_regular_file(folder / name)) course[folder / name] = read_file(folder / name);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return toolchain::is_included(name, course); });
  return names;
}

}  // namespace

bool is_compiled(const Path& name) {
  const Path ending = name.extension();
  return ending == ".cu" || ending == ".cpp" || ending == ".cc" || ending == ".c";
}

FileSet supplied_files(const Assignment& assignment) {
  return read_named_files(assignment.starter_folder, assignment.supplied);
}

submission::IncludeRules include_rules_of(const Assignment& assignment) {
  const toolchain::Flags flags = toolchain::read_flags(assignment.build.flags);
  submission::IncludeRules rules{.forced = flags.forced_includes};
  for (const Path& folder : flags.include_folders) {
    const Path plain = folder.lexically_normal();
    if (is_in_the_submission(plain)) rules.folders.push_back({plain, plain});
  }
  return rules;
}

submission::Snapshot snapshot_for(const Assignment& assignment, const submission::Source& source) {
  return submission::take_snapshot(source, assignment.files,
                                   answer_files(assignment, assignment.starter_folder),
                                   include_rules_of(assignment));
}

FileSet answer_files(const Assignment& assignment, const Path& folder) {
  for (const std::string& name : assignment.files) {
    if (!is_regular_file(folder / name)) throw InputError(fmt::format("{} has no {}", folder.string(), name));
  }
  FileSet files = read_named_files(folder, assignment.files);
  std::map<std::string, std::string> paths;
  for (const std::string& name : assignment.files) paths[name] = name;
  submission::Contents contents(submission::folder_tree(folder));
  try {
    add_included_files(contents, include_rules_of(assignment), files, paths);
  } catch (const submission::RejectSubmission& rejection) {
    throw InputError(fmt::format("{}: {}", folder.string(), rejection.reason.message));
  }
  for (const std::string& name : assignment.supplied) files.erase(name);
  return files;
}

toolchain::Build build_answer(const Assignment& assignment, const FileSet& answer,
                              const checks::Settings& settings) {
  toolchain::CompileRequest request{
      .files = with_supplied_files(answer, assignment),
      .flags = flags_of(assignment),
      .libraries = assignment.build.libraries,
      .card = settings.card,
      .limits = assignment.build.limits,
      .author = settings.author,
      .never_left_out = sources_that_stay(assignment),
  };
  for (const auto* names : {&assignment.files, &assignment.supplied}) {
    for (const std::string& name : *names) {
      if (is_compiled(name)) request.sources.push_back(name);
    }
  }
  toolchain::Build build = toolchain::compile(request, settings.cache);
  enforce_forbidden_libraries(assignment, build);
  keep_tested_functions(assignment, answer, request, settings.cache, build);
  return build;
}

Finding too_new_for(const toolchain::Card& card, const toolchain::Build& build) {
  return feedback::card_too_old(card.name, card.compute_capability,
                                toolchain::facts_about(build.library).architecture);
}

std::optional<Path> build_reference(const Assignment& assignment, const checks::Settings& settings) {
  if (!is_directory(assignment.reference_folder)) return std::nullopt;
  checks::Settings trusted = settings;
  trusted.author = sandbox::Author::user;
  const toolchain::Build build =
      build_answer(assignment, answer_files(assignment, assignment.reference_folder), trusted);
  if (build.succeeded()) return build.library;
  const Finding& first = build.findings.at(0);
  throw InputError(fmt::format("the reference does not build: {}:{}: {}",
                               (assignment.reference_folder / first.where.file).string(), first.where.line,
                               first.message));
}

}  // namespace cugrade::grading
