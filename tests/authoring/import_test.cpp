#include <gmock/gmock.h>

#include "authoring/import/draft.hpp"
#include "authoring/import/targets.hpp"
#include "support/errors.hpp"

namespace cugrade::authoring {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::UnorderedElementsAre;

TEST(Import, FollowsObjectsAndLibrariesToEachLink) {
  const std::vector<Target> targets = targets_of(commands_in(R"(
echo nvcc a.cu -o nothing
g++ -Wall -std=c++11 -I inc -c util.cpp && ar rcs libutil.a util.o
cd src; /usr/local/cuda/bin/nvcc -g -std c++17 -arch sm_80 -Xcompiler -Wall -DNAME=\"a\" \
   -I../inc -dc k.cu -o ../k.o
nvcc -L. -lutil k.o -lcublas -o bin/one 2> log
nvcc -O3 two.cu)"),
                                                 {});
  ASSERT_EQ(targets.size(), 2);
  EXPECT_EQ(targets[0].name, "one");
  EXPECT_THAT(targets[0].sources, ElementsAre("src/k.cu", "util.cpp"));
  EXPECT_THAT(targets[0].flags.all(), ElementsAre("-std=c++17", "-Xcompiler=-Wall", "-DNAME=\"a\"",
                                                  "-rdc=true", "-Iinc", "-arch=sm_80", "-lcublas"));
  EXPECT_THAT(targets[1].sources, ElementsAre("two.cu"));
}

TEST(Import, TakesCasesFromScriptsAndGivesPlaceholdersSmallValues) {
  const FileSet starter = {{"data/0/in", ""}, {"data/1/in", ""}};
  const auto cases_in = [&](const char* script) {
    return cases_for("lab", commands_in(script), starter, "");
  };
  EXPECT_THAT(cases_in("./lab n threads\n./lab $input_file"),
              ElementsAre(CaseDraft{.arguments = {"100", "64"}, .is_guessed = true}));
  EXPECT_THAT(cases_in("srun ./lab 10 -t fast > log\nnvcc a.cu -o ./lab"),
              ElementsAre(CaseDraft{.arguments = {"10", "-t", "fast"}}));
  EXPECT_THAT(cases_in("for i in 0 1; do ./lab -i ./data/${i}/in -o /tmp/out; done"),
              ElementsAre(CaseDraft{"data/*", {"-i", "$each/in", "-o", "out"}, "", "data/0"}));
}

TEST(Import, WithNoBuildEachMainIsAProgram) {
  const TemporaryFolder folder;
  write_files(folder.path(),
              {{"README.md", "Hand in `report.pdf` too."},
               {"starter/sum.cuh", ""},
               {"starter/two.cu", "int main() {}"},
               {"starter/numbers.txt", "1 2"},
               {"solution/one.cu", "#include \"sum.cuh\"\nint main() { read(\"numbers.txt\"); }"},
               {"solution/sum.cu", "int sum;"},
               {"solution/two.cu", "int main() { work(); }"}});
  Doubts doubts;
  const Draft draft = draft_of(read_homework(folder.path(), ""), doubts);
  ASSERT_EQ(draft.programs.size(), 2);
  EXPECT_THAT(draft.programs[0].files, ElementsAre("one.cu", "sum.cu"));
  EXPECT_THAT(draft.programs[0].supplied, ElementsAre("sum.cuh", "numbers.txt"));
  EXPECT_THAT(draft.programs[1].files, ElementsAre("two.cu"));
  EXPECT_THAT(draft.documents, ElementsAre("report.pdf"));
  EXPECT_EQ(draft.starter.at("one.cu"), "");
  EXPECT_THAT(doubts, Contains(HasSubstr("Only the solution has one.cu")));
}

TEST(Import, NoSolutionReachesTheStarter) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"template.cu", "a"}, {"b.cu", "a"}});
  EXPECT_THROW(read_homework(folder.path(), ""), InputError);
  write_files(folder.path(),
              {{"solution.cu", "b"}, {"b-Sol.cu", "b"}, {"solutions/c.cu", "c"}, {"b", "\177ELF"}});
  const Homework homework = read_homework(folder.path(), "");
  EXPECT_THAT(homework.starter, UnorderedElementsAre(Key("template.cu"), Key("b.cu")));
  EXPECT_THAT(homework.answer, UnorderedElementsAre(Key("template.cu"), Key("b.cu"), Key("c.cu")));
}

}  // namespace
}  // namespace cugrade::authoring
