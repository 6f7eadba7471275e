#include "testkit/suite.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <future>
#include <sstream>

#include "rubric/test_sources.hpp"
#include "sandbox/process.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::testkit {
namespace {

constexpr const char* library_name = "tests.so";
constexpr const char* list_name = "tests.txt";

std::vector<std::string> compiler_options() {
  // Expected values are computed here, so the code is optimised a little, and rounds alike on every
  // processor.
  return {"-std=c++20", "-O1",   "-ffp-contract=off",          "-shared",
          "-fPIC",      "-pipe", "-fno-diagnostics-show-caret"};
}

void compile_tests(const Assignment& assignment, const Path& source, const Path& folder) {
  const Path& kit = toolchain::installation().include_folder;
  std::vector<std::string> command = compiler_options();
  command.insert(command.begin(), toolchain::toolkit().host_compiler);
  for (const Path& include : {kit, kit / "cugrade/googletest", assignment.starter_folder,
                              toolchain::toolkit().include_folder, Path(CUGRADE_GOOGLETEST_INCLUDE)}) {
    command.push_back("-I" + include.string());
  }
  command.insert(command.end(), {source, "-o", folder / library_name});
  const sandbox::Outcome compiled = sandbox::run_trusted({.arguments = command, .folder = folder});
  if (compiled.ending != sandbox::Ending::exited)
    throw GraderError("the compiler " + sandbox::describe(compiled));
  if (!compiled.succeeded()) {
    throw InputError(
        fmt::format("{} does not compile:\n{}", source.string(), shortened(compiled.errors, 4000)));
  }
  const sandbox::Outcome listed = sandbox::run_trusted(
      {.arguments = {test_host(), folder / library_name}, .folder = assignment.folder}, 60);
  if (!listed.succeeded())
    throw InputError(fmt::format("{} cannot be loaded: {}", source.string(), listed.errors));
  write_files(folder, {{list_name, listed.output}});
}

std::vector<Test> tests_in_file(const Assignment& assignment, bool hidden, const toolchain::Cache& cache) {
  const Path source = std::filesystem::absolute(test_file_of(assignment, hidden));
  if (!std::filesystem::exists(source)) return {};
  Digest key;
  key.add("tests").add(CUGRADE_GOOGLETEST_VERSION).add(toolchain::toolkit().fingerprint);
  for (const std::string& option : compiler_options()) key.add(option);
  for (const char* header : {"cugrade/test.hpp", "cugrade/detail/bridge.hpp"})
    key.add(read_file(toolchain::installation().include_folder / header));
  for (const auto& [path, content] : test_sources_of(assignment, hidden))
    key.add(Path(path).lexically_relative(assignment.folder).string()).add(content);
  const Path entry =
      cache.find_or_make(key.hex(), [&](const Path& folder) { compile_tests(assignment, source, folder); });
  const std::string names = read_file(entry / list_name);
  std::vector<Test> tests;
  for (const std::string_view name : lines_of(names))
    tests.push_back({std::string(name), hidden, entry / library_name});
  return tests;
}

void add_cases(std::vector<Test>& tests, const TestSelection& selection) {
  for (const ProgramCase& program_case : selection.cases) {
    tests.push_back({program_case.name, program_case.hidden, {}, &program_case});
  }
  std::ranges::stable_sort(tests, {}, &Test::hidden);
}

std::vector<Test> filtered(std::vector<Test> tests, const std::string& filter) {
  std::erase_if(tests, [&](const Test& test) { return !passes_filter(test.name, filter); });
  return tests;
}

bool matches_any(const std::string& name, const std::string& patterns) {
  std::istringstream stream(patterns);
  for (std::string pattern; std::getline(stream, pattern, ':');) {
    if (fnmatch(std::string(trimmed(pattern)).c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

// A case's name may have a hyphen between two letters or digits.
std::size_t exclusions_start(const std::string& filter) {
  for (std::size_t at = filter.find('-'); at != std::string::npos; at = filter.find('-', at + 1)) {
    const std::string next = filter.substr(at + 1, filter.find(':', at) - at - 1);
    const bool joins_words = at > 0 && std::isalnum(filter[at - 1]) != 0 && std::isalnum(filter[at + 1]) != 0;
    if (!joins_words || next.find('.') != std::string::npos) return at;
  }
  return std::string::npos;
}

[[noreturn]] void reject_filter(const Assignment& assignment, const std::string& filter,
                                const std::vector<Test>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Test& test : all) names.push_back(test.name);
  const std::string advice = names.empty() ? "the assignment has no public_test.cpp, hidden_test.cpp or cases"
                                           : fmt::format("the nearest is {}", nearest(filter, names));
  throw InputError(fmt::format("{}: 'tests: {}' selects no test; {}",
                               (assignment.folder / "assignment.yaml").string(), filter, advice));
}

// A misspelt pattern would drop tests in silence. A handout has no reference, and lacks hidden tests on
// purpose.
void require_every_pattern(const Assignment& assignment, const std::string& filter,
                           const std::vector<Test>& all) {
  if (!is_directory(assignment.reference_folder)) return;
  std::istringstream stream(filter.substr(0, exclusions_start(filter)));
  for (std::string pattern; std::getline(stream, pattern, ':');) {
    if (!trimmed(pattern).empty() && filtered(all, pattern).empty()) reject_filter(assignment, pattern, all);
  }
}

}  // namespace

bool passes_filter(const std::string& name, const std::string& filter) {
  const std::size_t minus = exclusions_start(filter);
  if (minus == std::string::npos) return matches_any(name, filter);
  return (minus == 0 || matches_any(name, filter.substr(0, minus))) &&
         !matches_any(name, filter.substr(minus + 1));
}

std::vector<Test> compiled_tests(const Assignment& assignment, const toolchain::Cache& cache) {
  auto hidden = std::async(std::launch::async, [&] { return tests_in_file(assignment, true, cache); });
  std::vector<Test> all = tests_in_file(assignment, false, cache);
  for (Test& test : hidden.get()) all.push_back(std::move(test));
  return all;
}

std::vector<Test> select_tests(const Assignment& assignment, const TestSelection& selection,
                               const toolchain::Cache& cache) {
  const std::vector<Test> all =
      selection.filter.empty() ? std::vector<Test>() : compiled_tests(assignment, cache);
  std::vector<Test> selected = filtered(all, selection.filter);
  require_every_pattern(assignment, selection.filter, all);
  add_cases(selected, selection);
  if (selected.empty() && selection.withheld == 0) reject_filter(assignment, selection.filter, all);
  return selected;
}

std::vector<Test> select_among_all_tests(const Assignment& assignment, const std::string& filter,
                                         const toolchain::Cache& cache) {
  std::vector<Test> all = compiled_tests(assignment, cache);
  for (const Check& check : assignment.checks) {
    if (const auto* spec = std::get_if<TestsSpec>(&check.spec)) add_cases(all, spec->selection);
  }
  std::vector<Test> selected = filtered(all, filter);
  require_every_pattern(assignment, filter, all);
  if (selected.empty()) reject_filter(assignment, filter, all);
  return selected;
}

Path test_host() { return toolchain::installation().testkit_folder / "cugrade-test-host"; }

}  // namespace cugrade::testkit
