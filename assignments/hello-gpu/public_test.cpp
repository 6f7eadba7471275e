#include "greetings.hpp"

TEST(Example, TwoBlocksOfTwo) { expect_one_greeting_each(2, 2); }

TEST(Greetings, TwoBlocksOfFour) { expect_one_greeting_each(2, 4); }

// The output alone cannot show who printed it.
TEST(Grid, IsOneLaunchOfThatShape) {
  constexpr std::size_t blocks = 5;
  const std::size_t launches = expect_one_greeting_each(blocks, 230);
  cugrade::hint("Launch once, with <<<blocks, threads>>>, and let each thread print only its own line.");
  EXPECT_LT(launches, blocks);
  const bool greets_from_a_block_of_2000 =
      !sorted_lines("Hello from block", run_with(1, 2000, true).output).empty();
  EXPECT_FALSE(greets_from_a_block_of_2000) << "no card launches so large a block";
}

TEST(Waiting, TwoBlocksOfFour) { expect_goodbye_last(2, 4); }
