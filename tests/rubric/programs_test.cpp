#include <gmock/gmock.h>

#include "rubric/case_files.hpp"
#include "rubric/course.hpp"
#include "rubric/programs.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::UnorderedElementsAre;

class LoadedRubric : public testing::Test {
 protected:
  LoadedRubric() { write_files(folder_.path(), {{"reference/lab/a.cu", ""}, {"starter/lab/a.cu", ""}}); }

  void add(const std::string& part, std::initializer_list<std::string> names) const {
    for (const std::string& name : names)
      write_files(folder_.path() / part / "lab", {{name, "text of " + name}});
  }

  Assignment load(const std::string& text) const {
    write_files(folder_.path(), {{"assignments/lab/assignment.yaml", text}});
    return Course(folder_.path()).load("lab");
  }

  std::string refusal_of(const std::string& text) const {
    try {
      load(text);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  static std::string with_cases(const std::string& cases) {
    return "files: a.cu\nsupplied: data\nchecks: {id: r, kind: tests, points: 1, cases: " + cases + "}";
  }

  static const std::vector<ProgramCase>& cases_in(const Assignment& assignment) {
    return selection_of(assignment.checks.front())->cases;
  }

  const std::string any_check_ = "\nchecks: {id: m, kind: manual, points: 1}";

 private:
  TemporaryFolder folder_;
};

TEST_F(LoadedRubric, EachProgramIsAnAssignmentOfItsOwn) {
  add("starter", {"b.cu", "both.cu", "lab.h", "main.cpp"});
  const Assignment lab = load(R"(
programs:
  one: {files: [a.cu, both.cu]}
  Two: {files: [b.cu, both.cu], supplied: main.cpp, build: {flags: -O3, architecture: 90}, limits: {seconds: 3}}
supplied: lab.h
build: {flags: -DN=1, architecture: 80}
checks:
  - {id: first, kind: tests, program: one, points: 1}
  - {id: second, kind: safety, program: two, points: 1, needs: first}
  - {id: prose, kind: manual, points: 1})");
  EXPECT_THAT(lab.files, ElementsAre("a.cu", "both.cu", "b.cu"));
  const Assignment &one = programs_of(lab)[0], &two = program_of(lab, lab.checks[1]);
  EXPECT_THAT(one.supplied, ElementsAre("lab.h"));
  EXPECT_THAT(one.build.flags, ElementsAre("-DN=1", "-arch=sm_80"));
  EXPECT_EQ(two.program, "Two");
  EXPECT_THAT(two.supplied, ElementsAre("lab.h", "main.cpp"));
  EXPECT_THAT(two.build.flags, ElementsAre("-DN=1", "-O3", "-arch=sm_90"));
  EXPECT_EQ(two.limits.seconds, 3);
  EXPECT_THAT(two.checks, ElementsAre(testing::Field(&Check::id, "second")));
}

TEST_F(LoadedRubric, MistakesAboutProgramsAreNamed) {
  const std::string two = "programs: {one: {files: a.cu}, two: {files: a.cu}}\n";
  EXPECT_THAT(refusal_of(two + "checks: {id: a, kind: tests, points: 1}"),
              HasSubstr(":2: say which program"));
  EXPECT_THAT(refusal_of(two + "checks: {id: a, kind: tests, points: 1, program: tow}"),
              HasSubstr("mean 'two'"));
  EXPECT_THAT(refusal_of(two + "files: a.cu" + any_check_), HasSubstr("each program has its own 'files'"));
  EXPECT_THAT(refusal_of("programs: {a_b: {files: a.cu}, A-B: {files: a.cu}}" + any_check_),
              HasSubstr("name of its own"));
  EXPECT_THAT(refusal_of("programs: {a: {files: a.cu}, b: {files: b.cu, supplied: a.cu}}" + any_check_),
              HasSubstr("in both"));
}

TEST_F(LoadedRubric, FoldersAndPatternsAreSortedIntoCodeAndData) {
  add("starter",
      {"lib/x.cpp", "lib/deep/x.h", "lib/.git/HEAD", "lib/x.cpp~", "more.cu", "data/0/in.raw", "t.txt"});
  const Assignment lab = load("files: a.cu\nsupplied: [lib/, '*.cu', ./data, t.txt]" + any_check_);
  EXPECT_THAT(lab.supplied, UnorderedElementsAre("lib/x.cpp", "lib/deep/x.h", "more.cu", "t.txt"));
  EXPECT_THAT(lab.library, UnorderedElementsAre("lib/x.cpp", "lib/deep/x.h"));
  EXPECT_THAT(lab.data, ElementsAre("data/0/in.raw", "t.txt"));
  EXPECT_THAT(refusal_of("files: a.cu\nsupplied: dta/" + any_check_), HasSubstr(":2: 'supplied' names dta/"));
  EXPECT_THAT(refusal_of("files: a.cu\nsupplied: [../x]" + any_check_), HasSubstr("inside its folder"));
  EXPECT_THAT(refusal_of("files: a.cu\nsupplied: [*.h]" + any_check_),
              HasSubstr("put quotes around a pattern"));
}

TEST_F(LoadedRubric, ACaseForEachFolderDoesNotSeeWhatItExpects) {
  add("starter", {"data/2/in", "data/2/out", "data/10/in", "data/10/out", "data/README"});
  const Assignment lab =
      load(with_cases("{for_each: data/*, arguments: -i=$each/in, output: {file: $each/out}}"));
  ASSERT_EQ(cases_in(lab).size(), 2);
  const ProgramCase& last = cases_in(lab).back();
  EXPECT_EQ(last.name, "data/10");
  EXPECT_THAT(last.arguments, ElementsAre("-i=data/10/in"));
  EXPECT_EQ(read_file(last.output->file), "text of data/10/out");
  EXPECT_THAT(last.data, ElementsAre(Key("data/10/in")));
  EXPECT_THAT(lab.data, UnorderedElementsAre("data/README", "data/2/in", "data/10/in"));
  EXPECT_THAT(refusal_of(with_cases("{for_each: sets/*}")), HasSubstr("matches 'sets/*'"));
  EXPECT_THAT(refusal_of(with_cases("{for_each: data/*, name: same}")),
              HasSubstr("two cases are named 'same'"));
}

TEST_F(LoadedRubric, WhatOnlyHiddenCasesUseIsNobodyElsesData) {
  add("starter", {"data/0/in", "data/1/in"});
  add("assignments", {"more/7.in", "more/7.key"});
  const Assignment lab =
      load(with_cases(R"([{for_each: data/0}, {for_each: data/*, name: h-$each, hidden: true},
                                             {for_each: more/*.in, arguments: $stem.key, hidden: true}])"));
  EXPECT_THAT(lab.data, ElementsAre("data/0/in"));
  EXPECT_THAT(lab.hidden_data, ElementsAre("data/1/in"));
  EXPECT_THAT(cases_in(lab).back().data, ElementsAre(Key("more/7.in"), Key("more/7.key")));
}

TEST_F(LoadedRubric, ASmallRunReadsItsInputFromFiles) {
  add("starter", {"in.txt"});
  add("assignments", {"mask.txt"});
  const Assignment lab = load(
      "files: a.cu\nchecks: {id: e, kind: safety, points: 1, input: {file: in.txt}, files: {m: {file: "
      "mask.txt}}}");
  EXPECT_EQ(small_run_of(lab.checks.front())->input, "text of in.txt");
  EXPECT_EQ(small_run_of(lab.checks.front())->files.at("m"), "text of mask.txt");
  EXPECT_THAT(lab.data, IsEmpty());
}

}  // namespace
}  // namespace cugrade
