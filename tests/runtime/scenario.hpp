#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

#include "protocol/experiment.hpp"
#include "protocol/link.hpp"
#include "sandbox/process.hpp"
#include "support/descriptor.hpp"
#include "toolchain/installation.hpp"

namespace cugrade::runtime {

struct Played {
  sandbox::Outcome outcome;
  protocol::RuntimeReport report;
};

inline Path program_path(const std::string& program) { return Path(PROGRAM_FOLDER) / program; }

/// One scenario of a program in programs/, with standard error merged into its output.
inline sandbox::Command scenario_command(const std::string& program, const std::string& scenario,
                                         const std::string& library_path) {
  return {.arguments = {program_path(program), scenario},
          .environment = {{"LD_LIBRARY_PATH", library_path}},
          .streams = sandbox::Streams::merged};
}

/// Runs it beside an emulated device.
inline Played play(const std::string& program, const std::string& scenario,
                   const protocol::Experiment& experiment = {}) {
  const toolchain::Installation& installed = toolchain::installation();
  const Descriptor question = memory_file(encode(experiment));
  const Descriptor answer = memory_file();
  const Descriptor link = protocol::make_link_file();
  sandbox::Command command = scenario_command(program, scenario, installed.runtime_folder);
  if (const char* options = std::getenv("ASAN_OPTIONS")) command.environment["ASAN_OPTIONS"] = options;
  command.descriptors = {{protocol::link_descriptor, link.get()}};
  command.companion = {installed.device,
                       STDERR_FILENO,
                       {{protocol::link_descriptor, link.get()},
                        {protocol::experiment_descriptor, question.get()},
                        {protocol::report_descriptor, answer.get()}}};
  const sandbox::Outcome outcome = sandbox::run(
      command,
      {.limits = {.seconds = 60}, .readable = {installed.runtime_folder}, .author = sandbox::Author::user});
  return {outcome, protocol::decode_report(read_from_start(answer.get(), protocol::longest_report))};
}

}  // namespace cugrade::runtime
