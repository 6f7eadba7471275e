// What the checkers and the experiments make of a library's calls.

#include <algorithm>

#include "checks/safety.hpp"
#include "libraries/library_program.hpp"
#include "support/text.hpp"

namespace cugrade::libraries {
namespace {

using testing::HasSubstr;

class Mistakes : public testing::Test {
 protected:
  void SetUp() override {
    if (!toolkit_has("cublas_v2.h")) GTEST_SKIP() << "this toolkit has no cuBLAS";
  }

  static const grading::LooseProgram& program() {
    static const grading::LooseProgram only = built("mistakes");
    return only;
  }

  static runs::Execution run(const std::string& name, const protocol::Experiment& experiment) {
    return run_of(program(), name, experiment);
  }

  static int line_marked(const std::string& name) {
    const std::string& source = program().files.at("mistakes.cpp");
    return static_cast<int>(1 + std::ranges::count(source.substr(0, source.find("// " + name + "\n")), '\n'));
  }
};

TEST_F(Mistakes, AreEachFoundOnceAtTheirCall) {
  using enum FindingKind;
  const std::tuple<const char*, FindingKind, const char*> cases[] = {
      {"short_step", api_error,
       "cublasSgemm failed with CUBLAS_STATUS_INVALID_VALUE: lda is 2, but must be at least 8."},
      {"long_step", out_of_bounds,
       "cublasSgemm wrote C as far as element 16 of 'data_', which has 64 bytes."},
      {"far_outside", out_of_bounds,
       "cublasSscal read x as far as element 1073741823 of 'data_', which has 1024 bytes."},
      {"host_array", host_pointer, "cublasSaxpy read x at an address that is not device memory."},
      {"host_list", host_pointer, "cublasSgemmBatched read Aarray at an address that is not device memory."},
      {"freed", use_after_free, "cublasSscal read x in memory that was freed."},
      {"old_result", uninitialized_read, "cublasSgemm added to C at memory[0], which nothing had written"},
      {"part_copied", uninitialized_read, "cublasSnrm2 read x at memory[4], which nothing had written"},
      {"two_streams", race, "The call of cublasSscal reads 'data_'"},
      {"stale_handle", api_error, "the handle was never created, or is destroyed"}};
  for (const auto& [name, kind, message] : cases) {
    std::vector<Finding> findings = checks::audit_safety(run(name, {.check_safety = true})).findings;
    // After a fault, nothing can be freed.
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == leak; });
    ASSERT_EQ(findings.size(), 1) << name;
    EXPECT_EQ(name_of(findings[0].kind), name_of(kind)) << name;
    EXPECT_EQ(findings[0].where.line, line_marked(name)) << name;
    EXPECT_THAT(findings[0].message, HasSubstr(message));
  }
}

TEST_F(Mistakes, AreNotFoundInWhatACallLeavesAloneAndItsWorkIsCounted) {
  const runs::Execution execution = run("sound", {.check_safety = true, .count_efficiency = true});
  EXPECT_THAT(execution.outcome.output, HasSubstr(": 0\ncomputed"));
  EXPECT_TRUE(execution.report.facts.empty());
  EXPECT_EQ(execution.report.launches, 5);
  ASSERT_EQ(execution.report.counts.size(), 1);
  EXPECT_EQ(execution.report.counts[0].warp_instructions, execution.report.warp_instructions);
  EXPECT_GT(execution.report.counts[0].global_store_sectors, 0);
}

TEST_F(Mistakes, AResultIsNotThereBeforeAWait) {
  const runs::Execution execution = run("no_wait", {.check_safety = true});
  EXPECT_EQ(execution.outcome.output, "3 then 6\n");
  EXPECT_THAT(checks::audit_safety(execution).findings,
              testing::Contains(testing::Field(&Finding::kind, FindingKind::missing_wait)));
}

TEST_F(Mistakes, AnyOtherFunctionIsUnsupportedByName) {
  const protocol::RuntimeReport report = run("banded", {}).report;
  ASSERT_EQ(name_of(report.stop), "unsupported");
  EXPECT_THAT(std::get<fact::Unsupported>(report.facts.back().what).detail, HasSubstr("cublasStbsv"));
  EXPECT_EQ(report.facts.back().where.line, line_marked("banded"));
}

TEST_F(Mistakes, ACallIsAKernelInEveryExperiment) {
  EXPECT_THAT(run("sound", {.skip_kernels = true}).outcome.output, HasSubstr("nothing"));
  EXPECT_EQ(name_of(run("sound", {.instruction_budget = 100}).report.stop), "budget");
  const std::vector<protocol::Event> events = run("sound", {.trace = true}).report.events;
  const auto product = std::ranges::find(events, "cublasSgemm", &protocol::Event::name);
  ASSERT_NE(product, events.end());
  EXPECT_EQ(product->call_class, CallClass::library);
  EXPECT_THAT(product->phases, testing::UnorderedElementsAre(Phase::kernel, Phase::first_launch));
  EXPECT_THAT(run("sound", {.trace = true, .failing_sites = {product->site}}).outcome.output,
              HasSubstr(": 13\ncomputed"));
  // A program that ignores a failure must go on exactly as before.
  for (const char* name : {"cublasCreate", "cublasSasum"}) {
    const protocol::SiteId site = std::ranges::find(events, name, &protocol::Event::name)->site;
    EXPECT_THAT(run("sound", {.trace = true, .failing_sites = {site}}).outcome.output,
                HasSubstr(": 0\ncomputed"));
  }
}

}  // namespace
}  // namespace cugrade::libraries
