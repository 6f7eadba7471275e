#include "checkers/case_program.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

void expect_named(const std::string& name, const std::string& message, const std::string& hint = "") {
  EXPECT_THAT(findings_of_case("names", name),
              testing::ElementsAre(testing::AllOf(testing::Field(&Finding::message, HasSubstr(message)),
                                                  testing::Field(&Finding::hint, HasSubstr(hint)))))
      << name;
}

TEST(Names, AVariableHasItsDeclaredTypeAndDimensions) {
  expect_named("templated_tile", "thread (1, 0) read tile[1][0], and thread (0, 1) wrote it");
  expect_named("vector_elements", "read tile[8]");
  expect_named("device_matrix", "read table[2][1], but 'table' has 2 x 3 elements.");
}

TEST(Names, AParameterIsCountedFromWhereItPoints) {
  expect_named("field_of_a_struct", "read bodies[0].forces[1], which nothing had written");
  expect_named("one_allocation", "wrote second[8], but 'second' has 8 elements.");
  expect_named("pointer_to_rows", "read rows[2][1], but 'rows' has 2 x 4 elements.");
  expect_named("wide_access", "read bytes[8] to bytes[11], but 'bytes' has 10 elements.",
               "wider than one element");
}

TEST(Names, HostCodeNamesWhatNoKernelDoes) {
  expect_named("pointer_in_a_struct", "wrote cells_d[5], but 'cells_d' has 5 elements.");
  expect_named("leaked_array", "for 'image' (64 bytes) is never freed", "cudaFreeArray");
#ifndef __SANITIZE_ADDRESS__
  expect_named(
      "short_vector",
      "reads 80 bytes (10 elements) from 'inputs' on the host, but it has only 72 bytes (9 elements).");
#endif
}

TEST(Names, AnAddressInNoBufferIsPutDownToItsArgument) {
  expect_named("host_argument", "read in[15], but 'in' points to host memory.");
  expect_named("null_argument", "wrote out[0], but 'out' is a null pointer.");
  expect_named("unsigned_neighbour", "read in[4294967295], but 'in' has 8 elements.", "unsigned");
}

TEST(Hints, AnAllocationIsBlamedOnlyIfTheKernelsLengthShowsItShort) {
  expect_named("narrower_type", "wrote out[5], but 'out' has 5 elements.", "allocation is too small");
  EXPECT_THAT(findings_of_case("names", "no_bounds_test").at(0).hint, testing::Not(HasSubstr("allocation")));
}

TEST(Hints, AShortUploadIsBlamedOnACountOnlyIfItMayBeOne) {
  expect_named("count_uploaded", "fills only 16 bytes of 'values_d', which has 16 elements",
               "Sizes are in bytes");
  expect_named("quarter_uploaded", "fills only the first 16 bytes (4 elements) of 'values_d'", "Fill all");
}

TEST(Hints, AnEarlyReturnIsBlamedForTheTileThatItLeavesUnwritten) {
  expect_named("early_return", "left the kernel before the __syncthreads() at line", "Do not return early");
}

TEST(Hints, NothingFalseFollowsAnOverrun) {
  expect_named("wild_index", "read start[101], but 'start' has 101 elements.");
  expect_named("no_bounds_test", "wrote out[35], but 'out' has 35 elements.");
}

TEST(Names, AProgramWithNoDeviceCodeHasLinesToo) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"host.cpp", R"(#include <cuda_runtime.h>
int main() {
  void* kept;
  cudaMalloc(&kept, 8);
})"}});
  const auto program =
      grading::build_loose_program({folder.path() / "host.cpp"}, {.author = sandbox::Author::user});
  const runs::Execution execution = runs::run_program(
      program.build.library, {}, {.experiment = {.check_safety = true}, .author = sandbox::Author::user});
  EXPECT_THAT(checks::audit_safety(execution).findings,
              testing::ElementsAre(testing::Field(&Finding::where, SourceLine{"host.cpp", 4})));
}

}  // namespace
}  // namespace cugrade
