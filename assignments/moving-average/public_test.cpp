#include <cugrade/test.hpp>

TEST(Example, FiveNumbers) {
  auto run = cugrade::run({.arguments = {"1", "in.txt", "out.txt"}, .files = {{"in.txt", "2 4 9 5 1\n"}}});
  EXPECT_THAT(run.files["out.txt"], cugrade::HasLines("3\n5\n6\n5\n3\n", {.absolute = 0.00005}));
}
