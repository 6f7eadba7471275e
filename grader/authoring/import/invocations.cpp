#include "authoring/import/invocations.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <regex>
#include <set>

#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

constexpr std::size_t most_drafted_cases = 5;

/// What follows `./program`, after any launcher such as srun.
std::optional<std::vector<std::string>> arguments_to(const std::string& program,
                                                     const ShellCommand& command) {
  const std::vector<std::string>& words = command.words;
  for (auto word = words.begin(); word != words.end() && *word != "-o"; ++word) {
    const Path path = *word;
    if (path.filename() == program && path.has_parent_path() && words.front() != "cd" &&
        words.front() != "rm")
      return std::vector<std::string>(word + 1, words.end());
  }
  return std::nullopt;
}

std::set<std::string> sub_folders_of(const std::string& folder, const FileSet& files) {
  std::set<std::string> folders;
  for (const auto& [name, content] : files) {
    const std::size_t end = name.find('/', folder.size());
    if (name.starts_with(folder) && end != std::string::npos) folders.insert(name.substr(0, end));
  }
  return folders;
}

/// Turns data/3/ and data/$i/ into $each/.
void generalise(std::string& word, CaseDraft& draft, const FileSet& starter) {
  static const std::regex of_a_data_set(R"((?:\./)?([\w-]+/)([\w-]*(?:\d|\$\w+|\$\{\w+\}))/)");
  std::smatch parts;
  if (!std::regex_search(word, parts, of_a_data_set)) return;
  const std::set<std::string> folders = sub_folders_of(parts.str(1), starter);
  if (folders.size() < 2) return;
  draft.for_each = parts.str(1) + '*';
  draft.first = *folders.begin();
  word = replaced(word, parts.str(0), "$each/");
}

/// A README's `./task n threads`, and a script's `$n`, say nothing of the values.
bool has_placeholders(const CaseDraft& draft) {
  bool follows_an_option = false;
  for (const std::string& argument : draft.arguments) {
    const bool is_a_name = std::ranges::all_of(
        argument, [](unsigned char letter) { return std::isalpha(letter) != 0 || letter == '_'; });
    if ((is_a_name && !follows_an_option) ||
        replaced(argument, "$each", "").find_first_of("$[") != std::string::npos)
      return true;
    follows_an_option = argument.starts_with('-');
  }
  return false;
}

}  // namespace

std::vector<CaseDraft> cases_for(const std::string& program, const std::vector<ShellCommand>& commands,
                                 const FileSet& starter) {
  std::vector<CaseDraft> cases;
  for (const ShellCommand& command : commands) {
    const auto arguments = arguments_to(program, command);
    if (!arguments) continue;
    CaseDraft draft{.arguments = *arguments, .input = Path(command.input).lexically_normal()};
    const bool has_its_input = draft.input.empty() || starter.contains(draft.input);
    generalise(draft.input, draft, starter);
    if (!has_its_input && !starter.contains(replaced(draft.input, "$each", draft.first))) continue;
    for (std::string& argument : draft.arguments) {
      // A run can write only in its own folder.
      if (argument.starts_with("/tmp/")) argument = Path(argument).filename();
      generalise(argument, draft, starter);
    }
    if (!has_placeholders(draft) && std::ranges::count(cases, draft) == 0 &&
        cases.size() < most_drafted_cases)
      cases.push_back(std::move(draft));
  }
  // One pattern names each of its cases, so a second would take the same names.
  if (const auto general =
          std::ranges::find_if(cases, [](const CaseDraft& draft) { return !draft.for_each.empty(); });
      general != cases.end())
    return {*general};
  return cases.empty() ? std::vector<CaseDraft>(1) : cases;
}

}  // namespace cugrade::authoring
