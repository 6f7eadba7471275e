#include "authoring/new_assignment.hpp"

#include <fmt/core.h>

#include "assignment.schema.json.hpp"
#include "expect.hpp.hpp"
#include "handout.md.hpp"
#include "hidden_test.cpp.hpp"
#include "public_test.cpp.hpp"
#include "reference.cu.hpp"
#include "rubric.yaml.hpp"
#include "rubric/course.hpp"
#include "starter.cu.hpp"
#include "support/errors.hpp"
#include "support/source_names.hpp"
#include "support/text.hpp"
#include "variants.yaml.hpp"

namespace cugrade::authoring {
namespace {

constexpr std::string_view letters_of_names = "abcdefghijklmnopqrstuvwxyz0123456789-_";

Parts small_exercise() {
  const auto file = [](const char* name, std::string_view content) {
    return FileSet::value_type(name, content);
  };
  return {
      {"assignments",
       {file("assignment.yaml", embedded::rubric_yaml), file("README.md", embedded::handout_md),
        file("expect.hpp", embedded::expect_hpp), file("public_test.cpp", embedded::public_test_cpp),
        file("hidden_test.cpp", embedded::hidden_test_cpp)}},
      {"starter", {file("answer.cu", embedded::starter_cu)}},
      {"reference",
       {file("answer.cu", embedded::reference_cu), file("variants.yaml", embedded::variants_yaml)}},
  };
}

FileSet files_below(const Path& folder) {
  FileSet files;
  if (!is_directory(folder)) throw InputError(fmt::format("the example has no folder {}", folder.string()));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return files;
}

Parts copy_of(const Assignment& example, const std::string& name) {
  Parts parts = {{"assignments", files_below(example.folder)},
                 {"starter", files_below(example.starter_folder)},
                 {"reference", files_below(example.reference_folder)}};
  // Handouts and comments give commands and paths with the assignment's name in them.
  for (auto& [part, files] : parts) {
    for (auto& [file, content] : files) {
      if (!is_source(file) && !ends_in(file, {".md", ".yaml"})) continue;
      for (const std::string_view before : {"cugrade grade ", "starter/"}) {
        content =
            replaced(content, fmt::format("{}{}", before, example.name), fmt::format("{}{}", before, name));
      }
    }
  }
  return parts;
}

}  // namespace

Path root_for_a_new_assignment(const Path& chosen) {
  if (!chosen.empty()) return chosen;
  const auto nearest = Course::nearest_to(present_folder());
  return nearest ? nearest->root() : present_folder();
}

std::string name_after(const Path& folder) {
  std::string name = canonical(folder).filename();
  for (char& letter : name) {
    if (letters_of_names.find(lowercase({&letter, 1})) == std::string_view::npos) letter = '-';
  }
  return name;
}

void require_a_free_name(const Path& root, const std::string& name) {
  if (name.empty() || name.front() == '-' ||
      lowercase(name).find_first_not_of(letters_of_names) != std::string::npos)
    throw InputError(fmt::format("'{}' cannot name an assignment: use letters, digits, '-' and '_'", name));
  for (const char* part : {"assignments", "reference", "starter"}) {
    if (exists(root / part / name))
      throw InputError(fmt::format("{} exists already", (root / part / name).string()));
  }
}

std::vector<std::string> add_assignment(const Path& root, const std::string& name,
                                        const std::optional<Assignment>& example) {
  return add_parts(root, name, example ? copy_of(*example, name) : small_exercise());
}

std::vector<std::string> add_parts(const Path& root, const std::string& name, const Parts& parts) {
  require_a_free_name(root, name);
  FileSet files;
  for (const auto& [part, contents] : parts) {
    for (const auto& [file, content] : contents) files[Path(part) / name / file] = content;
  }
  constexpr const char* schema = "assignments/assignment.schema.json";
  if (!exists(root / schema)) files[schema] = embedded::assignment_schema_json;
  write_files(root, files);

  std::vector<std::string> names;
  names.reserve(files.size());
  for (const auto& [file, content] : files) names.push_back(file);
  return names;
}

}  // namespace cugrade::authoring
