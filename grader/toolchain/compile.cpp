#include "toolchain/compile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "feedback/builds.hpp"
#include "feedback/endings.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/build_job.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/include_graph.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::toolchain {
namespace {

// A cache entry holds one of the two.
constexpr const char* library_name = "submission.so";
constexpr const char* errors_name = "errors.log";
constexpr const char* warnings_name = "warnings.log";
constexpr const char* too_new_name = "too-new-for-the-card";

void check_names(const CompileRequest& request) {
  if (request.sources.empty()) throw InputError("there is no source file to compile");
  for (const auto& [name, content] : request.files) {
    if (Path(name).is_absolute() || Path(name).lexically_normal().string().starts_with("..")) {
      throw InputError(fmt::format("cannot compile {}: it lies outside the submission", printable(name)));
    }
  }
  for (const std::string& source : request.sources) {
    if (!request.files.contains(source))
      throw InputError(fmt::format("{} is not among the files", printable(source)));
    // nvcc passes names through the shell and through lists.
    if (source.starts_with('-') || source.find_first_of("\"$`\\,\n") != std::string::npos) {
      throw InputError(fmt::format("nvcc cannot compile a file named {}: rename it", printable(source)));
    }
  }
}

[[noreturn]] void blame_the_machine(std::string_view why) {
  throw GraderError("the compiler failed, through no fault of the code: " +
                    printable(shortened(trimmed(why), 600)));
}

/// Whether the failure is an error in the code, which another try would repeat. Throws if it is the
/// machine's.
bool is_compile_error(const sandbox::Outcome& outcome, const FileSet& files) {
  using sandbox::Ending;
  if (outcome.ending == Ending::starved || outcome.ending == Ending::signalled)
    blame_the_machine("it " + feedback::describe(outcome));
  if (outcome.ending != Ending::exited && outcome.ending != Ending::output_limit) return false;
  if (const std::string_view fault = machine_fault_in(outcome.output); !fault.empty())
    blame_the_machine(fault);
  const bool explained = !explain_errors(outcome.output, files).empty();
  if (!explained && outcome.ending == Ending::exited)
    blame_the_machine(outcome.output + "it " + feedback::describe(outcome));
  return explained;
}

FileSet entry_for(BuiltLibrary built) {
  FileSet entry = std::move(built.names);
  entry[library_name] = std::move(built.bytes);
  entry[warnings_name] = std::move(built.log);
  return entry;
}

/// Throws StepFailed.
FileSet build_for(const CompileRequest& request, const Architecture& emulated, const Flags& flags,
                  const Cache& cache) {
  const int capability = capability_to_emulate(emulated, flags.architectures);
  if (request.card) {
    const Targets targets{emulated, capability, request.card,
                          architecture_for(*request.card, emulated, flags.architectures)};
    try {
      if (targets.for_card.runs_on(request.card->compute_capability))
        return entry_for(build_library(request, targets, cache));
    } catch (const StepFailed& failure) {
      if (failure.stage != Stage::card_alone || !is_compile_error(failure.outcome, request.files)) throw;
    }
  }
  FileSet entry = entry_for(build_library(request, {emulated, capability}, cache));
  if (request.card) entry[too_new_name] = "";
  return entry;
}

/// If no architecture suits the device code, the errors are those of the one that had the fewest.
FileSet build_for_the_first_that_suits(const CompileRequest& request, const Cache& cache) {
  const Flags flags = read_flags(request.flags);
  std::optional<StepFailed> best;
  const auto errors_in = [&](const StepFailed& failure) {
    return explain_errors(failure.outcome.output, request.files).size();
  };
  for (const Architecture& architecture : architectures_to_try(flags.architectures)) {
    const bool could_help =
        architecture.suffix.empty() || !best || best->outcome.output.find(".target") != std::string::npos;
    if (!could_help) break;
    try {
      return build_for(request, architecture, flags, cache);
    } catch (const StepFailed& failure) {
      if (failure.stage != Stage::device || !is_compile_error(failure.outcome, request.files)) throw;
      const bool lacked_a_feature = best && best->outcome.output.find(".target") != std::string::npos &&
                                    failure.outcome.output.find(".target") == std::string::npos;
      if (!best || lacked_a_feature || errors_in(failure) < errors_in(*best)) best = failure;
    }
  }
  throw *best;
}

FileSet build_each_source_once(const CompileRequest& request, const Cache& cache) {
  CompileRequest outermost = request;
  outermost.sources.clear();
  std::vector<std::string> included;
  for (const std::string& source : request.sources) {
    const bool is_left_out =
        std::ranges::count(request.never_left_out, source) == 0 && is_included(source, request.files);
    (is_left_out ? included : outermost.sources).push_back(source);
  }
  if (outermost.sources.empty() || included.empty()) return build_for_the_first_that_suits(request, cache);
  // The #include may stand in a comment or an unused branch. Then the line tables lack that file.
  try {
    FileSet entry = build_for_the_first_that_suits(outermost, cache);
    const auto was_compiled = [&](const std::string& source) {
      return entry.at(library_name).find(Path(source).filename()) != std::string::npos;
    };
    if (std::ranges::all_of(included, was_compiled)) return entry;
  } catch (const StepFailed& failure) {
    if (failure.stage != Stage::link) throw;
  }
  return build_for_the_first_that_suits(request, cache);
}

/// An error at no line of the student's is theirs only if the same recipe builds a known-good program.
void rule_out_the_compiler(const CompileRequest& request, const std::string& log, const Cache& cache) {
  const auto is_placed = [](const Finding& error) { return error.where.line > 0; };
  if (std::ranges::any_of(explain_errors(log, request.files), is_placed)) return;
  CompileRequest known_good = request;
  known_good.library.clear();
  known_good.sources = {"cugrade-known-good.cu"};
  known_good.files[known_good.sources.front()] = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n";
  try {
    build_for_the_first_that_suits(known_good, cache);
  } catch (const StepFailed& failure) {
    blame_the_machine(failure.outcome.output);
  }
}

void fill_entry(const CompileRequest& request, const Path& entry, const Cache& cache) {
  try {
    write_files(entry, build_each_source_once(request, cache));
  } catch (const StepFailed& failure) {
    if (!is_compile_error(failure.outcome, request.files)) throw;
    rule_out_the_compiler(request, failure.outcome.output, cache);
    write_files(entry, {{errors_name, failure.outcome.output}});
  }
}

std::vector<Finding> missing_functions(const CompileRequest& request, const Path& library) {
  if (request.required_functions.empty()) return {};
  const LibraryFacts facts = facts_about(library);
  const std::vector<std::string_view> names(facts.functions.begin(), facts.functions.end());
  std::vector<Finding> findings;
  for (const std::string& wanted : request.required_functions) {
    if (std::ranges::count(names, wanted) == 0)
      findings.push_back(feedback::missing_function(request.sources.front(), wanted, names));
  }
  return findings;
}

}  // namespace

bool is_included(const std::string& source, const FileSet& files) {
  return IncludeGraph(files).is_included(source);
}

Build compile(const CompileRequest& request, const Cache& cache) {
  check_names(request);
  Build build{.from_cache = true};
  try {
    const Path entry =
        cache.find_or_make(recipe_of(request) + Digest().add(request.files).hex(), [&](const Path& folder) {
          build.from_cache = false;
          fill_entry(request, folder, cache);
        });
    build.findings = exists(entry / errors_name)
                         ? explain_errors(read_file(entry / errors_name), request.files)
                         : missing_functions(request, entry / library_name);
    if (build.findings.empty()) build.library = entry / library_name;
    if (exists(entry / warnings_name))
      build.warnings = explain_warnings(read_file(entry / warnings_name), request.files);
    build.is_too_new_for_the_card = exists(entry / too_new_name);
  } catch (const StepFailed& over_limit) {
    build.findings = {feedback::compiler_over_limit(request.sources.front(), over_limit.outcome)};
  } catch (const std::filesystem::filesystem_error& error) {
    throw GraderError(error.what());
  }
  return build;
}

}  // namespace cugrade::toolchain
