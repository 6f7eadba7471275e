#include "runs/test_files.hpp"

#include <fmt/core.h>

#include <future>

#include "feedback/endings.hpp"
#include "rubric/test_sources.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/huge_pages.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "testkit/host_messages.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/installation.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::runs {
namespace {

constexpr const char* library_name = "tests.so";
constexpr const char* list_name = "tests.txt";

std::vector<std::string> compiler_options() {
  // Expected values are computed here, so the code is optimised a little, and rounds alike on every
  // processor.
  return {"-std=c++20", "-O1",   "-ffp-contract=off",          "-shared",
          "-fPIC",      "-pipe", "-fno-diagnostics-show-caret"};
}

// The course's root and nothing else of it, so that a link in a clone leads nowhere.
sandbox::Confinement confinement_for_tests(const Assignment& assignment, std::vector<Path> readable) {
  readable.push_back(absolute(assignment.folder).parent_path().parent_path());
  readable.insert(readable.end(), toolchain::toolkit().folders.begin(), toolchain::toolkit().folders.end());
  return {.limits = {.seconds = 600,
                     .memory_mb = 32 << 10,
                     .stack_mb = 64,
                     .processes = 512,
                     .disk_mb = 1024,
                     .output_kb = 64 << 10},
          .readable = std::move(readable),
          .author = sandbox::Author::user};
}

sandbox::Command host_command(const Path& library, const Assignment& assignment) {
  return {.arguments = {toolchain::installation().testkit_folder / "cugrade-test-host",
                        absolute(assignment.folder), library}};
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
  sandbox::Confinement confinement = confinement_for_tests(assignment, {kit, CUGRADE_GOOGLETEST_INCLUDE});
  confinement.child_processes = true;
  const std::string path = toolchain::toolkit().host_compiler.parent_path().string() + ":/usr/bin:/bin";
  const sandbox::Outcome compiled =
      sandbox::run({.arguments = command, .environment = {{"PATH", path}}, .folder = folder}, confinement);
  if (compiled.ending != sandbox::Ending::exited)
    throw GraderError("the compiler " + feedback::describe(compiled));
  if (const std::string_view fault = toolchain::machine_fault_in(compiled.errors); !fault.empty())
    throw WriteError(fmt::format("the tests could not be compiled: {}", fault));
  if (!compiled.succeeded()) {
    throw InputError(
        fmt::format("{} does not compile:\n{}", source.string(), shortened(compiled.errors, 4000)));
  }
  const sandbox::Outcome listed = sandbox::run(host_command(folder / library_name, assignment),
                                               confinement_for_tests(assignment, {folder}));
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

}  // namespace

std::vector<Test> compiled_tests(const Assignment& assignment, const toolchain::Cache& cache) {
  auto hidden = std::async(usable_cores() > 1 ? std::launch::async : std::launch::deferred,
                           [&] { return tests_in_file(assignment, true, cache); });
  std::vector<Test> all = tests_in_file(assignment, false, cache);
  for (Test& test : hidden.get()) all.push_back(std::move(test));
  return all;
}

sandbox::Process start_test_host(const Test& test, const Assignment& assignment, std::uint64_t seed,
                                 int channel) {
  sandbox::Command command = host_command(test.library, assignment);
  command.arguments.insert(command.arguments.end(), {test.name, std::to_string(seed)});
  command.environment.insert(huge_page_variables().begin(), huge_page_variables().end());
  command.descriptors = {{testkit::host_descriptor, channel}};
  sandbox::Confinement confinement = confinement_for_tests(assignment, {test.library});
  confinement.serves_requests = true;
  return {command, confinement};
}

}  // namespace cugrade::runs
