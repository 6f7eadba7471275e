#include "grading/tested_functions.hpp"

#include <algorithm>
#include <sstream>

#include "rubric/test_sources.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::grading {
namespace {

/// The names in quotes in the tests that the answer uses as functions, and the build has no code for.
std::vector<std::string> vanished_functions(const Assignment& assignment, const FileSet& answer,
                                            const Path& library) {
  std::vector<std::string> vanished;
  std::optional<toolchain::LibraryFacts> facts;
  for (const bool hidden : {false, true}) {
    for (const auto& [path, text] : test_sources_of(assignment, hidden)) {
      std::istringstream parts(text);
      for (std::string part; std::getline(parts, part, '"');) {
        part.resize(std::min(part.size(), part.find('<')));
        const std::string name = part.substr(part.rfind(':') + 1);
        const auto uses_it = [&](const auto& file) { return holds_call(file.second, name); };
        if (name.empty() || std::ranges::none_of(answer, uses_it)) continue;
        if (!facts) facts = toolchain::facts_about(library);
        if (!facts->function_names.contains(name)) vanished.push_back(name);
      }
    }
  }
  return vanished;
}

}  // namespace

bool holds_call(std::string_view text, std::string_view name) {
  const auto is_of_a_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!std::ranges::all_of(name, is_of_a_word)) return false;
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\n", at + name.size());
    if ((at == 0 || !is_of_a_word(text[at - 1])) && next != std::string_view::npos && text[next] == '(')
      return true;
  }
  return false;
}

// Keeping every function is slow, and may not link.
void keep_tested_functions(const Assignment& assignment, const FileSet& answer,
                           toolchain::CompileRequest request, const toolchain::Cache& cache,
                           toolchain::Build& build) {
  const std::pair<std::string_view, const char*> remedies[] = {
      {"static", "-Xcompiler=-fkeep-static-functions"},
      {"namespace", "-Xcompiler=-fkeep-static-functions"},
      {"inline", "-Xcompiler=-fkeep-inline-functions,-Dalways_inline=unused"}};
  for (const auto& remedy : remedies) {
    const auto has_the_word = [&](const auto& file) {
      return file.second.find(remedy.first) != std::string::npos;
    };
    if (!build.succeeded() || std::ranges::none_of(answer, has_the_word) ||
        std::ranges::count(request.flags, remedy.second) > 0)
      continue;
    const std::size_t vanished = vanished_functions(assignment, answer, build.library).size();
    if (vanished == 0) return;
    request.flags.emplace_back(remedy.second);
    const toolchain::Build whole = toolchain::compile(request, cache);
    if (whole.succeeded() && vanished_functions(assignment, answer, whole.library).size() < vanished)
      build = whole;
  }
}

}  // namespace cugrade::grading
