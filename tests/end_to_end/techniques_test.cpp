// `uses` and runaways, from a rubric to a score. They share one program, to spare a compile.

#include "end_to_end/trial.hpp"

namespace cugrade {
namespace {

const CheckScore& of_the_ways(const std::string& id) {
  static const Score score = [] {
    checks::Settings settings = trial_settings(std::nullopt);
    settings.spares_faults_of_the_course = false;
    return grade_trial(trial_assignment("techniques"), settings);
  }();
  return check_named(score, id);
}

auto has_finding_at(FindingKind kind, const std::string& source) {
  return testing::Contains(testing::AllOf(testing::Field(&Finding::kind, kind),
                                          testing::Field(&Finding::source, testing::HasSubstr(source))));
}

TEST(UsesCheck, EachRequirementHasAShare) {
  for (const char* id : {"tiled", "cub", "graph", "thrust-wanted"}) EXPECT_EQ(of_the_ways(id).score, 1) << id;
  EXPECT_EQ(of_the_ways("half").score, 0.5);
}

TEST(UsesCheck, WhatTheResultsDoNotNeedEarnsNothing) {
  EXPECT_EQ(of_the_ways("show").status, CheckStatus::failed);
  EXPECT_THAT(of_the_ways("show").findings, has_finding_at(FindingKind::technique, "atomicAdd(spare"));
}

TEST(UsesCheck, ForbidsOnlyWhatRuns) {
  EXPECT_EQ(of_the_ways("baseline").score, 1);
  EXPECT_EQ(of_the_ways("banned").status, CheckStatus::failed);
  EXPECT_THAT(of_the_ways("thrust").findings,
              has_finding_at(FindingKind::forbidden_library, "thrust::for_each"));
}

TEST(Runaway, IsChargedAtItsLoop) {
  for (const char* id : {"prints", "launches", "allocates"})
    EXPECT_EQ(of_the_ways(id).status, CheckStatus::failed) << id;
  EXPECT_THAT(of_the_ways("launches").findings, has_finding_at(FindingKind::timeout, "\"launches\""));
  EXPECT_THAT(of_the_ways("allocates").findings, has_finding_at(FindingKind::timeout, "\"allocates\""));
}

TEST(HostOverrun, IsFoundAfterManySmallAllocationsHaveComeAndGone) {
  EXPECT_THAT(of_the_ways("late").findings,
              has_finding_at(FindingKind::out_of_bounds, "cudaMemcpy(data, small"));
}

}  // namespace
}  // namespace cugrade
