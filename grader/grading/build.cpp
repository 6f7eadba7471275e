#include "grading/build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feedback/builds.hpp"
#include "grading/tested_functions.hpp"
#include "rubric/programs.hpp"
#include "rubric/supplies.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/include_graph.hpp"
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
FileSet with_supplied_files(FileSet files, const FileSet& supplied, const Assignment& assignment) {
  const submission::IncludeRules rules = include_rules_of(assignment);
  for (const auto& [name, text] : supplied) {
    for (const submission::IncludeFolder& folder : rules.folders) {
      const std::string bare = Path(name).lexically_relative(folder.place);
      if (std::ranges::count(assignment.files, bare) + std::ranges::count(assignment.supplied, bare) == 0)
        files.erase(bare);
    }
    files[name] = text;
  }
  return files;
}

/// A student cannot be rid of a supplied source by including it, unless the course includes it too.
std::vector<std::string> sources_that_stay(const Assignment& assignment, const FileSet& supplied) {
  std::vector<std::string> names = assignment.supplied;
  std::erase_if(names, [](const std::string& name) { return !is_compiled(name); });
  if (names.empty()) return names;
  FileSet course = supplied;
  for (const Path& folder : {assignment.starter_folder, assignment.reference_folder}) {
    for (const std::string& name : assignment.files) {
      if (is_regular_file(folder / name)) course[folder / name] = read_file(folder / name);
    }
  }
  const toolchain::IncludeGraph graph(course);
  std::erase_if(names, [&](const std::string& name) { return graph.is_included(name); });
  return names;
}

/// So that a change to another program's files neither breaks this one nor builds it again.
FileSet files_reached(const Assignment& program, const FileSet& answer, const FileSet& supplied) {
  FileSet files = with_supplied_files(answer, supplied, program);
  if (program.program.empty()) return files;
  std::vector<std::string> roots = include_rules_of(program).forced;
  for (const auto* names : {&program.files, &program.supplied})
    roots.insert(roots.end(), names->begin(), names->end());
  const std::set<std::string> reached = toolchain::IncludeGraph(files).reached_from(roots);
  std::erase_if(files, [&](const auto& file) { return !reached.contains(file.first); });
  return files;
}

/// Moves the sources of supplied folders into the request's library.
void set_the_library_apart(const Assignment& assignment, FileSet supplied,
                           toolchain::CompileRequest& request) {
  if (assignment.library.empty()) return;
  FileSet course = supplied;
  for (const std::string& name : assignment.files) course[name];
  const toolchain::IncludeGraph graph(course);
  std::vector<std::string> roots = include_rules_of(assignment).forced;
  roots.emplace_back();
  for (const std::string& name : assignment.library) {
    std::erase(request.sources, name);
    if (std::erase(request.never_left_out, name) == 0) continue;
    roots.back() = name;
    const std::set<std::string> reached = graph.reached_from(roots);
    const auto is_reached = [&](const std::string& file) { return reached.contains(file); };
    request.library.push_back({name, std::ranges::any_of(assignment.files, is_reached)});
  }
  request.supplied = std::move(supplied);
  // The answer may be all headers, for a supplied source to include.
  if (request.sources.empty()) {
    request.sources = {"cugrade-empty.cu"};
    request.files[request.sources.front()];
  }
}

}  // namespace

FileSet supplied_files(const Assignment& assignment) {
  return read_named_files(assignment.starter_folder, assignment.supplied);
}

submission::IncludeRules include_rules_of(const Assignment& assignment) {
  submission::IncludeRules rules{.left_out = {assignment.library.begin(), assignment.library.end()}};
  for (const Assignment& program : programs_of(assignment)) {
    const toolchain::Flags flags = toolchain::read_flags(program.build.flags);
    add_missing(rules.forced, flags.forced_includes);
    for (const Path& folder : flags.include_folders) {
      const Path plain = folder.lexically_normal();
      if (is_in_the_submission(plain) &&
          std::ranges::count(rules.folders, plain, &submission::IncludeFolder::place) == 0)
        rules.folders.push_back({plain, plain});
    }
  }
  return rules;
}

submission::Snapshot snapshot_for(const Assignment& assignment, submission::Source source) {
  source.may_lack_files = !assignment.programs.empty();
  source.documents = {assignment.documents, assignment.starter_folder};
  submission::Snapshot snapshot =
      submission::take_snapshot(source, assignment.files, answer_files(assignment, assignment.starter_folder),
                                include_rules_of(assignment));
  for (const std::string& name : assignment.documents) {
    if (auto advice = submission::advice_on_document(name, snapshot.documents[name]))
      snapshot.findings.push_back(*std::move(advice));
  }
  return snapshot;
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
  FileSet supplied = supplied_files(assignment);
  toolchain::CompileRequest request{
      .files = files_reached(assignment, answer, supplied),
      .flags = flags_of(assignment),
      .libraries = assignment.build.libraries,
      .card = settings.card,
      .limits = assignment.build.limits,
      .author = settings.author,
      .never_left_out = sources_that_stay(assignment, supplied),
  };
  for (const auto* names : {&assignment.files, &assignment.supplied}) {
    for (const std::string& name : *names) {
      if (is_compiled(name)) request.sources.push_back(name);
    }
  }
  set_the_library_apart(assignment, std::move(supplied), request);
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
