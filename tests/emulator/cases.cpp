#include "emulator/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "emulator/execute/floats.hpp"
#include "support/digest.hpp"

namespace cugrade::emulator {
namespace {

Answer emulate(Device& device, Module& module, const Case& test) {
  Memory& memory = device.memory();
  const std::size_t input_bytes = test.input.size() * 8, output_bytes = test.output_words * 8;
  const Address input = memory.allocate(MemoryKind::device, input_bytes)->address;
  const Address output = memory.allocate(MemoryKind::device, output_bytes)->address;
  std::memcpy(memory.overwrite(input, input_bytes), test.input.data(), input_bytes);
  std::memset(memory.overwrite(output, output_bytes), 0, output_bytes);
  const void* arguments[] = {&input, &output};
  const Outcome outcome =
      device.launch(*module.kernel(test.kernel),
                    {test.grid, test.block, dynamic_shared_bytes_of_a_case, arguments, 100'000'000});
  Answer answer{std::vector<std::uint64_t>(test.output_words), outcome.printed + outcome.detail};
  std::memcpy(answer.output.data(), memory.read(output, output_bytes), output_bytes);
  memory.free(input);
  memory.free(output);
  return answer;
}

double float_value(std::uint64_t bits, unsigned width) {
  if (width == 16) return Half::value_of(bits);
  return width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

bool is_within(const Tolerance& tolerance, std::uint64_t ours, std::uint64_t theirs) {
  const double a = float_value(ours, tolerance.bits), b = float_value(theirs, tolerance.bits);
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  return std::max(ours, theirs) - std::min(ours, theirs) <= tolerance.ulps ||
         std::abs(a - b) < tolerance.absolute;
}

}  // namespace

std::shared_ptr<std::string> empty_module(int architecture) {
  return std::make_shared<std::string>(
      fmt::format(".version 8.1\n.target sm_{}\n.address_size 64\n", architecture));
}

const std::vector<Case>& all_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> all = instruction_cases();
    for (Case& test : matrix_cases()) all.push_back(std::move(test));
    for (Case& test : kernel_cases()) all.push_back(std::move(test));
    return all;
  }();
  return cases;
}

std::vector<Answer> emulated_answers(const std::vector<Case>& cases, VectorLevel level) {
  Device device({.vector_level = level});
  std::map<const std::string*, Module*> modules;
  std::vector<Answer> answers;
  for (const Case& test : cases) {
    Module*& module = modules[test.ptx.get()];
    if (module == nullptr) module = &device.load(*test.ptx);
    answers.push_back(emulate(device, *module, test));
  }
  return answers;
}

std::string summary_of(const Case& test, const Answer& answer) {
  if (test.tolerance.bits != 0) return fmt::format("{:x}", fmt::join(answer.output, " "));
  const std::string_view bytes(reinterpret_cast<const char*>(answer.output.data()), answer.output.size() * 8);
  return fmt::format("{:016x}", Digest().add(bytes).add(answer.text).number());
}

std::string disagreement(const Case& test, const Answer& answer, const std::string& summary) {
  if (test.tolerance.bits == 0)
    return summary_of(test, answer) == summary ? "" : "the results differ. " + answer.text;
  std::istringstream values(summary);
  for (std::size_t i = 0; i < answer.output.size(); ++i) {
    std::uint64_t theirs = 0;
    if (!(values >> std::hex >> theirs) || !is_within(test.tolerance, answer.output[i], theirs)) {
      return fmt::format("result {} is {:x}, and {:x} on the card. {}", i, answer.output[i], theirs,
                         answer.text);
    }
  }
  return "";
}

}  // namespace cugrade::emulator
