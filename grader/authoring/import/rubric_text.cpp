#include "authoring/import/rubric_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

using Texts = std::vector<std::string>;

Texts common_supplies(const Draft& draft) {
  Texts common = draft.programs.front().supplied;
  for (const ProgramDraft& program : draft.programs)
    std::erase_if(common,
                  [&](const std::string& name) { return std::ranges::count(program.supplied, name) == 0; });
  return common;
}

std::string programs_text(const Draft& draft) {
  const ProgramDraft& first = draft.programs.front();
  const Texts common = common_supplies(draft);
  const bool share_flags =
      std::ranges::count(draft.programs, first.flags, &ProgramDraft::flags) == std::ssize(draft.programs);
  std::string text =
      draft.programs.size() == 1 ? fmt::format("files: {}\n", yaml_list(first.files)) : "programs:\n";
  for (const ProgramDraft& program : draft.programs) {
    if (draft.programs.size() == 1) break;
    Texts own = program.supplied;
    std::erase_if(own, [&](const std::string& name) { return std::ranges::count(common, name) > 0; });
    text += fmt::format("  {}: {{files: {}", yaml_word(program.name), yaml_list(program.files));
    if (!own.empty()) text += ", supplied: " + yaml_list(own);
    if (!share_flags && !program.flags.empty())
      text += fmt::format(", build: {{flags: {}}}", yaml_list(program.flags));
    text += "}\n";
  }
  if (!common.empty()) text += fmt::format("supplied: {}\n", yaml_list(common));
  if (share_flags && !first.flags.empty())
    text += fmt::format("build: {{flags: {}}}\n", yaml_list(first.flags));
  return text;
}

/// The keys that say how a case starts the program. `each` stands for $each.
Texts keys_to_start(const CaseDraft& draft, const std::string& each) {
  Texts arguments = draft.arguments;
  for (std::string& argument : arguments) argument = replaced(argument, "$each", each);
  Texts keys = {"arguments: " + yaml_list(arguments)};
  if (!draft.input.empty())
    keys.push_back(fmt::format("input: {{file: {}}}", yaml_word(replaced(draft.input, "$each", each))));
  return keys;
}

std::string arrays_text(const std::vector<ArrayDraft>& arrays, bool are_uploads) {
  Texts items;
  for (const ArrayDraft& array : arrays) {
    Texts keys = {fmt::format("count: {}", array.count)};
    const bool is_real = array.type == NumberType::float_or_double;
    if (!is_real) keys.push_back(fmt::format("type: {}", name_of(array.type)));
    const bool has_the_usual_range = is_real && array.low == -1 && array.high == 1;
    if (are_uploads && !has_the_usual_range)
      keys.push_back(fmt::format("low: {:.0f}, high: {:.0f}", array.low, array.high));
    items.push_back(keys.size() == 1 ? std::to_string(array.count)
                                     : fmt::format("{{{}}}", fmt::join(keys, ", ")));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

Texts keys_of_case(const ProgramDraft& program, std::size_t index) {
  const CaseDraft& draft = program.cases[index];
  Texts keys = keys_to_start(draft, "$each");
  if (draft.arguments.empty()) keys.erase(keys.begin());
  const std::string name =
      program.cases.size() == 1 ? program.name : fmt::format("{}-{}", program.name, index + 1);
  keys.insert(keys.begin(),
              draft.for_each.empty() ? "name: " + yaml_word(name) : "for_each: " + yaml_word(draft.for_each));
  if (draft.is_large) keys.emplace_back("large: true");
  if (draft.arrays.uploads.empty()) return keys;
  keys.push_back("uploads: " + arrays_text(draft.arrays.uploads, true));
  const auto& [uploads, downloads] = draft.arrays;
  if (!downloads.empty()) keys.push_back("downloads: " + arrays_text(downloads, false));
  // Another order of a long sum is right too.
  if (std::ranges::count(downloads.empty() ? uploads : downloads, NumberType::float_or_double,
                         &ArrayDraft::type) > 0)
    keys.emplace_back("tolerance: 1e-4");
  return keys;
}

/// A mapping that starts in this column, with a new line wherever one would grow too long.
std::string flow_mapping(const Texts& keys, std::size_t column) {
  constexpr std::size_t width = 120;
  std::string text = '{' + keys.front();
  std::size_t end = column + text.size();
  for (const std::string& key : std::span(keys).subspan(1)) {
    const bool fits = end + key.size() + 3 <= width;
    text += fits ? ", " + key : ",\n" + std::string(column + 1, ' ') + key;
    end = (fits ? end + 2 : column + 1) + key.size();
  }
  return text + '}';
}

std::string results_text(Texts keys, const ProgramDraft& program) {
  if (!program.only_line.empty()) keys.push_back("only_lines: " + yaml_word(program.only_line));
  std::string text = fmt::format("  - {{{}, cases: [", fmt::join(keys, ", "));
  for (std::size_t i = 0; i < program.cases.size(); ++i) {
    constexpr std::size_t column = 6;
    text += fmt::format("{}\n{:{}}{}", i == 0 ? "" : ",", "", column,
                        flow_mapping(keys_of_case(program, i), column));
  }
  return text + "]}\n";
}

std::string check_text(const CheckDraft& check, const Draft& draft) {
  constexpr const char* kinds[] = {"tests", "safety", "error-handling", "efficiency", "manual"};
  const ProgramDraft& program = draft.programs[check.program];
  Texts keys = {"id: " + yaml_word(id_of(check, draft)),
                fmt::format("kind: {}", kinds[static_cast<int>(check.proposal)])};
  if (draft.programs.size() > 1) keys.push_back("program: " + yaml_word(program.name));
  keys.push_back(fmt::format("points: {}", check.points));
  if (check.needs_results) keys.push_back("needs: " + yaml_word(id_of({check.program}, draft)));
  if (check.proposal == Proposal::results) return results_text(keys, program);
  const CaseDraft& first = program.cases.front();
  if (check.proposal == Proposal::errors && (!first.arguments.empty() || !first.input.empty())) {
    for (std::string& key : keys_to_start(first, first.first)) keys.push_back(std::move(key));
  }
  if (check.proposal == Proposal::efficiency)
    keys.emplace_back("bounds: {global_bytes: {times_reference: 1.5}, global_atomics: {times_reference: 2}}");
  return fmt::format("  - {{{}}}\n", fmt::join(keys, ", "));
}

}  // namespace

std::string yaml_list(const std::vector<std::string>& texts) {
  YAML::Emitter list;
  list << YAML::Flow << texts;
  return list.c_str();
}

std::string yaml_word(const std::string& text) {
  const std::string list = yaml_list({text});
  return list.substr(1, list.size() - 2);
}

std::string id_of(const CheckDraft& check, const Draft& draft) {
  constexpr const char* names[] = {"results", "safety", "errors", "efficiency", "review"};
  std::string name = names[static_cast<int>(check.proposal)];
  if (draft.programs.size() == 1) return name;
  return draft.programs[check.program].name + '-' + name;
}

std::string rubric_text(const Draft& draft, const std::vector<CheckDraft>& checks, int points_for_documents) {
  std::string text = "# yaml-language-server: $schema=../assignment.schema.json\n" + programs_text(draft);
  if (!draft.documents.empty()) text += fmt::format("documents: {}\n", yaml_list(draft.documents));
  if (draft.forgives_leaks) text += "advisory: [leak]\n";
  text += "checks:\n";
  for (const CheckDraft& check : checks) text += check_text(check, draft);
  if (points_for_documents > 0)
    text += fmt::format("  - {{id: write-up, kind: manual, points: {}}}\n", points_for_documents);
  return text;
}

}  // namespace cugrade::authoring
