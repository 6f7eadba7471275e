#include "rubric/course.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade {
namespace {

bool is_course(const Path& folder) {
  std::error_code unreadable;
  return is_directory(folder / "assignments", unreadable) && is_directory(folder / "starter", unreadable);
}

std::string find_assignment(const Course& course, std::string_view wanted) {
  const std::vector<std::string> names = course.assignment_names();
  if (std::find(names.begin(), names.end(), wanted) != names.end()) return std::string(wanted);
  for (const std::string& name : names) {
    if (lowercase(name) == lowercase(wanted)) return name;
  }
  const std::vector<std::string_view> choices(names.begin(), names.end());
  throw InputError(
      fmt::format("{} has no assignment '{}'{}", course.root().string(), wanted,
                  names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(wanted, choices))));
}

}  // namespace

Course::Course(const Path& root) : root_(std::filesystem::weakly_canonical(std::filesystem::absolute(root))) {
  if (!is_course(root_)) {
    throw InputError(
        fmt::format("{} is not a course: it needs the folders assignments/ and starter/", root.string()));
  }
}

std::optional<Course> Course::nearest_to(const Path& folder) {
  for (Path candidate = std::filesystem::absolute(folder);; candidate = candidate.parent_path()) {
    if (is_course(candidate)) return Course(candidate);
    if (candidate == candidate.parent_path()) return std::nullopt;
  }
}

std::vector<std::string> Course::assignment_names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(root_ / "assignments")) {
    if (exists(entry.path() / "assignment.yaml")) names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Assignment Course::load(std::string_view name) const {
  const std::string found = find_assignment(*this, name);
  const Path folder = root_ / "assignments" / found;
  return read_rubric(Field::load(folder / "assignment.yaml"),
                     {.name = found,
                      .folder = folder,
                      .starter_folder = root_ / "starter" / found,
                      .reference_folder = root_ / "reference" / found});
}

}  // namespace cugrade
