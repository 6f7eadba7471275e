#include "checks/suspicions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "feedback/facts.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

using protocol::Fact;
using Way = protocol::Variation::Way;

constexpr std::size_t most_suspicions_tried = 4;
constexpr std::uint64_t most_repeated_instructions = 30'000'000;

/// Threads may print their lines in any order. A file may hold a struct's padding, so it need not count.
std::vector<std::string> behaviour_in(const runs::Record& record, bool with_files) {
  const Finding& failure = record.failure.finding;
  std::vector<std::string> behaviour = {std::to_string(static_cast<int>(record.status)),
                                        failure.message + failure.detail + failure.staff_detail};
  for (const runs::Execution& execution : record.executions) {
    const sandbox::Outcome& outcome = execution.outcome;
    behaviour.push_back(std::to_string(outcome.exit_code) + " " + std::to_string(outcome.signal));
    const std::string printed = outcome.output + "\n" + outcome.errors;
    for (const std::string_view line : lines_of(printed)) behaviour.emplace_back(line);
    for (const auto& [name, content] : execution.files) behaviour.push_back(with_files ? content : name);
  }
  std::ranges::sort(behaviour);
  return behaviour;
}

bool changes_the_behaviour(const Fact& suspicion, const runs::Spec& spec, runs::Service& service) {
  const auto* result = std::get_if<fact::UnwrittenResult>(&suspicion.what);
  if (result != nullptr && result->bytes == 0) return false;
  const bool with_files = result == nullptr || result->first + result->bytes == result->size;
  const auto behaviour_of = [&](const runs::Spec& run) { return behaviour_in(service.run(run), with_files); };
  const auto is_repeatable = [&](const runs::Spec& run) {
    const runs::Record again = service.run_afresh(run);
    return !again.pending() && !again.timed_out() && behaviour_in(again, with_files) == behaviour_of(run);
  };
  for (const Way way : {Way::intended, Way::ones}) {
    runs::Spec varied = spec;
    varied.experiment.variation = {result != nullptr ? suspicion.allocation_stack : suspicion.stack, way};
    if (behaviour_of(varied) != behaviour_of(spec)) return is_repeatable(spec) && is_repeatable(varied);
    if (result == nullptr) break;
  }
  return false;
}

/// Most other faults leave results unwritten too.
bool has_another_cause(const protocol::RuntimeReport& report) {
  return std::ranges::any_of(report.facts, [](const Fact& fact) {
    return !fact.is_doubtful && fact.kind != FindingKind::leak && fact.kind != FindingKind::wrong_free;
  });
}

/// Such as 16843009, which is what an int holds whose bytes are all 1.
bool prints_the_repeated_byte(const fact::FillValue& fill, const runs::Execution& execution) {
  const std::uint32_t word = static_cast<std::uint8_t>(fill.value) * 0x01010101U;
  const std::string& output = execution.outcome.output;
  return output.find(std::to_string(word)) != std::string::npos ||
         output.find(fmt::format("{:g}", std::bit_cast<float>(word))) != std::string::npos;
}

enum class Standing { dropped, noted, charged };

Standing standing_of(const Fact& suspicion, const runs::Execution& execution,
                     const std::function<bool()>& is_confirmed) {
  const auto* fill = std::get_if<fact::FillValue>(&suspicion.what);
  if (fill == nullptr && has_another_cause(execution.report)) return Standing::dropped;
  if (fill == nullptr || suspicion.is_doubtful)
    return is_confirmed() ? Standing::charged : suspicion.is_doubtful ? Standing::noted : Standing::dropped;
  // A small value is right for bytes, and a program may even want it in each byte of the ints that a kernel
  // reads.
  if (prints_the_repeated_byte(*fill, execution)) return Standing::charged;
  return !suspicion.kernel.empty() && is_confirmed() ? Standing::noted : Standing::dropped;
}

}  // namespace

std::vector<Finding> try_suspicions(const runs::Record& record, runs::Spec spec, runs::Service& service) {
  std::vector<Finding> findings;
  std::size_t tried = 0;
  // So that clocks and entropy are the same in every run.
  spec.experiment.trace = true;
  spec.experiment.instruction_budget =
      std::max(spec.experiment.instruction_budget, 2 * most_repeated_instructions);
  for (const runs::Execution& execution : record.executions) {
    const protocol::RuntimeReport& report = execution.report;
    const bool can_be_repeated = !record.pending() && !record.timed_out() &&
                                 report.stop == protocol::Stop::none &&
                                 report.warp_instructions <= most_repeated_instructions;
    for (Fact suspicion : report.suspicions) {
      const Standing standing = standing_of(suspicion, execution, [&] {
        return can_be_repeated && ++tried <= most_suspicions_tried &&
               changes_the_behaviour(suspicion, spec, service);
      });
      if (standing == Standing::dropped) continue;
      suspicion.is_doubtful = standing == Standing::noted;
      findings.push_back(feedback::finding_for(suspicion));
      findings.back().advisory = suspicion.is_doubtful;
    }
  }
  return findings;
}

}  // namespace cugrade::checks
