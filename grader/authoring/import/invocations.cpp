#include "authoring/import/invocations.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

constexpr std::size_t most_drafted_cases = 3;
constexpr std::size_t longest_argument = 1000;

/// What follows `./program`, after any launcher such as srun.
std::optional<std::vector<std::string>> arguments_to(const std::string& program,
                                                     const ShellCommand& command) {
  const std::vector<std::string>& words = command.words;
  const bool is_of_another_tool =
      std::ranges::count(std::array{"cd", "rm", "cp", "mv", "chmod", "cuobjdump"}, words.front()) > 0;
  const auto is_too_long = [](const std::string& word) { return word.size() > longest_argument; };
  for (auto word = words.begin(); word != words.end() && *word != "-o"; ++word) {
    const Path path = *word;
    if (path.filename() == program && path.has_parent_path() && !is_of_another_tool &&
        std::ranges::none_of(words, is_too_long))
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

/// A case runs at the top of the homework, wherever its command did.
std::string from_the_top(const std::string& word, const ShellCommand& command, const FileSet& starter) {
  const std::string path = (command.folder / word).lexically_normal();
  return path != Path(word).lexically_normal() && starter.contains(path) ? path : word;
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

/// Sizes differ from each other, and are no multiple of a block.
std::string small_value_for(std::string_view name, std::size_t earlier_guesses) {
  constexpr const char* sizes[] = {"100", "7", "37", "5"};
  const std::string lowered = lowercase(name);
  const auto is_about = [&](const char* word) { return lowered.find(word) != std::string::npos; };
  if (is_about("thread")) return "64";
  if (is_about("block") || is_about("tile")) return "16";
  return sizes[earlier_guesses % std::size(sizes)];
}

/// Gives a README's `./task n threads`, and a script's `$n`, their values. False if one stands for a file.
bool fill_placeholders(CaseDraft& draft, const std::string& code) {
  static const std::regex of_a_file(R"(file|path|dir|input|output|image|/|\.[a-z])", std::regex::icase);
  std::erase_if(draft.arguments, [](const std::string& argument) {
    return argument.starts_with('[') || argument == "$@" || argument == "$*";
  });
  bool follows_an_option = false;
  std::size_t guesses = 0;
  for (std::string& argument : draft.arguments) {
    const bool is_a_name = !std::exchange(follows_an_option, argument.starts_with('-')) &&
                           std::ranges::all_of(argument, [](unsigned char letter) {
                             return std::isalpha(letter) != 0 || letter == '_';
                           });
    const bool is_a_variable = replaced(argument, "$each", "").find('$') != std::string::npos;
    if (!is_a_variable && (!is_a_name || code.find('"' + argument + '"') != std::string::npos)) continue;
    if (std::regex_search(argument, of_a_file)) return false;
    const std::string option = argument.starts_with('-') ? argument.substr(0, argument.find('$')) : "";
    argument = small_value_for(argument, guesses++).insert(0, option);
    draft.is_guessed = true;
  }
  return true;
}

}  // namespace

std::optional<CaseDraft> case_by_the_code(const std::string& code) {
  static const std::regex parsed(R"((\w{1,60}) *=[^=;,]{0,60}(?:ato|sto|strto)\w+ *\( *argv\[(\d)\])");
  std::map<int, std::string> names;
  for (std::sregex_iterator match(code.begin(), code.end(), parsed), end; match != end; ++match)
    names.emplace(std::stoi(match->str(2)), match->str(1));
  if (names.empty() || names.rbegin()->first != std::ssize(names)) return std::nullopt;
  CaseDraft draft{.is_guessed = true};
  for (const auto& [place, name] : names) draft.arguments.push_back(small_value_for(name, place - 1));
  return draft;
}

std::optional<CaseDraft> with_a_smaller_size(CaseDraft draft) {
  static const std::regex large(R"([5-9]\d\d|\d{4,20})");
  const auto size = std::ranges::find_if(
      draft.arguments, [](const std::string& argument) { return std::regex_match(argument, large); });
  if (size == draft.arguments.end()) return std::nullopt;
  *size = small_value_for("", 0);
  draft.is_guessed = true;
  return draft;
}

std::vector<CaseDraft> cases_for(const std::string& program, const std::vector<ShellCommand>& commands,
                                 const FileSet& starter, const std::string& code) {
  std::vector<CaseDraft> cases;
  for (const ShellCommand& command : commands) {
    const auto arguments = arguments_to(program, command);
    if (!arguments) continue;
    CaseDraft draft{.arguments = *arguments,
                    .input = Path(from_the_top(command.input, command, starter)).lexically_normal()};
    const bool has_its_input = draft.input.empty() || starter.contains(draft.input);
    generalise(draft.input, draft, starter);
    if (!has_its_input && !starter.contains(replaced(draft.input, "$each", draft.first))) continue;
    for (std::string& argument : draft.arguments) {
      argument = from_the_top(argument, command, starter);
      // A run can write only in its own folder.
      if (argument.starts_with("/tmp/")) argument = Path(argument).filename();
      generalise(argument, draft, starter);
    }
    if (fill_placeholders(draft, code) && std::ranges::count(cases, draft) == 0 &&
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
