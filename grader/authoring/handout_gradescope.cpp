#include "authoring/handout_gradescope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grading/build.hpp"
#include "grading/grade.hpp"
#include "make-archive.hpp"
#include "rubric/case_files.hpp"
#include "rubric/test_sources.hpp"
#include "run_autograder.hpp"
#include "sandbox/locations.hpp"
#include "score/points.hpp"
#include "setup.sh.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

/// Its three folders, and what its tests and cases name elsewhere in the course.
std::vector<Path> files_of_the_assignment(const Assignment& assignment) {
  std::vector<Path> paths;
  for (const Path& folder : {assignment.folder, assignment.starter_folder, assignment.reference_folder}) {
    for (const std::string& name : files_worth_copying(folder)) paths.push_back(folder / name);
  }
  for (const auto* names : {&assignment.supplied, &assignment.data, &assignment.hidden_data}) {
    for (const std::string& name : *names) paths.push_back(assignment.starter_folder / name);
  }
  for (const bool hidden : {false, true}) {
    for (const auto& [path, content] : test_sources_of(assignment, hidden)) paths.emplace_back(path);
  }
  for (const Check& check : assignment.checks) {
    if (const SmallRun* run = small_run_of(check)) {
      for (const auto& [name, path] : run->sources) paths.emplace_back(path);
    }
    const TestSelection* selection = selection_of(check);
    if (selection == nullptr) continue;
    for (const ProgramCase& program_case : selection->cases) {
      for (const auto& [name, path] : program_case.data) paths.emplace_back(path);
      for (const Content& content : contents_of(program_case)) {
        if (!content.file.empty()) paths.push_back(assignment.folder / content.file);
      }
    }
  }
  return paths;
}

}  // namespace

FileSet gradescope_files(const Assignment& assignment, const GradescopeTerms& terms) {
  const std::map<std::string, std::string> words = {{"NAME", shell_quoted(assignment.name)},
                                                    {"MINUTES", std::to_string(terms.minutes)},
                                                    {"POINTS", fmt::format("{:g}", terms.points)},
                                                    {"VISIBILITY", shell_quoted(terms.visibility)}};
  FileSet files = {{"setup.sh", filled_in(embedded::setup_sh, words)},
                   {"run_autograder", filled_in(embedded::run_autograder, words)}};
  const Path root = assignment.folder.parent_path().parent_path();
  for (const Path& path : files_of_the_assignment(assignment)) {
    const Path name = path.lexically_normal().lexically_relative(root);
    if (name.empty() || *name.begin() == "..")
      throw InputError(
          fmt::format("{} lies outside the course, so the bundle cannot hold it", path.string()));
    files["course" / name] = read_file(path);
  }
  return files;
}

double points_without_a_card(const Assignment& assignment, const checks::Settings& settings) {
  if (!is_directory(assignment.reference_folder))
    throw InputError(
        fmt::format("the bundle needs the reference, in {}", assignment.reference_folder.string()));
  const Score score = grading::grade(
      assignment, grading::snapshot_for(assignment, {.location = assignment.reference_folder}), settings);
  if (score.status == ScoreStatus::error) throw GraderError(score.error);
  if (score.score == 0 || std::ranges::any_of(score.checks, has_lost_points)) {
    throw InputError(
        fmt::format("with no GPU the reference earns {:g} of {:g} points; `cugrade validate {} "
                    "--backend cpu` says why",
                    score.score, score.max_score, assignment.name));
  }
  return score.score;
}

FileSet own_archive() {
  const TemporaryFolder output;
  const Path tool =
      sandbox::install_prefix().value_or(std::filesystem::canonical("/proc/self/exe").parent_path());
  const sandbox::Outcome packed =
      sandbox::run_trusted({.arguments = {"bash", "-c", std::string(embedded::make_archive), "make-archive",
                                          tool, output.path()}});
  if (!packed.succeeded()) {
    throw GraderError(
        fmt::format("cannot pack cugrade for the bundle ({}). Mend that, or name a published "
                    "archive with --archives",
                    shortened(trimmed(packed.errors), 500)));
  }
  const Path archive = *std::filesystem::directory_iterator(output.path());
  return {{"archives" / archive.filename(), read_file(archive)}};
}

}  // namespace cugrade::authoring
