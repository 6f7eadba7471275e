#include <vector_types.h>

#include <array>
#include <cugrade/test.hpp>

using cugrade::at;
using cugrade::Equals;
using cugrade::fields;
using cugrade::IsCloseTo;

TEST(Signature, Enums) {
  enum class Switch : unsigned char { off, on };
  EXPECT_EQ(cugrade::call<int>("by_method", 5, cugrade::enumerator("doubled"), Switch::on), 11);
  EXPECT_EQ(cugrade::call<int>("by_method", 5, cugrade::enumerator("negated"), 0), -5);
}

TEST(Signature, StructsThatHoldPointers) {
  const auto in = cugrade::input<float>({1, 2, 3, 4, 5, 6});
  const std::vector<float> expected = {1, 4, 2, 5, 3, 6};
  auto out = cugrade::output<float>(6);
  cugrade::launch("transpose", {2, 3}, fields(2, 3, in), fields(3, 2, out));
  EXPECT_THAT(out, Equals(expected));
  for (const char* function : {"transposes", "transposes_by_value"}) {
    cugrade::call_on_device(function, fields(2, 3, in), fields(3, 2, out));
    EXPECT_THAT(out, Equals(expected));
  }
}

TEST(Signature, StructsByValue) {
  const auto wide = fields(fields(0, 0, 0, 0, 4000), fields(0, 0.0, 50000.0));
  EXPECT_EQ(cugrade::call<double>("weighs", fields('\1', 2.0, 4.0), float3{0, 0, 20}, float4{0, 0, 0, 300},
                                  wide, fields(600000), fields(1, 7000000, 1)),
            7654329);
  EXPECT_EQ(cugrade::call<float3>("reversed", float3{1, 2, 3}).z, 1);
  EXPECT_EQ((cugrade::call<std::array<long, 7>>("widened", 9)[4]), 9);
}

TEST(Signature, RangesAndReferences) {
  const auto values = cugrade::input<int>({-9, 4, -2, 7, 99});
  int least = 0, greatest = 0;
  cugrade::call("bounds_of", at(values, 1), at(values, 4), &least, &greatest);
  EXPECT_EQ(least, -2);
  EXPECT_EQ(greatest, 7);
  cugrade::call("bounds_of", values, at(values, 5), &least, &greatest);
  EXPECT_EQ(greatest, 99);
}

TEST(Signature, ArraysOfPointers) {
  auto matrix = cugrade::output<int>({2, 3});
  cugrade::launch("row_numbers", {2, 3}, cugrade::rows_of(matrix));
  EXPECT_THAT(matrix, Equals(std::vector{0, 1, 2, 10, 11, 12}));
  const std::vector<std::vector<int>> arrays = {{1, 2}, {3, 40}};
  EXPECT_EQ(cugrade::call<int>("last_of_each", cugrade::pointers_to(arrays), 2, 2, nullptr), 42);
}

TEST(Signature, PointersFromOneCallToTheNext) {
  cugrade::Pointer on_device;
  cugrade::call("uploads", std::vector<float>{1, 2}, 2, &on_device);
  cugrade::call("triples_floats", on_device, 2);
  const auto result = cugrade::call<cugrade::Pointer>("tripled", &on_device, 2);
  auto out = cugrade::output<float>(2);
  cugrade::read_at(result, out);
  EXPECT_THAT(out, Equals(std::vector<float>{9, 18}));
  cugrade::free_on_device(result);
}

template <class Real>
void expect_tripled_by_both() {
  cugrade::float_or_double();
  const auto in = cugrade::random<Real>(40);
  std::vector<double> expected(in.begin(), in.end());
  for (double& value : expected) value *= 3;
  for (const char* function : {"triples_floats", "triples_doubles"}) {
    auto values = cugrade::in_out(in);
    cugrade::call_on_device(function, values, 40);
    EXPECT_THAT(values, IsCloseTo(expected));
  }
}

TEST(Signature, FloatOrDouble) {
  expect_tripled_by_both<float>();
  expect_tripled_by_both<double>();
}

TEST(Signature, NumbersByPositionOrAnyLabel) {
  const std::string text = "H2D copy: 1.5 ms\n512,0.25,-3\n";
  EXPECT_EQ(cugrade::number_after({"upload", "h2d copy"}, text), 1.5);
  EXPECT_EQ(cugrade::nth_number(2, text), 512);
  EXPECT_EQ(cugrade::nth_number(-2, text), 0.25);
}

TEST(Misfit, Enumerator) { cugrade::call("by_method", 5, cugrade::enumerator("halved"), 0); }
TEST(Misfit, Fields) { cugrade::call("transposes_by_value", fields(1, 1), fields(1, 1)); }
TEST(Misfit, Precision) { cugrade::call_on_device("triples_floats", cugrade::output<double>(1), 1); }

void expect_difference(const std::string& way) {
  cugrade::float_or_double();
  const auto a = cugrade::random<float>(300), b = cugrade::random<float>(300);
  std::vector<float> expected(300);
  for (int i = 0; i < 300; ++i) expected[i] = a[i] - b[i];
  auto c = cugrade::output<float>(300);
  cugrade::run({.arguments = {way}}, a, b, c);
  EXPECT_THAT(c, IsCloseTo(expected));
}

TEST(OwnInput, InAnotherOrderAndExiting) { expect_difference("b-first"); }
TEST(OwnInput, RepeatedAndFlooding) { expect_difference("repeated"); }
TEST(OwnInput, ToASymbolFromAConstant) { expect_difference("symbol"); }
TEST(OwnInput, InChunks) { expect_difference("chunks"); }
TEST(OwnInput, ByRows) { expect_difference("rows"); }
TEST(OwnInput, Padded) { expect_difference("padded"); }
TEST(OwnInput, Packed) { expect_difference("packed"); }
TEST(OwnInput, InStreams) { expect_difference("streams"); }
TEST(OwnInput, ByThreadsInAnyOrder) { expect_difference("threads"); }
TEST(OwnInput, InAGraph) { expect_difference("streams-graph"); }
TEST(OwnInput, DownloadedInPieces) { expect_difference("pieces"); }
TEST(OwnInput, InPiecesAfterABaseline) { expect_difference("pieces-after-a-baseline"); }
TEST(OwnInput, ManagedAndAborting) { expect_difference("in-place"); }
TEST(OwnInput, ManagedAndPacked) { expect_difference("in-place-packed"); }
TEST(OwnInput, PinnedWithNoCopy) { expect_difference("in-place-pinned"); }
TEST(OwnReference, InManagedMemory) { expect_difference("in-place-reference"); }

TEST(OwnInput, Seen) {
  auto a = cugrade::uploaded<double>(300), b = a;
  const cugrade::Run run = cugrade::run({.arguments = {"double"}, .lists_copies = true}, a, b);
  EXPECT_THAT(a, Equals(std::vector<double>(300, 3)));
  EXPECT_THAT(run.output, cugrade::HasLines("Success"));
  ASSERT_EQ(run.uploads.size(), 2);
  ASSERT_EQ(run.downloads.size(), 1);
  EXPECT_THAT(run.downloads[0].as<double>(), Equals(std::vector<double>(300, 2)));
}

TEST(Wrong, ShortDownload) { expect_difference("bad-size"); }
TEST(Wrong, ForgottenUpload) { expect_difference("bad-forgotten-double"); }
TEST(Wrong, OneArrayTwice) { expect_difference("bad-source"); }
TEST(Wrong, UploadWithNoOffset) { expect_difference("bad-streams-upload"); }
TEST(Wrong, DownloadWithNoOffset) { expect_difference("bad-streams-download"); }
TEST(Wrong, PiecesWithNoOffset) { expect_difference("bad-pieces"); }
TEST(Wrong, PiecesAtTheirNumbers) { expect_difference("bad-pieces-index"); }
TEST(Wrong, TooFewPiecesAfterABaseline) { expect_difference("bad-pieces-after-a-baseline"); }
TEST(Wrong, Managed) { expect_difference("bad-in-place"); }
TEST(Wrong, ManagedBesideARightReference) { expect_difference("bad-in-place-reference"); }
TEST(Undecided, AKernelMakesTheInput) { expect_difference("by-a-kernel"); }
TEST(Undecided, AKernelMakesManagedInput) { expect_difference("in-place-by-a-kernel"); }
TEST(Unordered, Race) { expect_difference("bad-streams-race"); }
TEST(Unordered, MissingWait) { expect_difference("bad-streams-wait"); }
TEST(Leaks, WhenItsCheckPasses) { expect_difference("leaks"); }
