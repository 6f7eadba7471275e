#include "authoring/handout_leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "authoring/handout_course.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

// Anything shorter, such as `}` or `42`, turns up by chance.
constexpr std::size_t telling_length = 12;
// A handout may teach with some of the lines that the student must write, but not with nearly all.
constexpr double giveaway_share = 0.8;
constexpr std::size_t fewest_telling_lines = 3;

/// It has leaked into a file that holds nearly all of its pieces.
struct Secret {
  std::string description;
  std::set<std::string> pieces;
};

std::string text_if_any(const Path& file) { return is_regular_file(file) ? read_file(file) : ""; }

void add_hidden_tests(const Assignment& assignment, std::vector<Secret>& secrets) {
  const std::string source = text_if_any(assignment.folder / "hidden_test.cpp");
  for (const std::string_view line : lines_of(source)) {
    const std::string_view heading = trimmed(line.substr(0, line.find(')') + 1));
    if (heading.starts_with("TEST"))
      secrets.push_back({fmt::format("the hidden {}", heading), {without_spaces(heading)}});
  }
}

std::set<std::string> data_of(const ProgramCase& program_case, const Assignment& assignment) {
  std::set<std::string> data;
  for (const Content& content : contents_of(program_case)) {
    data.insert(
        {without_spaces(content.text), without_spaces(text_if_any(assignment.folder / content.file))});
  }
  for (const auto& [name, path] : program_case.data) data.insert(without_spaces(read_file(path)));
  return data;
}

std::vector<ProgramCase> cases_of(const Assignment& assignment) {
  std::vector<ProgramCase> cases;
  for (const Check& check : assignment.checks) {
    const TestSelection* selection = selection_of(check);
    if (selection != nullptr) cases.insert(cases.end(), selection->cases.begin(), selection->cases.end());
  }
  return cases;
}

void add_hidden_cases(const Assignment& assignment, std::vector<Secret>& secrets) {
  const std::vector<ProgramCase> cases = cases_of(assignment);
  std::string public_data;
  for (const ProgramCase& program_case : cases) {
    if (program_case.hidden) continue;
    for (const std::string& data : data_of(program_case, assignment)) public_data += data + ' ';
  }
  for (const ProgramCase& program_case : cases) {
    if (!program_case.hidden) continue;
    for (const std::string& data : data_of(program_case, assignment)) {
      if (data.size() < telling_length || public_data.find(data) != std::string::npos) continue;
      secrets.push_back({fmt::format("data of the hidden case '{}'", program_case.name), {data}});
    }
  }
}

void add_reference(const Assignment& assignment, std::vector<Secret>& secrets) {
  const auto is_changed = [&](const std::string& name) {
    return without_spaces(text_if_any(assignment.reference_folder / name)) !=
           without_spaces(read_file(assignment.starter_folder / name));
  };
  const bool starter_is_the_answer = std::ranges::none_of(assignment.files, is_changed);
  for (const std::string& name : assignment.files) {
    const std::string answer = text_if_any(assignment.reference_folder / name);
    if (answer.empty() || (!is_changed(name) && !starter_is_the_answer)) continue;
    const std::string starter = without_spaces(read_file(assignment.starter_folder / name));
    Secret secret{"the reference's " + name};
    for (const std::string_view line : lines_of(answer)) {
      const std::string code = without_spaces(line.substr(0, line.find("//")));
      if (code.size() >= telling_length && starter.find(code) == std::string::npos)
        secret.pieces.insert(code);
    }
    if (secret.pieces.size() < fewest_telling_lines) secret.pieces = {without_spaces(answer)};
    secrets.push_back(secret);
  }
}

bool gives_away(const Secret& secret, const std::string& text) {
  const auto found = std::ranges::count_if(
      secret.pieces, [&](const std::string& piece) { return text.find(piece) != std::string::npos; });
  return found >= giveaway_share * secret.pieces.size();
}

}  // namespace

std::vector<std::string> leaks_in(const FileSet& handout, const Assignment& assignment) {
  std::vector<Secret> secrets;
  add_hidden_tests(assignment, secrets);
  add_hidden_cases(assignment, secrets);
  add_reference(assignment, secrets);
  std::set<std::string> leaks;
  for (const auto& [name, content] : handout) {
    const std::string text = without_spaces(content);
    for (const Secret& secret : secrets) {
      if (gives_away(secret, text)) leaks.insert(fmt::format("{} holds {}", name, secret.description));
    }
    if (Path(name).filename() != "assignment.yaml") continue;
    for (const ProgramCase& program_case : cases_of(read_rubric(Field::parse(content, name)))) {
      if (program_case.hidden)
        leaks.insert(fmt::format("{} holds the hidden case '{}'", name, program_case.name));
    }
  }
  return {leaks.begin(), leaks.end()};
}

}  // namespace cugrade::authoring
