#include "toolchain/nvcc_steps.hpp"

#include <utility>

#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

bool runs(std::string_view step, std::string_view program) {
  std::string_view first = step.substr(0, step.find(' '));
  if (first.ends_with('"')) first.remove_suffix(1);
  return first.ends_with(program);
}

/// The text between `mark` and the next `end`; empty if there is no mark.
std::string value_after(const std::string& step, std::string_view mark, char end) {
  const std::size_t at = step.rfind(mark);
  return at == std::string::npos
             ? ""
             : step.substr(at + mark.size(), step.find(end, at + mark.size()) - at - mark.size());
}

// Each front end follows its own run of the preprocessor, and each ptxas the front end that feeds it.
void split_into_groups(NvccSteps& steps) {
  NvccSteps split{.environment = steps.environment};
  std::vector<std::string> waiting;
  for (std::string step : steps.last) {
    step = replaced(step, " --gen_module_id_file", "");
    waiting.push_back(step);
    if (runs(step, "cudafe++")) {
      if (waiting.size() != 2) return;
      split.module_id_file = value_after(step, "--module_id_file_name \"", '"');
      split.host_file = value_after(step, "--gen_c_file_name \"", '"');
      split.host = std::exchange(waiting, {});
    } else if (runs(step, "cicc")) {
      if (waiting.size() != 2) return;
      split.devices.push_back({value_after(step, "-arch compute_", ' '), std::exchange(waiting, {}),
                               value_after(step, " -o \"", '"'),
                               value_after(step, "--gen_device_file_name \"", '"')});
    } else if (runs(step, "ptxas") && !split.devices.empty()) {
      split.devices.back().from_ptx.push_back(step);
      waiting.pop_back();
    } else if (step.find(" -E ") == std::string::npos) {
      if (const std::size_t source = step.find(" \"" + split.host_file + "\" -o ");
          source != std::string::npos)
        split.host_compiler = step.substr(0, source);
      split.last.push_back(step);
      waiting.pop_back();
    }
  }
  if (!split.module_id_file.empty() && !split.devices.empty() && waiting.empty()) steps = std::move(split);
}

}  // namespace

NvccSteps parse_dry_run(std::string_view text) {
  NvccSteps steps;
  for (std::string_view line : lines_of(text)) {
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    const std::size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (name_end != std::string_view::npos && line[name_end] == '=') {
      // A search path that ends in a colon includes the working folder, which holds the student's files.
      if (line.ends_with(':')) line.remove_suffix(1);
      steps.environment[std::string(line.substr(0, name_end))] = line.substr(name_end + 1);
    } else if (!line.starts_with("rm ")) {
      steps.last.emplace_back(line);
    }
  }
  split_into_groups(steps);
  return steps;
}

}  // namespace cugrade::toolchain
