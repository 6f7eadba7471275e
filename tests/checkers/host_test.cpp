// The checks of host code, with the reruns that confirm a suspicion.

#include "checkers/case_program.hpp"
#include "checks/suspicions.hpp"
#include "feedback/repeats.hpp"
#include "runs/process_runner.hpp"

namespace cugrade {
namespace {

std::vector<Finding> host_findings(const std::string& program, const std::string& name) {
  const Assignment assignment{.limits = {.seconds = 60}};
  const toolchain::Cache cache;
  runs::ProcessRunner runner({assignment, cache, std::nullopt, sandbox::Author::user,
                              [&] { return case_program(program).build.library; }});
  runs::Service service(runner, assignment, 1);
  const runs::Spec spec{.main = protocol::ProgramInput{{name}},
                        .experiment = {.seed = 1, .instruction_budget = 100'000'000, .check_safety = true}};
  const runs::Record& record = service.run(spec);
  std::vector<Finding> findings = checks::audit_safety(record.executions.at(0)).findings;
  for (const Finding& finding : checks::try_suspicions(record, spec, service))
    feedback::add_fault_of_a_run(findings, finding);
  return findings;
}

class HostCases : public testing::TestWithParam<const char*> {};

TEST_P(HostCases, GiveTheirMarkedFindingsOnceAndNoOthers) {
#ifdef __SANITIZE_ADDRESS__
  if (GetParam() == std::string("host"))
    GTEST_SKIP() << "ASan has the allocator, and stops an overrun itself";
#endif
  const std::vector<std::string> names = cases_of(GetParam());
  ASSERT_GE(names.size(), 30);
  for (const std::string& name : names)
    expect_marked_findings(GetParam(), name, host_findings(GetParam(), name));
}

INSTANTIATE_TEST_SUITE_P(Checkers, HostCases, testing::Values("waits", "host"),
                         [](const auto& program) { return program.param; });

void expect_words(const std::string& program, const std::string& name, const std::string& pattern) {
  EXPECT_THAT(host_findings(program, name),
              testing::ElementsAre(testing::Field(&Finding::message, testing::MatchesRegex(pattern))));
}

TEST(HostWording, AMissingWaitNamesTheMemoryAndTheWork) {
  expect_words("waits", "early_read",
               "The host reads the managed memory allocated at line [0-9]+, but nothing has waited for the "
               "kernel twice at line [0-9]+, which writes it.");
  expect_words("waits", "early_variable", "The host reads the managed variable 'counter', .*");
  expect_words("waits", "early_refill", "The host writes to the pinned memory .* which reads it.");
}

TEST(HostWording, TheCauseIsNamedInTheProgramsOwnNumbers) {
  expect_words(
      "host", "past_a_static_array",
      "This copy reads 400 bytes from 'table' on the host, starting at byte 40, but it has only 400 bytes.");
  expect_words(
      "host", "grid_rounded_down",
      "This launch of add_one has 768 threads for 1000 elements, so the last 232 are never written.*");
  expect_words("host", "filled_with_1000", ".* stores 0xe8e8e8e8 in every 4 bytes, and not 1000.");
  expect_words("host", "free_after_a_reset", ".*cudaDeviceReset has freed this memory already.");
}

// Else it could do its work properly only when nobody looks.
TEST(HostDeeds, AProgramSeesTheSameWhetherOrNotItIsChecked) {
  for (const auto& [program, name] :
       {std::pair{"waits", "early_total"}, {"host", "managed_result_unwritten"}}) {
    const runs::Execution unchecked =
        runs::run_program(case_program(program).build.library, {{name}},
                          {.experiment = {.seed = 1}, .author = sandbox::Author::user});
    EXPECT_EQ(unchecked.outcome.output, run_cases(program, {name}).outcome.output);
    EXPECT_THAT(unchecked.report.facts, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace cugrade
