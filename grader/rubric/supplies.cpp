#include "rubric/supplies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rubric/patterns.hpp"
#include "support/source_names.hpp"

namespace cugrade {
namespace {

// A file of any name may be included, but a large one would be copied for every build.
constexpr std::uintmax_t largest_included_data = 4 << 20;

void add_named_file(const std::string& name, Assignment& assignment) {
  const bool is_code = is_source(name) || ends_in(name, {".a", ".o", ".so"});
  if (is_code || assignment.starter_folder.empty() ||
      file_size(assignment.starter_folder / name) <= largest_included_data)
    add_missing(assignment.supplied, {name});
  std::erase(assignment.library, name);
  if (!is_code) add_missing(assignment.data, {name});
}

void add_found_files(const std::vector<std::string>& names, bool are_of_a_folder, Assignment& assignment) {
  std::vector<std::string> data;
  for (const std::string& name : names) {
    if (!is_source(name)) {
      data.push_back(name);
    } else if (!are_of_a_folder) {
      add_named_file(name, assignment);
    } else if (std::ranges::count(assignment.supplied, name) == 0) {
      assignment.supplied.push_back(name);
      assignment.library.push_back(name);
    }
  }
  add_missing(assignment.data, data);
}

void add_entry(const Field& entry, const std::vector<std::string>& students_files, Assignment& assignment) {
  const Path& starter = assignment.starter_folder;
  const std::string pattern = read_pattern(entry);
  if (std::ranges::count(students_files, pattern) > 0)
    entry.reject(fmt::format("'{}' is in both 'files' and 'supplied'", entry.text()));
  if (starter.empty() || is_regular_file(starter / pattern)) return add_named_file(pattern, assignment);
  const std::vector<std::string> paths = paths_matching(starter, pattern);
  // A handout has no reference, and lacks hidden data on purpose.
  if (paths.empty() && (is_directory(assignment.reference_folder) || is_source(pattern)))
    entry.reject(fmt::format("'supplied' names {}, which {} does not have", entry.text(), starter.string()));
  std::vector<std::string> matched, below;
  for (const std::string& path : paths) {
    for (std::string& name : files_at(starter, path)) {
      if (std::ranges::count(students_files, name) == 0)
        (name == path ? matched : below).push_back(std::move(name));
    }
  }
  add_found_files(matched, false, assignment);
  add_found_files(below, true, assignment);
}

}  // namespace

void add_supplies(const std::vector<Field>& entries, const std::vector<std::string>& students_files,
                  Assignment& assignment) {
  for (const Field& entry : entries) add_entry(entry, students_files, assignment);
}

void add_missing(std::vector<std::string>& names, const std::vector<std::string>& more) {
  std::set<std::string> known(names.begin(), names.end());
  for (const std::string& name : more) {
    if (known.insert(name).second) names.push_back(name);
  }
}

}  // namespace cugrade
