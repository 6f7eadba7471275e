#include "stepping.hpp"

// 3 goes to 10, 5, 16, 8, 4, 2 and 1, which is seven steps.
TEST(Example, OneToSix) { expect_steps({1, 2, 3, 4, 5, 6}); }

TEST(Small, WholePieces) { expect_steps_of(2048, 1000); }

TEST(Small, ShortLastPiece) { expect_steps_of(3001, 100'000); }

TEST(Watched, HundredThousand) { expect_steps_of(100'000, 5); }
