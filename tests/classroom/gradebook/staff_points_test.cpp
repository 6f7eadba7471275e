#include "classroom/example_class.hpp"
#include "score/yaml.hpp"

namespace cugrade::classroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class GivingPoints : public ExampleClass {
 protected:
  void give(const std::string& rows) const { set_staff("student,check,points,reason\n" + rows); }
  std::string grade() const { return grades().at("ann"); }
};

TEST_F(GivingPoints, TotalIsTheWholeScoreWhereACheckOfThatNameIsWorthNothing) {
  set_more_checks("{id: total, kind: safety, points: 0}");
  write({{"in/ann/a.cu", "100"}});
  run();
  for (const auto& [points, expected] : Grades{{"0", "0"}, {"30", "30"}, {"excused", "excused"}}) {
    give("ann,total," + points + ",Copied");
    EXPECT_EQ(grade(), expected);
  }
}

TEST_F(GivingPoints, ATotalThatCouldBeEitherIsHeld) {
  set_more_checks("{id: Total, kind: safety, points: 20}");
  write({{"in/ann/a.cu", "100"}});
  request_.releases = {"all"};
  run();
  for (const auto& [row, expected] : Grades{
           {"total,15", "held"}, {"check:total,15", "115"}, {"rubric:total,15", "15"}, {"total,50", "50"}}) {
    give("ann," + row);
    EXPECT_EQ(grade(), expected) << row;
  }
}

TEST_F(GivingPoints, UnblocksTheChecksThatNeedThemUntilTheRowGoes) {
  set_more_checks(
      "{id: safety, kind: safety, points: 40, needs: tests}, {id: more, kind: safety, points: 7, needs: "
      "safety}, "
      "{id: report, kind: manual, points: 20}");
  write({{"in/ann/a.cu", "0"}});
  run();
  give("ann,tests,100\nann,report,20");
  EXPECT_THAT(reason_for("ann"), HasSubstr("run `cugrade class` again"));
  run();
  EXPECT_THAT(checks_run_, ElementsAre("0:safety", "0:more"));
  EXPECT_EQ(grade(), "167");
  EXPECT_THAT(
      read_file(path("out/feedback/ann.html")),
      testing::AllOf(HasSubstr("100 / 100"), HasSubstr("40 / 40"), HasSubstr(R"(class="total">167 / 167)"),
                     Not(HasSubstr(R"(<tr class="pending)"))));
  EXPECT_EQ(score_from_yaml(read_file(folder().score_of("ann")), "").checks.at(0).score, 0);

  give("ann,tests,50\nann,report,20");
  run();
  EXPECT_THAT(checks_run_, IsEmpty());
  EXPECT_EQ(grade(), "117");
  give("ann,report,20");
  EXPECT_EQ(grade(), "held");
  run();
  EXPECT_EQ(grade(), "20");
}

TEST_F(GivingPoints, AManualCheckOpensOrClosesWhatNeedsItInOneRun) {
  set_more_checks(
      "{id: demo, kind: manual, points: 10}, {id: safety, kind: safety, points: 40, needs: {demo: 0.5}}");
  write({{"in/ann/a.cu", "70"}, {"in/bob/a.cu", "70"}, {"in/cyd/a.cu", "70"}});
  give("ann,demo,5\nbob,demo,4");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "115"}, {"bob", "74"}, {"cyd", "held"}}));
  give("ann,demo,0\nbob,demo,10");
  run();
  EXPECT_EQ(grades(), (Grades{{"ann", "70"}, {"bob", "120"}, {"cyd", "held"}}));
}

TEST_F(GivingPoints, ACheckThatIsWorthNothingIsPassedOrFailedByName) {
  set_more_checks("{id: demo, kind: manual, points: 0}, {id: safety, kind: safety, points: 40, needs: demo}");
  write({{"in/ann/a.cu", "70"}});
  for (const auto& [points, expected] : Grades{{"0", "held"}, {"failed", "70"}, {"passed", "110"}}) {
    give("ann,demo," + points);
    run();
    EXPECT_EQ(grade(), expected) << points;
  }
}

TEST_F(GivingPoints, ACheckThatAnotherNeedStillBlocksIsTriedOnce) {
  set_more_checks(
      "{id: demo, kind: manual, points: 10}, {id: safety, kind: safety, points: 40, needs: [demo, tests]}");
  write({{"in/ann/a.cu", "0"}});
  give("ann,demo,10");
  run();
  run();
  EXPECT_THAT(checks_run_, IsEmpty());
  EXPECT_EQ(grade(), "10");
}

}  // namespace
}  // namespace cugrade::classroom
