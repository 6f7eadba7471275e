#include "measuring.hpp"

TEST(Example, EightNumbers) { expect_numbers_come_back(8); }

TEST(RoundTrip, FourWholeBlocks) { expect_numbers_come_back(1024); }

TEST(Pinned, FourWholeBlocks) { expect_pinned(1024); }

TEST(Arithmetic, CopyOfOneGigabyteInASecond) { expect_bandwidth("copy_bandwidth", 250'000'000, 1000, 1); }

TEST(Arithmetic, KernelOverAMillionInts) { expect_bandwidth("kernel_bandwidth", 1'000'000, 0.02F, 400); }
