#include "report/html_report.hpp"

#include <gmock/gmock.h>

namespace cugrade::report {
namespace {

TEST(HtmlReport, TheTimelineHoldsEachTimerAgainstItsRule) {
  const TimerRule rule{
      .label = "Kernel", .covers = {Phase::h2d, Phase::kernel}, .excludes = {Phase::context}};
  const Assignment assignment{.checks = {{.id = "timing", .spec = FairTimingSpec{.timers = {rule}}}}};
  const Score score{.checks = {{.id = "timing", .timers = {{"Kernel", {Phase::context, Phase::h2d}}}}}};
  EXPECT_THAT(
      for_html(score, assignment, {}),
      testing::ContainsRegex("Kernel</th><td>[^/]*unfair</div></td>(<td></td>)+<td>[^/]*timed</div></td>"
                             "<td></td><td>[^/]*missed"));
}

TEST(HtmlReport, SpeedIsDrawnBesideTheReference) {
  const Score score{.checks = {{.figures = {{"time_ms", 2}, {"reference_ms", 0.5}, {"peak_share", 0.2}}}}};
  EXPECT_THAT(for_html(score, {}, {}),
              testing::ContainsRegex("width:100.0%.*2 ms.*width:25.0%.*0.5 ms.*width:20.0%"));
}

TEST(HtmlReport, StudentTextIsTextEverywhere) {
  const std::string text = "\"><img src=x>";
  const Finding finding{FindingKind::race, {text, 1}, text, text, text, text, {{text, 1}}, {text}, text};
  const Score score{.assignment = text,
                    .submission = {text, text},
                    .findings = {finding},
                    .checks = {{.id = text, .note = text, .timers = {{text}}, .findings = {finding}}}};
  const std::string document = for_html(score, {.title = text}, {{text, text}});
  EXPECT_THAT(document, testing::HasSubstr("<code>&#34;&#62;&#60;img src=x&#62;</code>"));
  EXPECT_THAT(document, testing::Not(testing::HasSubstr("<img")));
}

}  // namespace
}  // namespace cugrade::report
