#include <gmock/gmock.h>

#include <numeric>

#include "device/scripted_guest.hpp"

namespace cugrade::device {
namespace {

using namespace protocol;

std::string honest(bool is_traced = false) {
  const std::vector<std::string> steps = honest_script(is_traced);
  return std::accumulate(steps.begin(), steps.end(), std::string());
}

TEST(Device, ServesEveryCommandOfAnHonestGuest) {
  const RuntimeReport report = serve_script(honest(true), {.trace = true}).report;
  EXPECT_TRUE(report.is_whole);
  EXPECT_EQ(report.stop, Stop::none);
  EXPECT_GE(report.events.size(), std::variant_size_v<Command>);
  EXPECT_THAT(report.events, testing::Each(testing::Field(&Event::result, 0)));
  EXPECT_EQ(report.kernels, (KernelCounts{{"cublasSgemm", 5}, {"mark", 1}}));
  EXPECT_GT(report.warp_instructions, 0);
}

TEST(Device, RepliesAlikeWhetherItChecksCountsOrSkips) {
  const Served plain = serve_script(honest(), {});
  const Served checked = serve_script(honest(), {.check_safety = true});
  const Served counted = serve_script(honest(), {.instruction_budget = 1000, .count_efficiency = true});
  const Served skipped = serve_script(honest(), {.skip_kernels = true});
  EXPECT_TRUE(plain.report.facts.empty());
  EXPECT_FALSE(checked.report.facts.empty());
  EXPECT_FALSE(counted.report.counts.empty());
  EXPECT_EQ(skipped.report.warp_instructions, 0);
  for (const Served& served : {checked, counted, skipped}) EXPECT_TRUE(served.replies == plain.replies);
}

TEST(Device, LeavesAWholeRecordWhereverTheGuestEnds) {
  const std::string script = honest();
  for (std::size_t size = 0; size < script.size(); size += 13) {
    const RuntimeReport report = serve_script(script.substr(0, size), {.check_safety = true}).report;
    EXPECT_TRUE(report.is_whole && report.stop == Stop::none) << size;
  }
}

TEST(Device, FindsABreachSuspicious) {
  const std::string breaches[] = {
      "not a message",
      std::string(4, '\0'),
      framed(Resume{}),
      framed(ReadClock{}),
      framed(AddBinary{1}),
      framed(AddSymbol{.binary = 99}),
      framed(Call{Launch{2, {}, "short"}}),
      framed(Call{Copy{.size = {1, 1ULL << 60, 1}}}),
      framed(DeclareArgument{12345}),
      framed(Call{HostFunction{}}) + framed(Call{Synchronize{}}) + framed(Call{Reset{}}),
  };
  for (const std::string& breach : breaches) {
    const RuntimeReport report = serve_script(honest() + breach, {}).report;
    ASSERT_EQ(report.stop, Stop::breach) << &breach - breaches;
    EXPECT_EQ(report.facts.back().kind, FindingKind::suspicious);
    EXPECT_TRUE(report.is_whole);
  }
}

}  // namespace
}  // namespace cugrade::device
