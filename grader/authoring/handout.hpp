#pragma once

// A handout is a template repository. The student's files and the README are at its top. `.cugrade/` holds a
// course of one assignment with only its public parts, the script that fetches the tool, and the GitHub
// Action.

#include <optional>
#include <string>
#include <vector>

#include "checks/check.hpp"
#include "rubric/course.hpp"

namespace cugrade::authoring {

enum class Audience {
  students,
  /// The launcher and the public tests, as Classroom 50's grading bundle.
  classroom50,
  /// The workflow that grades a class, for the private course repository.
  staff,
  /// An autograder, with the hidden tests and the reference.
  gradescope,
};

inline Names names_of(Audience /*tag*/) {
  static constexpr std::string_view names[] = {"students", "classroom50", "staff", "gradescope"};
  return names;
}

inline bool is_public(Audience audience) {
  return audience == Audience::students || audience == Audience::classroom50;
}

struct GradescopeTerms {
  /// The autograder's time limit there.
  int minutes = 10;
  /// When students see the hidden tests' results, in Gradescope's words.
  std::string visibility = "visible";
  /// What the reference must earn for the image to build.
  double points = 0;
};

struct HandoutOptions {
  Audience audience = Audience::students;
  /// The address below which the prebuilt archives are published.
  std::string archives;
  GradescopeTerms gradescope;
};

/// The names of the files below `folder`, without what it gathers while one works in it.
std::vector<std::string> files_worth_copying(const Path& folder);

/// Compiles the tests to count the hidden ones, and runs the reference for public cases that expect its
/// output.
FileSet handout(const Assignment& assignment, const HandoutOptions& options,
                const checks::Settings& settings);

/// Refuses to replace a file that differs, unless `overwrite` is set; then it also removes the tests of an
/// earlier handout, which may have become hidden since.
void write_handout(const FileSet& files, const Path& folder, bool overwrite);

/// Whether this is the public part of a course, as a handout carries it.
bool is_from_a_handout(const Course& course);

/// The course in the handout at or above `folder`, if any. Its tests run with the user's rights, so one that
/// belongs to another user, root aside, is an InputError.
std::optional<Course> handout_course_nearest_to(const Path& folder);

}  // namespace cugrade::authoring
