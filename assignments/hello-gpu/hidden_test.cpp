#include "greetings.hpp"

TEST(Greetings, MoreBlocksThanThreads) { expect_one_greeting_each(cugrade::random_number(41, 63), 35); }

TEST(Greetings, TheLargestBlock) { expect_one_greeting_each(1, 1024); }

TEST(Waiting, ManyBlocks) { expect_goodbye_last(cugrade::random_number(5, 20), 3); }
