#include "testkit/times.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace cugrade::testkit {
namespace {

TEST(Times, OnlyWhatVariesBetweenRunsIsMarked) {
  const std::vector<std::string> runs = {"7\n1.5\nSum 4 in 2 s\nBest time: 42\nratio inf\n",
                                         "slow by 3\n7\n0.0\nSum 4 in 3 us\nBest time: 42\nratio -nan\n"};
  EXPECT_EQ(with_times_marked("7\n0.2\nSum 4 in 9ms\nBest time: 42\nratio 1.0", runs, Guess::every_number),
            "7\n{time}\nSum 4 in {time}ms\nBest time: 42\nratio {time}\n");
}

TEST(Times, LinesThatTheRunsLackAreLeftToTheGuess) {
  const std::string text = "Best time: 42\nElapsed 0.5\n3 passes in 4 ms\n2.5\n";
  EXPECT_EQ(with_times_marked(text, {}, Guess::nothing), text);
  EXPECT_EQ(with_times_marked(text, {}, Guess::all_but_bare_integers),
            "Best time: 42\nElapsed {time}\n3 passes in {time} ms\n2.5\n");
  EXPECT_EQ(with_times_marked(text, {}, Guess::every_number),
            "Best time: {time}\nElapsed {time}\n{time} passes in {time} ms\n2.5\n");
}

TEST(Times, AReportIsDroppedOnlyIfItCanHoldNoResult) {
  EXPECT_EQ(without_time_reports("Kernel time: {time} ms\nH2D {time} GB/s\n"), "\n\n");
  const std::string kept = "PASSED in {time} ms\nTime for 8: {time} ms\n{time}\nBest time: 42\n";
  EXPECT_EQ(without_time_reports(kept), kept);
}

}  // namespace
}  // namespace cugrade::testkit
