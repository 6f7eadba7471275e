#include "pulling.hpp"

TEST(Small, NothingThenOneThenThree) {
  for (const int n : {0, 1, 3}) expect_accelerations(cloud(n));
}

TEST(Small, OnePastATile) { expect_accelerations(cloud(257, -0.5F), 0.2F); }

TEST(Small, TwoBodiesInOnePlace) {
  std::vector<float4> bodies = cloud(33);
  bodies.back() = bodies.front();
  expect_accelerations(bodies);
}

TEST(Small, FarFromTheOrigin) {
  cugrade::hint("These bodies are near each other and far from the origin. Subtract first, then square.");
  expect_accelerations(cloud(100, 1000));
}

TEST(Large, MoreBodiesThanSharedOrConstantMemoryHolds) {
  cugrade::large_test();
  expect_accelerations_in_a_cloud_of(4100);
}
