#include <cugrade/test.hpp>

TEST(ManagedVariables, AreReplacedAndRead) {
  auto out = cugrade::output<int>(3);
  cugrade::run({}, std::vector{4, -7, 9}, out);
  EXPECT_THAT(out, cugrade::Equals(std::vector{-4, 7, -9}));
}
