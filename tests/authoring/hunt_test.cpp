#include "authoring/hunt.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "authoring/validate.hpp"
#include "rubric/course.hpp"
#include "support/errors.hpp"

namespace cugrade::authoring {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Every test below grades this one program, so it is compiled once.
constexpr const char* reference = R"(#include <cstdio>
#include <cstdlib>
__global__ void thirds(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] / 3;
}
__global__ void tally(const float* in, unsigned* count, int n) {
  __shared__ unsigned own;
  if (threadIdx.x == 0) own = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&own, in[i] > 0);
  __syncthreads();
  if (threadIdx.x == 0) *count = own;
  __syncthreads();
}
int main(int, char** argv) {
  const int n = atoi(argv[1]), blocks = (n + 7) / 8;
  float *values = new float[n], *in, *out;
  unsigned count, *counted;
  for (int i = 0; i < n; ++i) values[i] = 1 + i % 7 * 0.1f;
  cudaMalloc(&in, 4 * n), cudaMalloc(&out, 4 * n), cudaMalloc(&counted, 4);
  cudaMemcpy(in, values, 4 * n, cudaMemcpyHostToDevice);
  thirds<<<1, 1>>>(in, out, 0);  // A warm-up.
  thirds<<<blocks, 8>>>(in, out, n);
  tally<<<1, 64>>>(in, counted, n);
  cudaMemcpy(values, out, 4 * n, cudaMemcpyDeviceToHost);
  cudaMemcpy(&count, counted, 4, cudaMemcpyDeviceToHost);
  printf("Ends %f %f\nCount %u\n", values[0], values[n - 1], count);
  cudaFree(in), cudaFree(out), cudaFree(counted);
}
)";

class Mutation : public testing::Test {
 protected:
  /// `rules` are keys of the check of results.
  Assignment lab(const std::string& rules, std::initializer_list<int> lengths,
                 const std::string& more = "") const {
    std::string rubric =
        "files: a.cu\nchecks:\n- {id: results, kind: tests, points: 9, " + rules + ", cases: [";
    for (const int n : lengths) rubric += fmt::format("{{name: of-{0}, arguments: [{0}]}}, ", n);
    write_files(folder_.path(), {{"assignments/lab/assignment.yaml", rubric + "]}\n" + more},
                                 {"starter/lab/a.cu", "int main() {}\n"},
                                 {"reference/lab/a.cu", reference}});
    return Course(folder_.path()).load("lab");
  }

  std::vector<std::string> survivors_of(const Assignment& assignment) const {
    std::vector<std::string> found;
    for (const Survivor& survivor : hunt_for_weak_tests(assignment, settings_, 2).survivors)
      found.push_back(fmt::format("{} {}: {}", survivor.where.line, name_of(survivor.kind), survivor.advice));
    return found;
  }

  Proof proof_of(const Assignment& assignment, const std::string& survivors, bool is_strict = false) const {
    write_files(assignment.reference_folder, {{"variants.yaml", "survivors: " + survivors}});
    return validate(assignment, settings_, {.jobs = 2, .only = {"mutants"}, .is_strict = is_strict}).back();
  }

  static constexpr const char* safety = "- {id: safety, kind: safety, points: 1}\n";

 private:
  TemporaryFolder folder_;
  checks::Settings settings_{.seed = 1, .author = sandbox::Author::user};
};

// The warm-up and the last barrier can go, and are not listed.
TEST_F(Mutation, StrongTestsLeaveNoSurvivor) {
  const Hunt hunt = hunt_for_weak_tests(lab("tolerance: 1e-6", {101, 8203}, safety), {.seed = 1}, 2);
  EXPECT_THAT(hunt.survivors, IsEmpty());
  EXPECT_GE(hunt.caught, 12U);
  EXPECT_GE(hunt.harmless, 2U);
}

TEST_F(Mutation, WholeBlocksAndALooseToleranceAreNamedAtTheirLines) {
  EXPECT_THAT(survivors_of(lab("tolerance: 0.01", {128}, safety)),
              ElementsAre(AllOf(HasSubstr("5 bound-off-by-one"), HasSubstr("no multiple")),
                          AllOf(HasSubstr("5 precision-lowered"), HasSubstr("of-128"), HasSubstr("tighter")),
                          AllOf(HasSubstr("11 bound-off-by-one"), HasSubstr("every result")),
                          AllOf(HasSubstr("24 grid-capped"), HasSubstr("No test needs more than 16.")),
                          AllOf(HasSubstr("24 grid-rounded-down"), HasSubstr("no multiple"))));
}

TEST_F(Mutation, AKernelWhoseResultNothingComparesIsNamed) {
  const auto survivors = survivors_of(lab("only_lines: Ends", {8203}));
  EXPECT_THAT(survivors, Contains(HasSubstr("25 launch-skipped")));
  EXPECT_THAT(survivors, Not(Contains(HasSubstr("23 launch-skipped"))));
}

TEST_F(Mutation, ZerosThatPassAreAFaultThatNothingExcuses) {
  const Proof proof =
      proof_of(lab("tolerance: 1000", {11}), "{mutant: outputs-zeroed, at: tally<<<, because: It suits me.}");
  EXPECT_THAT(proof.faults,
              ElementsAre(HasSubstr("outputs-zeroed: full marks for kernels that write only zeros")));
}

TEST_F(Mutation, ASurvivorIsAWeaknessUntilItIsExplained) {
  const Assignment assignment = lab("tolerance: 1e-6", {101}, safety);
  const auto names_the_cap =
      ElementsAre(AllOf(HasSubstr("a.cu:24: grid-capped"), HasSubstr("| thirds<<<blocks")));
  const Proof lenient =
      proof_of(assignment, "{mutant: launch-skipped, at: <<<blocks, because: Another kind.}");
  EXPECT_THAT(lenient.weaknesses, names_the_cap);
  EXPECT_THAT(lenient.faults, IsEmpty());
  EXPECT_THAT(proof_of(assignment, "[]", true).faults, names_the_cap);
  EXPECT_THAT(proof_of(assignment, "{mutant: grid-capped, at: <<<blocks, because: n is small.}", true).faults,
              IsEmpty());
  EXPECT_THROW(proof_of(assignment, "{mutant: grid-capped, at: elsewhere, because: Stale.}"), InputError);
}

}  // namespace
}  // namespace cugrade::authoring
