#include "checks/chosen_tests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "feedback/hidden_tests.hpp"
#include "feedback/notes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/right_results.hpp"
#include "runs/gpu/second_opinion.hpp"
#include "support/text.hpp"

namespace cugrade::checks {
namespace {

/// Thrust and CUB choose theirs by the card, and only the emulator sees the calls of cuBLAS and its kin.
std::vector<std::string> own_kernels_in(const runs::Record& record) {
  std::vector<std::string> names;
  constexpr std::string_view libraries[] = {"_ZN3cub", "_ZN6thrust", "cublas", "cufft", "curand", "cusparse"};
  for (const auto& kernel : record.kernels) {
    const auto owns_it = [&](std::string_view prefix) { return kernel.first.starts_with(prefix); };
    if (std::ranges::none_of(libraries, owns_it)) names.push_back(demangled(kernel.first));
  }
  return names;
}

std::string printed_in(const runs::Record& record) {
  std::string printed;
  for (const runs::Execution& execution : record.executions) {
    if (!record.ran_main) printed += execution.outcome.output;
    // The finding for an early exit quotes those already.
    if (execution.outcome.succeeded()) printed += execution.outcome.errors;
  }
  return printed;
}

ChosenTests without_untested(std::vector<runs::Test> tests, std::size_t withheld, const Context& context) {
  const auto is_untested = [&](const runs::Test& test) {
    return (test.hidden && context.settings.public_only) ||
           (!context.only_tests.empty() && !context.only_tests.contains(test.name));
  };
  const std::size_t untested = withheld + std::erase_if(tests, is_untested);
  return {std::move(tests), untested};
}

}  // namespace

ChosenTests choose_tests(const TestSelection& selection, const Context& context) {
  const auto compiled = [&] { return context.runs.runner().compiled_tests(); };
  return without_untested(runs::select_tests(context.assignment, selection, compiled), selection.withheld,
                          context);
}

ChosenTests choose_among_all_tests(const std::string& filter, const Context& context) {
  return without_untested(
      runs::select_among_all_tests(context.assignment, filter, context.runs.runner().compiled_tests()), 0,
      context);
}

std::vector<Finding> findings_from(const std::vector<runs::Record>& results, const Assignment& assignment) {
  std::vector<feedback::UnpassedTest> unpassed;
  for (const runs::Record& result : results) {
    if (result.passed()) continue;
    unpassed.push_back({{result.test.name, result.test.hidden},
                        result.failure,
                        result.pending(),
                        result.large,
                        printed_in(result),
                        result.kernels.empty()});
  }
  return feedback::findings_of(unpassed, assignment);
}

std::optional<Finding> difference_on_the_card(const runs::Record& emulated, const Context& context) {
  if (!context.settings.card || !emulated.passed()) return std::nullopt;
  const runs::Spec spec = context.spec_for(emulated.test);
  // A `tests` check makes the first of these runs anyway.
  const runs::Record& brief = run_on_the_card(context.runs, spec, runs::Patience::brief);
  const runs::Record& on_card =
      brief.timed_out() ? run_on_the_card(context.runs, spec, runs::Patience::usual) : brief;
  if (!on_card.passed() || own_kernels_in(on_card) == own_kernels_in(emulated)) return std::nullopt;
  return feedback::other_kernels_on_the_card(emulated.test.name, own_kernels_in(on_card),
                                             own_kernels_in(emulated));
}

std::string why_undecided(const std::vector<runs::Record>& results, std::size_t untested) {
  std::vector<std::string> sentences;
  for (const runs::Record& result : results) {
    if (result.pending()) feedback::add_once(sentences, result.reason);
  }
  if (untested > 0) sentences.push_back(feedback::notes::not_tested(untested));
  return fmt::format("{}", fmt::join(sentences, " "));
}

bool waits_for_a_card(const std::vector<runs::Record>& results) {
  const auto waits_for_more = [](const runs::Record& result) {
    return result.pending() && !result.needs_gpu;
  };
  return std::ranges::any_of(results, &runs::Record::pending) &&
         std::ranges::none_of(results, waits_for_more);
}

void add_undecided(Verdict& verdict, const std::vector<runs::Record>& results, const ChosenTests& chosen) {
  if (chosen.untested == 0 && waits_for_a_card(results)) verdict.figures["needs_gpu"] = 1;
  const std::size_t undecided = chosen.untested + std::ranges::count_if(results, &runs::Record::pending);
  verdict.pending = static_cast<double>(undecided) / chosen.total();
  verdict.note = trimmed(verdict.note + " " + why_undecided(results, chosen.untested));
}

}  // namespace cugrade::checks
