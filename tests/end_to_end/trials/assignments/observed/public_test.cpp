#include <cugrade/test.hpp>

namespace {

void expect_transposed(const std::string& name, int n) {
  const auto in = cugrade::random<float>(n * n);
  auto out = cugrade::output<float>(n * n);
  std::vector<float> expected(n * n);
  for (int i = 0; i < n * n; ++i) expected[i] = in[i % n * n + i / n];
  cugrade::call_on_device(name, in, out, n);
  EXPECT_THAT(out, cugrade::Equals(expected));
}

/// Only the first 100 elements of the output count.
void expect_copied_from_the_host(const std::string& name, int room = 100) {
  const auto in = cugrade::random<float>(100);
  auto out = cugrade::output<float>(room);
  cugrade::call(name, in, out, 100);
  EXPECT_THAT(std::vector<float>(out.begin(), out.begin() + 100), cugrade::Equals(in));
}

}  // namespace

TEST(Tiled, Square) { expect_transposed("tiled", 64); }
TEST(Naive, Square) { expect_transposed("naive", 64); }
TEST(Wrong, Square) { expect_transposed("only_copies", 64); }
TEST(Careless, Ragged) { expect_transposed("careless", 31); }
TEST(Careless, AlsoRagged) { expect_transposed("careless", 30); }
TEST(Crash, Square) { expect_transposed("through_null", 32); }
TEST(Missing, Square) { expect_transposed("never_written", 32); }
TEST(Driver, Right) { expect_transposed("with_the_driver", 32); }
TEST(Driver, Careless) { expect_transposed("with_the_driver", 31); }
TEST(Host, Early) { expect_copied_from_the_host("reads_early"); }
TEST(Host, LongUpload) { expect_copied_from_the_host("uploads_too_much"); }
TEST(Host, ShortGrid) { expect_copied_from_the_host("rounds_down"); }
TEST(Host, UnusedTail) { expect_copied_from_the_host("downloads_a_tail", 128); }

TEST(Tiled, Large) {
  cugrade::large_test();
  expect_transposed("tiled", 4096);
}
