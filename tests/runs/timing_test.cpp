#include "runs/gpu/timing.hpp"

#include <gmock/gmock.h>

#include <future>

#include "runs/gpu/card_lock.hpp"

namespace cugrade::runs {
namespace {

using namespace std::chrono_literals;

/// The reference takes 1 ms each time.
Measurement summary_of(const std::vector<double>& milliseconds, double overhead = 0, double delay = 0) {
  std::vector<Pair> pairs;
  pairs.reserve(milliseconds.size());
  for (const double time : milliseconds) pairs.push_back({time * 1e-3, 1e-3, overhead, 0});
  Measurement measurement;
  summarise(measurement, pairs, delay, [](double ratio) { return std::clamp((4 - ratio) / 2.75, 0.0, 1.0); });
  return measurement;
}

TEST(TimingSummary, OneWildSampleChangesNothing) {
  const Measurement measurement = summary_of({8, 2, 2.01, 2.02, 1.99});
  EXPECT_NEAR(measurement.ratio, 2.01, 1e-9);
  EXPECT_FALSE(measurement.disturbed);
}

TEST(TimingSummary, NoiseMattersOnlyWhereItCouldChangeThePoints) {
  EXPECT_TRUE(summary_of({1, 1.1, 1.5, 2, 3}).disturbed);
  EXPECT_FALSE(summary_of({0.7, 0.8, 1, 1.2, 1.2}).disturbed);
  EXPECT_FALSE(summary_of({5, 6, 9, 20, 30}).disturbed);
}

TEST(TimingSummary, ANeighbourThatDelaysBothHidesTheRatio) {
  EXPECT_TRUE(summary_of({1, 1, 1}, 0, 0.9e-3).disturbed);
  EXPECT_FALSE(summary_of({9, 9, 9}, 0, 0.9e-3).disturbed);
}

TEST(TimingSummary, SoDoesOneThatWasThereForMostPairsOnly) {
  Measurement measurement;
  const Pair delayed{2.6e-3, 2.4e-3}, alone{0.3e-3, 0.1e-3};
  summarise(measurement, {delayed, delayed, delayed, delayed, alone}, 0,
            [](double ratio) { return ratio < 1.25 ? 1 : 0.5; });
  EXPECT_TRUE(measurement.disturbed);
}

TEST(TimingSummary, ARatioSettlesAsPairsAdd) {
  std::vector<Pair> pairs = {{0.99, 1}, {1, 1}, {1.01, 1}};
  EXPECT_FALSE(is_settled(pairs));
  while (pairs.size() < 120) pairs.push_back(Pair(pairs[pairs.size() % 3]));
  EXPECT_TRUE(is_settled(pairs));
}

TEST(TimingSummary, TimeThatTheWorkerDidNotReportIsSuspicious) {
  EXPECT_THAT(summary_of({1, 1, 1}, 2e-3).suspicion, testing::HasSubstr("grader's clock"));
  EXPECT_EQ(summary_of({1, 1, 1}, 50e-6).suspicion, "");
}

TEST(CardLock, TimingWaitsForTheHolderOfTheSameCardOnly) {
  const TemporaryFolder folder;
  const auto take = [&](const char* card) { return CardLock(card, CardLock::Need::timing, folder.path()); };
  std::optional<CardLock> first = take("one");
  EXPECT_TRUE(take("other").is_held());
  auto second = std::async(std::launch::async, take, "one");
  EXPECT_EQ(second.wait_for(100ms), std::future_status::timeout);
  first.reset();
  EXPECT_TRUE(second.get().is_held());
}

TEST(CardLock, ASuspendedHolderBlocksNobodyAndAnyUserCanTakeIt) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const CardLock suspended("one", CardLock::Need::timing, folder.path());
  const Path file = *fs::directory_iterator(folder.path());
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0666));
  fs::last_write_time(file, fs::last_write_time(file) - 10s);
  EXPECT_FALSE(CardLock("one", CardLock::Need::timing, folder.path()).is_held());
}

}  // namespace
}  // namespace cugrade::runs
