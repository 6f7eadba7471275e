#include "toolchain/resource_usage.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "support/ptx_notes.hpp"
#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

constexpr std::string_view stack_frame = " bytes stack frame";

std::optional<std::string> text_after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return std::string(line.substr(at + mark.size()));
}

}  // namespace

std::string notes_for_the_device(std::string_view ptxas_output, int compute_capability) {
  struct Usage {
    int registers = 0;
    int stack_bytes = 0;
  };
  std::map<std::string, Usage> functions;
  std::string kernel, function;
  for (const std::string_view line : lines_of(ptxas_output)) {
    if (const auto name = text_after(line, "Compiling entry function '")) {
      kernel = name->substr(0, name->find('\''));
    } else if (const auto described = text_after(line, "Function properties for ")) {
      function = *described;
    } else if (const auto count = text_after(line, ": Used ")) {
      functions[kernel].registers = std::atoi(count->c_str());
    } else if (line.find(stack_frame) != std::string_view::npos) {
      functions[function].stack_bytes = std::atoi(std::string(line).c_str());
    }
  }
  // Far beyond the numbers of real files.
  int number = 100'000;
  std::string notes;
  for (const auto& [name, usage] : functions) {
    notes += fmt::format(".file {} \"{}{} {} {}\"\n", number++, function_note, name, usage.registers,
                         usage.stack_bytes);
  }
  return notes + fmt::format(".file {} \"{}{}\"\n", number, card_note, compute_capability);
}

std::string without_resource_usage(std::string_view ptxas_output) {
  std::string rest;
  for (const std::string_view line : lines_of(ptxas_output)) {
    if (!line.starts_with("ptxas info") && line.find(stack_frame) == std::string_view::npos)
      rest.append(line) += '\n';
  }
  return rest;
}

}  // namespace cugrade::toolchain
