#include "protocol/experiment.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "protocol/wire.hpp"
#include "support/errors.hpp"

namespace cugrade::protocol {
namespace {

constexpr std::uint64_t largest_total = std::numeric_limits<std::uint64_t>::max();

TEST(Experiment, KeepsEveryField) {
  const Experiment sent{.seed = largest_total,
                        .instruction_budget = 7,
                        .device_memory_mb = 0,
                        .check_safety = true,
                        .count_efficiency = true,
                        .skip_kernels = true,
                        .trace = true,
                        .failing_sites = {0, 7},
                        .delay = Delay{Phase::h2d, 1e-9 / 3, 5}};
  const Experiment got = decode_experiment(encode(sent));
  EXPECT_EQ(got.seed, largest_total);
  EXPECT_EQ(got.instruction_budget, 7);
  EXPECT_EQ(got.device_memory_mb, 0);
  EXPECT_TRUE(got.check_safety && got.count_efficiency && got.skip_kernels && got.trace);
  EXPECT_EQ(got.failing_sites, sent.failing_sites);
  ASSERT_TRUE(got.delay);
  EXPECT_EQ(got.delay->phase, Phase::h2d);
  EXPECT_EQ(got.delay->seconds, 1e-9 / 3);
  EXPECT_EQ(got.delay->site, 5);
}

TEST(Experiment, ADelayOfDefaultsIsStillADelay) {
  EXPECT_TRUE(decode_experiment(encode(Experiment{.delay = Delay{}})).delay);
  EXPECT_FALSE(decode_experiment(encode(Experiment{})).delay);
}

TEST(Experiment, RefusesOtherText) { EXPECT_THROW(decode_experiment("hello"), GraderError); }

TEST(RuntimeReport, JoinsItsParts) {
  const Event event{
      EventKind::call, "cudaMalloc", CallClass::allocation, 9, {1, 2}, {Phase::context}, 3, 2, 64};
  const Fact race{FindingKind::race, {"a.cu", 4}, fact::Race{.other_line = {"a.cu", 5}}, "a\nb", false, {8}};
  const RuntimeReport report = decode_report(
      encode(RuntimeReport{.events = {event}, .warp_instructions = 5, .launches = 1}) +
      encode(RuntimeReport{.events_complete = false, .facts = {race}, .stop = Stop::budget}) +
      encode(RuntimeReport{.counts = {{.kernel = "k", .bank_conflicts = 31}}, .warp_instructions = 6}));
  ASSERT_EQ(report.events.size(), 1);
  EXPECT_THAT(report.events[0], testing::FieldsAre(event.kind, event.name, event.call_class, event.site,
                                                   event.stack, event.phases, 3, 2, 64, event.launch));
  EXPECT_FALSE(report.events_complete);
  ASSERT_EQ(report.facts.size(), 1);
  EXPECT_EQ(to_wire(report.facts[0]), to_wire(race));
  EXPECT_EQ(report.facts[0].stack, HostStack{8});
  EXPECT_EQ(report.counts.at(0).bank_conflicts, 31);
  EXPECT_EQ(report.warp_instructions, 11);
  EXPECT_EQ(report.launches, 1);
  EXPECT_EQ(report.stop, Stop::budget);
}

TEST(RuntimeReport, IsWholeOnlyIfItEndsWithTheMark) {
  const std::string part = encode(RuntimeReport{.launches = 1});
  const std::string whole = part + encode(RuntimeReport{.is_whole = true});
  EXPECT_TRUE(decode_report(whole).is_whole);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const RuntimeReport cut = decode_report(whole.substr(0, size));
    EXPECT_FALSE(cut.is_whole) << size;
    EXPECT_EQ(cut.launches, size < part.size() ? 0 : 1);
  }
  const std::string spoilt_records[] = {whole + part, whole + "x", "x" + whole, part + to_wire(part) + whole};
  for (const std::string& spoilt : spoilt_records) EXPECT_FALSE(decode_report(spoilt).is_whole);
}

TEST(RuntimeReport, RefusesAKindWithNoName) {
  const auto count_with = [](FindingKind kind) {
    return decode_report(encode(RuntimeReport{.facts = {{.kind = kind}}})).facts.size();
  };
  EXPECT_EQ(count_with(FindingKind::race), 1);
  EXPECT_EQ(count_with(static_cast<FindingKind>(names_of(FindingKind{}).size())), 0);
}

TEST(RuntimeReport, BoundsTotalsAndLists) {
  const std::string part =
      encode(RuntimeReport{.events = std::vector<Event>(longest_list / 4 + 1), .launches = largest_total});
  const RuntimeReport report = decode_report(part + part + part + part);
  EXPECT_EQ(report.launches, largest_total);
  EXPECT_EQ(report.events.size(), longest_list);
  EXPECT_FALSE(report.events_complete);
}

TEST(RuntimeReport, RefusesAReasonBeyondTheLast) {
  const auto count_with = [](int reason) {
    const Fact refused{.what = fact::RefusedCall{static_cast<fact::Reason>(reason)}};
    return decode_report(encode(RuntimeReport{.facts = {refused}})).facts.size();
  };
  EXPECT_EQ(count_with(static_cast<int>(fact::Reason::last)), 1);
  EXPECT_EQ(count_with(static_cast<int>(fact::Reason::last) + 1), 0);
}

}  // namespace
}  // namespace cugrade::protocol
