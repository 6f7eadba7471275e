#include "runs/reference.hpp"

#include "feedback/run_notes.hpp"
#include "protocol/wire.hpp"

namespace cugrade::runs {
namespace {

std::optional<Answer> answer_in(const Record& record, const RunProgram& request) {
  if (!record.passed()) return std::nullopt;
  const Execution& execution = record.executions.at(0);
  const sandbox::Outcome& outcome = execution.outcome;
  if (!outcome.succeeded() && !request.may_fail) return std::nullopt;
  return Answer{.status = outcome.exit_code,
                .output = outcome.output,
                .errors = outcome.errors,
                .files = execution.files,
                .arrays = execution.arrays};
}

std::string counts_in(const Record& record) {
  std::string counts;
  for (const Execution& execution : record.executions) {
    const protocol::RuntimeReport& report = execution.report;
    counts += protocol::to_wire(report.warp_instructions) + protocol::to_wire(report.counts);
  }
  return counts;
}

}  // namespace

AskReference reference_behind(Service& service, bool has_card) {
  return [&service, has_card](const RunProgram& request, const ReferenceHost& host) {
    if (!service.runner().has_reference())
      throw EndTest{.pending = feedback::notes::case_needs_the_reference};
    Spec spec{.whose = Whose::reference, .main = request.input};
    std::optional<Answer> answer;
    if (host || !has_card) {
      protocol::Experiment experiment = host.value_or(protocol::Experiment());
      experiment.instruction_budget = greatest_budget;
      answer = answer_in(service.run(spec.as(Manner::emulated, experiment)), request);
    }
    spec.patience = Patience::generous;
    // A card has no made-up clock.
    if (!answer && has_card && !(host && host->trace))
      answer = answer_in(service.run(spec.as(Manner::on_card)), request);
    return answer ? *answer : throw EndTest{.pending = feedback::notes::reference_failed_a_case};
  };
}

const Record& counts_of_the_reference(Service& service, Spec spec) {
  spec.whose = Whose::reference;
  spec.patience = Patience::usual;
  spec.experiment.instruction_budget = greatest_budget;
  const auto with_seed = [&](std::uint64_t seed) -> const Record& {
    Spec seeded = spec;
    seeded.experiment.seed = seed;
    return service.run(seeded);
  };
  const Record& first = with_seed(0);
  const bool is_steady =
      first.passed() && with_seed(1).passed() && counts_in(first) == counts_in(with_seed(1));
  return is_steady || first.needs_gpu ? first : service.run(spec);
}

}  // namespace cugrade::runs
