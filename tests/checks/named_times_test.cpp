#include "checks/named_times.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace cugrade::checks {
namespace {

using testing::ElementsAre;

FairTimingSpec spec_with_timers(const std::string& timers) {
  Fields fields(Field::parse("timers: " + timers, "rubric"));
  return read_fair_timing_spec(fields);
}

/// The values that the first timer may mean. In the output, 1 times the upload, 2 the kernel and 3 both.
std::vector<double> times_meant(const std::string& timers, const std::string& output) {
  std::vector<Reading> readings;
  for (const PrintedNumber& number : numbers_in(output)) {
    const bool is_a_time = number.value < 4;
    const double upload = is_a_time && number.value != 2 ? 1 : 0,
                 kernel = is_a_time && number.value != 1 ? 1 : 0;
    readings.push_back({number, {{Phase::h2d, upload}, {Phase::kernel, kernel}}});
  }
  const FairTimingSpec spec = spec_with_timers(timers);
  std::vector<double> values;
  for (const Reading* reading : readings_for(spec.timers.front(), spec, readings))
    values.push_back(reading->number.value);
  return values;
}

TEST(NamedTimes, AnyOfSeveralLabelsWillDo) {
  const std::string timers =
      "[{label: [kernel, gemm time], covers: kernel}, {label: [upload, copy], covers: h2d}]";
  EXPECT_THAT(times_meant(timers, "Kernel: 2\nUpload: 1"), ElementsAre(2));
  EXPECT_THAT(times_meant(timers, "GPU gemm time 2\ncopy before the kernel 1"), ElementsAre(2));
  EXPECT_THAT(times_meant(timers, "Compute: 2"), ElementsAre());
}

TEST(NamedTimes, APositionCountsOnlyTimes) {
  EXPECT_THAT(times_meant("{position: 2, covers: kernel}", "512,1,2,3,64"), ElementsAre(2));
  EXPECT_THAT(times_meant("{position: -1, covers: kernel}", "512,1,2,3,64"), ElementsAre(3));
  EXPECT_THAT(times_meant("{position: 4, covers: kernel}", "512,1,2,3,64"), ElementsAre());
  EXPECT_THAT(times_meant("{label: took, position: 1, covers: kernel}", "all 3\ntook 1\ntook 2"),
              ElementsAre(1));
}

TEST(NamedTimes, AnyPositionOffersTheNearestFirst) {
  EXPECT_THAT(times_meant("{position: any, covers: kernel, excludes: h2d}", "1 2 3"), ElementsAre(2, 3, 1));
}

TEST(NamedTimes, ATimerMustBeNamedSomehow) {
  EXPECT_EQ(spec_with_timers("{position: -2, covers: kernel}").timers.at(0).label, "time 2 from the end");
  for (const char* timer :
       {"{covers: kernel}", "{position: 0, covers: kernel}", "{position: 1st, covers: kernel}"})
    EXPECT_THROW(spec_with_timers(timer), InputError) << timer;
}

}  // namespace
}  // namespace cugrade::checks
