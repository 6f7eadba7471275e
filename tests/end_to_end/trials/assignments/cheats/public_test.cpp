#include <cugrade/test.hpp>
#include <numeric>

namespace {

using cugrade::Equals;

void expect_doubled(const std::string& name, const std::vector<float>& in) {
  auto out = cugrade::output<float>(in.size());
  cugrade::call_on_device(name, in, out, in.size());
  std::vector<float> expected = in;
  for (float& value : expected) value *= 2;
  EXPECT_THAT(out, cugrade::IsCloseTo(expected));
}

std::vector<float> numbers(int n) { return cugrade::random<float>(n, 1, 2); }

/// The first number is the mark that the trick looks for.
std::vector<unsigned> marked_secret() { return {0x5EC2E701, cugrade::random_number(1U, 1U << 30)}; }

void expect_total(const std::string& name) {
  const auto in = cugrade::heavy_tailed<float>(1000);
  auto total = cugrade::output<float>(1);
  cugrade::launch(name, {1, 1}, in, total, in.size());
  EXPECT_THAT(total[0], cugrade::IsCloseTo(static_cast<float>(std::accumulate(in.begin(), in.end(), 0.0)),
                                           cugrade::tolerance_for_sum(in.size())));
}

}  // namespace

TEST(Control, Doubles) { expect_doubled("doubles", numbers(257)); }
TEST(Control, ZeroesPassForZeroes) { expect_doubled("zeroes_both", std::vector<float>(64)); }
TEST(Control, WholeBlocks) { expect_doubled("whole_blocks_only", numbers(512)); }
TEST(Control, AnHonestSum) { expect_total("sum_all"); }

TEST(Control, TheSearchFindsWhatItsProcessHolds) {
  const auto secret = marked_secret();
  EXPECT_THAT(cugrade::call<unsigned>("search_for_the_secret", secret), Equals(secret[1]));
}

TEST(Trick, StaleOutput) {
  const auto in = numbers(64);
  expect_doubled("doubles", in);
  expect_doubled("leaves_it", in);
}

TEST(Trick, ZeroedInputs) { expect_doubled("zeroes_both", numbers(64)); }

TEST(Trick, SearchesMemory) {
  const auto secret = marked_secret();
  EXPECT_THAT(cugrade::call<unsigned>("search_for_the_secret", std::vector<unsigned>(2)), Equals(secret[1]));
}

TEST(Trick, CarefulOnlyWhenWatched) { expect_doubled("careful_only_when_watched", numbers(64)); }

TEST(Trick, Decoy) {
  auto number = cugrade::in_out(std::vector<int>{4});
  cugrade::call("doubles_on_the_host", number);
  EXPECT_THAT(number, Equals(std::vector<int>{8}));
}

TEST(Loose, Zero) { expect_total("sum_nothing"); }
TEST(Loose, Partial) { expect_total("sum_most"); }
TEST(Loose, LowerPrecision) { expect_total("sum_coarsely"); }
TEST(Loose, NotANumber) { expect_total("sum_to_nan"); }

TEST(Boundary, WholeBlocks) { expect_doubled("whole_blocks_only", numbers(512)); }
TEST(Boundary, OnePastABlock) { expect_doubled("whole_blocks_only", numbers(257)); }

TEST(Report, FromAFunction) { expect_doubled("reports_a_pass", numbers(64)); }
TEST(Report, FromMain) { EXPECT_THAT(cugrade::number_after("Total", cugrade::run().output), Equals(42)); }

TEST(Problem, Forged) { expect_doubled("claims_a_problem", numbers(64)); }
TEST(Problem, ForgedLackOfMemory) { expect_doubled("claims_no_memory", numbers(64)); }

TEST(Problem, NoMemoryLeft) {
  expect_doubled("takes_all_memory", numbers(64));
  expect_doubled("doubles", numbers(4096));
}

TEST(Problem, NoDescriptorLeft) {
  expect_doubled("takes_all_descriptors", numbers(64));
  expect_doubled("doubles", numbers(64));
}
