#include <gmock/gmock.h>

#include <algorithm>

#include "rubric/course.hpp"
#include "support/errors.hpp"

namespace cugrade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<TodoStep> steps_in(const std::string& lines) {
  const std::string start = "files: a.cu\nchecks: {id: results, kind: manual, points: 1}\nsteps:\n";
  return read_rubric(Field::parse(start + lines, "a.yaml")).steps;
}

TEST(Steps, AListOfOneNeedsNoBrackets) {
  const std::vector<TodoStep> steps = steps_in("  - {title: copy, todo: 3, checks: results, hints: Think.}");
  ASSERT_EQ(steps.size(), 1);
  EXPECT_THAT(steps[0].todos, ElementsAre(3));
  EXPECT_THAT(steps[0].checks, ElementsAre("results"));
  EXPECT_THAT(steps[0].hints, ElementsAre("Think."));
}

TEST(Steps, MistakesAreNamed) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"  - {title: a, checks: result}", "did you mean 'results'"},
      {"  - {title: a, checks: []}", "a.yaml:4: 'checks' must name"},
      {"  - {title: a, checks: results, hint: b}", "did you mean 'hints'"},
      {"  - title: a\n    checks: results\n    hints:\n      - Note: this",
       "a.yaml:7: a hint that holds a colon"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT([&] { steps_in(mistake.first); },
                testing::ThrowsMessage<InputError>(HasSubstr(mistake.second)));
}

TEST(Steps, ThoseOfTheExampleCourseCoverEveryCheckAndNameTheStartersTodos) {
  const Course course(CUGRADE_SOURCE_DIR);
  for (const std::string& name : course.assignment_names()) {
    SCOPED_TRACE(name);
    const Assignment assignment = course.load(name);
    const std::string starter = read_file(assignment.starter_folder / assignment.files.at(0));
    std::vector<std::string> covered;
    for (const TodoStep& step : assignment.steps) {
      EXPECT_FALSE(step.hints.empty()) << step.title;
      for (const std::size_t todo : step.todos)
        EXPECT_THAT(starter, HasSubstr("TODO " + std::to_string(todo)));
      std::ranges::copy(step.checks, std::back_inserter(covered));
    }
    for (const Check& check : assignment.checks) EXPECT_THAT(covered, testing::Contains(check.id));
  }
}

}  // namespace
}  // namespace cugrade
