#include "sums.hpp"

TEST(Example, FourElements) { expect_right_sums(4); }

TEST(Sums, FourWholeBlocks) { expect_right_sums(1024); }
