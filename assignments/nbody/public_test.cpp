#include "pulling.hpp"

// With a softening of 4, bodies that are 3 apart pull as if they were 5 apart: by 3 * mass / 125.
TEST(Example, TwoBodiesOnALine) { expect_accelerations({{0, 0, 0, 125}, {3, 0, 0, 250}}, 4); }

TEST(Small, TwoBodies) { expect_accelerations({{0, 0, 0, 1}, {3, 4, 12, 5}}); }

TEST(Small, RaggedCloud) { expect_accelerations(cloud(300)); }

TEST(Counted, WholeTiles) { expect_accelerations(cloud(1024)); }

TEST(Speed, ThirtyThousandBodies) { expect_accelerations_in_a_cloud_of(1 << 15); }
