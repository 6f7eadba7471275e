#include "runs/gpu/sanitizer.hpp"

#include <fmt/core.h>

#include "feedback/run_notes.hpp"
#include "runs/gpu/card_lock.hpp"
#include "sandbox/mechanism.hpp"
#include "support/environment.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::runs {
namespace {

constexpr double slowdown_under_sanitizer = 10;

std::optional<Path> sanitizer_program() {
  const Path beside_nvcc = toolchain::toolkit().nvcc.parent_path() / "compute-sanitizer";
  const std::optional<Path> found = exists(beside_nvcc) ? beside_nvcc : find_program("compute-sanitizer");
  if (!found) return std::nullopt;
  // The toolkit's is a script that starts the program in a folder of its own.
  const Path program =
      canonical(*found).parent_path().parent_path() / "compute-sanitizer" / "compute-sanitizer";
  return is_regular_file(program) ? program : canonical(*found);
}

Options options_under(const Path& program, const std::vector<std::string>& tool, Options options) {
  options.tool = {program.string(), fmt::format("--log-file=/proc/self/fd/{}", protocol::report_descriptor)};
  options.tool.insert(options.tool.end(), tool.begin(), tool.end());
  options.readable.push_back(program.parent_path());
  options.own_code_seconds = 0;
  options.limits.seconds *= slowdown_under_sanitizer;
  // The tool's own threads, files and records.
  options.limits.processes += 256;
  options.limits.files += 256;
  options.limits.memory_mb += 4096;
  return options;
}

}  // namespace

Record sanitize(const Spec& spec, Script& script, const Stage& stage) {
  const std::optional<Path> program = sanitizer_program();
  if (!program) return Record::undecided(spec.test, feedback::clauses::no_sanitizer);
  if (!sandbox::can_host_tools())
    return Record::undecided(spec.test, feedback::clauses::sanitizer_not_confined);
  const CardLock after_any_timing(stage.setup().card->uuid, CardLock::Need::testing);
  return stage.play_alone(spec, script, options_under(*program, spec.tool, stage.options_for(spec)));
}

}  // namespace cugrade::runs
