#include "sandbox/warden/fair_clock.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace cugrade::sandbox {
namespace {

/// What a process does with each second of wall time.
struct Habit {
  double runs = 0;
  double waits_for_core = 0;
  bool runnable = false;
  bool held_up = false;
  bool watched = true;
};

/// How and when a process with a limit of 2 s is ended, if that is within 100 s.
std::pair<std::optional<Ending>, long> fate_of(const Habit& habit) {
  constexpr double step = 0.02;
  Usage usage{.runnable = habit.runnable, .held_up = habit.held_up};
  FairClock clock(2, usage);
  double wall = 0;
  for (; wall < 100 && !clock.verdict(); wall += step) {
    usage.running_seconds += habit.runs * step;
    usage.waiting_for_core_seconds += habit.waits_for_core * step;
    clock.advance(step, usage, habit.watched);
  }
  return {clock.verdict(), std::lround(wall)};
}

using testing::Pair;

TEST(FairClock, OnAnIdleMachineItIsTheWallClock) {
  EXPECT_THAT(fate_of({.runs = 1, .runnable = true}), Pair(Ending::time_limit, 2));
  EXPECT_THAT(fate_of({.runs = 8, .runnable = true}), Pair(Ending::time_limit, 2));
  EXPECT_THAT(fate_of({}), Pair(Ending::time_limit, 2));
}

TEST(FairClock, WaitingForACoreIsFree) {
  EXPECT_THAT(fate_of({.runs = 0.1, .waits_for_core = 0.9, .runnable = true}), Pair(Ending::time_limit, 20));
  EXPECT_THAT(fate_of({.waits_for_core = 0.5}), Pair(Ending::time_limit, 4));
}

TEST(FairClock, CrowdingItselfOutGainsNothing) {
  EXPECT_THAT(fate_of({.runs = 2, .waits_for_core = 30, .runnable = true}), Pair(Ending::time_limit, 2));
}

TEST(FairClock, AProcessThatNeverGetsItsTimeIsStarved) {
  EXPECT_THAT(fate_of({.runnable = true}), Pair(Ending::starved, 50));
  EXPECT_THAT(fate_of({.held_up = true}), Pair(Ending::starved, 50));
}

TEST(FairClock, TheCompanionsWorkIsNotTheProcesssOwn) {
  const auto alone_after_a_second = [](Usage each_tenth) {
    FairClock clock(2, {});
    for (int tenth = 1; tenth <= 10; ++tenth) {
      clock.advance(0.1,
                    {.running_seconds = tenth * each_tenth.running_seconds,
                     .companion_seconds = tenth * each_tenth.companion_seconds,
                     .runnable = each_tenth.runnable},
                    true);
    }
    return clock.seconds_alone();
  };
  EXPECT_NEAR(alone_after_a_second({}), 1, 1e-9);
  EXPECT_NEAR(alone_after_a_second({.running_seconds = 0.4, .runnable = true}), 1, 1e-9);
  EXPECT_EQ(alone_after_a_second({.running_seconds = 0.2, .companion_seconds = 0.1, .runnable = true}), 0);
  EXPECT_EQ(alone_after_a_second({.runnable = true}), 0);
}

TEST(FairClock, WhileTheGraderIsSuspendedOnlyRunningCounts) {
  EXPECT_THAT(fate_of({.watched = false}), Pair(std::nullopt, 100));
  EXPECT_THAT(fate_of({.runs = 1, .runnable = true, .watched = false}), Pair(Ending::time_limit, 2));
}

}  // namespace
}  // namespace cugrade::sandbox
