// Whatever plain nvcc builds, a right answer loses nothing.

#include <fmt/ranges.h>

#include <random>

#include "end_to_end/small_course.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"
#include "toolchain/cards.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

class Building : public SmallCourse {
 protected:
  void write_rubric(const std::string& top, const std::string& output = "7") const {
    write({{rubric,
            fmt::format(
                "{}\nchecks: [{{id: r, kind: tests, points: 10, cases: [{{name: p, output: '{}'}}]}}]\n", top,
                output)}});
  }

  void pretend_to_have_a_t4() {
    environment_ = {{"LD_LIBRARY_PATH", Path(CUGRADE_MOCK_DRIVER).parent_path()},
                    {"MOCK_CUDA", "99000"},
                    {"CUDA_VISIBLE_DEVICES", "1"},
                    {"XDG_CACHE_HOME", path("cache")}};
  }

  /// Prints what a warp's `statements` leave in `*out`.
  static std::string program_with(const std::string& top, const std::string& statements) {
    return fmt::format(R"(#include <cstdio>
{}
__global__ void work(int* out) {{ {} }}
int main() {{
  int* out;
  cudaMallocManaged(&out, 64 * sizeof(int));
  for (int i = 0; i < 64; ++i) out[i] = i;
  work<<<1, 32>>>(out);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
  cudaFree(out);
}}
)",
                       top, statements);
  }
};

struct Style {
  const char* name;
  /// Stands before and after the function's name and parameters.
  const char* before;
  const char* after;
  const char* on_error;
  const char* call;
};

constexpr Style styles[] = {
    {"throwing", "void", "", "throw std::runtime_error(\"failed\")", "twice"},
    {"aborting", "extern \"C\" void", "", "abort()", "twice"},
    {"static", "static void", "", "exit(1)", "twice"},
    {"unused and static", "static void", "", "exit(1)",
     "[](const float* in, float* out, int n) { doubles<<<2, 64>>>(in, out, n); require(cudaGetLastError()); "
     "}"},
    {"templated", "template <class Real> void", "", "throw 1", "twice<float>"},
    {"in a namespace", "namespace lab { namespace { void", "}}", "abort()", "lab::twice"},
    {"inline", "inline void", "", "throw std::runtime_error(\"failed\")", "twice"},
    {"inlined into main", "static inline __attribute__((always_inline)) void", "", "exit(2)", "twice"},
};

constexpr const char* styled_answer = R"(#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
inline void require(cudaError_t error) {{
  if (error != cudaSuccess) {{ fprintf(stderr, "%s\n", cudaGetErrorString(error)); {2}; }}
}}
{4}
{0} twice(const float* in, float* out, int n) {{
  doubles<<<(n + 63) / 64, 64>>>(in, out, n);
  if (cudaGetLastError() != cudaSuccess) {2};
}} {1}
int main() {{
  float values[100] = {{3.5f}}, *buffers[2];
  for (float*& buffer : buffers) require(cudaMalloc(&buffer, sizeof values));
  require(cudaMemcpy(buffers[0], values, sizeof values, cudaMemcpyHostToDevice));
  {3}(buffers[0], buffers[1], 100);
  require(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  {3}(buffers[0], buffers[1], 100);
  require(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  require(cudaMemcpy(values, buffers[1], sizeof values, cudaMemcpyDeviceToHost));
  printf("%g\nKernel time: %f ms\n", values[0], time.count());
  for (float* buffer : buffers) require(cudaFree(buffer));
}}
)";

constexpr const char* every_kind_of_check = R"(files: [a.cu]
build: {{flags: [{}]}}
checks:
  - {{id: call, kind: tests, points: 10}}
  - {{id: program, kind: tests, points: 10, cases: [{{name: p, output: '7', only_lines: ['7']}}]}}
  - {{id: errors, kind: error-handling, points: 10}}
  - {{id: timing, kind: fair-timing, points: 10, timers: [{{label: Kernel time, covers: kernel, excludes: [h2d, first-launch]}}]}}
  - {{id: safe, kind: safety, points: 10, tests: Twice.*}}
)";

// CUGRADE_DRAWS sets how many are drawn, for a longer search.
TEST_F(Building, NoFlagsAndNoStyleOfFunctionCostAPoint) {
  const std::vector<std::vector<std::string>> choices = {
      {"", "-O0", "-O1", "-O2", "-O2", "-O3", "-O3", "-Xcompiler=-Os", "-Xcompiler=-Ofast"},
      {"", "", "-G", "-g"},
      {"", "--use_fast_math"},
      {"", "-arch=sm_75", "-arch=sm_80", "-arch=sm_86", "-arch=compute_89", "-arch=sm_90", "-arch=native"},
      {"", "-std=c++11", "-std=c++14", "-std=c++17", "-std=c++20"}};
  write({{public_tests, test_of_twice("Ragged", 100)}});
  std::mt19937 random(13);
  const std::size_t draws =
      std::max<std::size_t>(std::size(styles), std::atoi(environment_variable("CUGRADE_DRAWS").c_str()));
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const Style& style = styles[draw % std::size(styles)];
    std::vector<std::string> flags;
    flags.reserve(choices.size());
    for (const auto& choice : choices) flags.push_back(choice[random() % choice.size()]);
    std::erase(flags, "");
    SCOPED_TRACE(fmt::format("{} with {}", style.name, fmt::join(flags, " ")));
    write({{rubric, fmt::format(every_kind_of_check, fmt::join(flags, ", "))},
           {"answer/a.cu", fmt::format(styled_answer, style.before, style.after, style.on_error, style.call,
                                       kernel_of_twice)}});
    expect_full_marks(grade());
  }
}

TEST_F(Building, OptimisedCodeIsStillBlamedAtItsOwnLine) {
  write({{rubric,
          "files: [a.cu]\nbuild: {flags: -O3}\nchecks: [{id: errors, kind: error-handling, points: 10}]\n"},
         {"answer/a.cu", R"(#include <cstdlib>
inline void get(float** a) {
  cudaMalloc(a, 4);
}
int main() {
  float *a, *b;
  get(&a);
  if (cudaMalloc(&b, 4) != cudaSuccess) exit(1);
  if (cudaFree(a) != cudaSuccess) exit(1);
  cudaFree(b);
})"}});
  std::vector<int> lines;
  const Score score = grade();
  for (const Finding& finding : score.checks.at(0).findings) lines.push_back(finding.where.line);
  EXPECT_THAT(lines, testing::ElementsAre(3, 10));
}

TEST_F(Building, InstructionsOfComputeCapability8AreGraded) {
  write_rubric("files: [a.cu]", "496");
  write({{"answer/a.cu",
          program_with(
              "", "int sum = __reduce_add_sync(~0u, out[threadIdx.x]); if (threadIdx.x == 0) *out = sum;")}});
  expect_full_marks(grade());
  write_rubric("files: [a.cu]\nbuild: {architecture: 8.6}", "37");
  write({{"answer/a.cu", program_with("#include <cuda_pipeline.h>", R"(__shared__ int tile[32];
static_assert(__CUDA_ARCH_LIST__ == 860, "the rubric's architecture");
__pipeline_memcpy_async(tile + threadIdx.x, out + 32 + threadIdx.x, 4);
__pipeline_commit();
__pipeline_wait_prior(0);
__syncwarp();
if (threadIdx.x == 0) *out = tile[5];)")}});
  expect_full_marks(grade());
}

TEST_F(Building, CodeThatTheCardIsTooOldForIsGradedOnTheEmulator) {
  pretend_to_have_a_t4();
  write_rubric("files: [a.cu]", "32");
  write({{"answer/a.cu", program_with("", "*out = __reduce_add_sync(~0u, 1);")}});
  const Score score = grade();
  expect_full_marks(score);
  EXPECT_EQ(score.environment.backend, Backend::cpu);
  EXPECT_EQ(score.findings.at(0).message,
            "the program needs compute capability 8.0, and the Mock T4 has 7.5");
  EXPECT_EQ(cugrade({"run", "answer/a.cu"}).output, "32\n");
  EXPECT_EQ(cugrade({"run", "answer/a.cu", "--backend=gpu"}).exit_code, 3);
}

TEST_F(Building, DoctorAndClassNameACardInExclusiveProcessMode) {
  pretend_to_have_a_t4();
  environment_["MOCK_EXCLUSIVE"] = "1";
  write_rubric("files: [a.cu]");
  write({{"download/ann/a.cu", "not yet"}});
  EXPECT_THAT(cugrade({"doctor"}).output, HasSubstr("The Mock T4 is in exclusive-process mode"));
  EXPECT_THAT(cugrade({"class", "lab", "download", "--out", "graded"}).errors,
              HasSubstr("The Mock T4 is in exclusive-process mode"));
}

TEST_F(Building, TheEmulatedCardHasTheComputeCapabilityOfTheBuild) {
  write({{"a.cu", R"(#include <cstdio>
int main() { cudaDeviceProp card; cudaGetDeviceProperties(&card, 0); printf("%d.%d", card.major, card.minor); })"}});
  EXPECT_EQ(cugrade({"run", "a.cu", "--backend=cpu", "--nvcc=-arch=sm_89"}).output, "8.9");
}

TEST_F(Building, IncludesAreFoundAsByNvccInGradeRunAndInspect) {
  const FileSet answer = {
      {"answer/a.cu", program_with("#include <local.h>\n#include \"error.h\"\n#include <deep/four.cuh>\n"
                                   "#include \"part.cu\"",
                                   "*out = LOCAL + two() + FOUR + part();")},
      {"answer/local.h", "#define LOCAL 1\n"},
      {"answer/hdr/error.h", "__device__ inline int two() { return 2; }\n"},
      {"answer/old/error.h", "#error the wrong one\n"},
      {"answer/hdr/deep/four.cuh", "#include \"../../common/four.h\"\n"},
      {"answer/common/four.h", "#define FOUR 4\n"},
      {"answer/part.cu", "__device__ int part() { return 0; }\n"},
      {"starter/lab/part.cu", ""}};
  write(answer);
  for (const char* files : {"[a.cu]", "[a.cu, part.cu]"}) {
    write_rubric(fmt::format("files: {}\nbuild: {{flags: -I hdr}}", files));
    expect_full_marks(grade());
  }
  expect_full_marks(grade("answer/"));
  EXPECT_EQ(cugrade({"run", "answer/a.cu", "--nvcc=-Ianswer/hdr"}).output, "7\n");
  EXPECT_THAT(cugrade({"inspect", "answer/a.cu", "--nvcc=-I" + path("answer/hdr").string()}).output,
              AllOf(HasSubstr("unchecked-call"), Not(HasSubstr("compile"))));
}

TEST_F(Building, AnIncludeThatIsNotReadDropsNoSourceAndNoneDropsASuppliedOne) {
  write(
      {{"starter/lab/main.cu", "#include <cstdio>\nint seven();\nint main() { printf(\"%d\", seven()); }\n"},
       {"answer/a.cu", "/*\n#include \"main.cu\"\n*/\nint seven() { return 7; }\n"},
       {"answer/main.cu", "#include <cstdio>\nint seven();\nint main() { printf(\"%d\", seven()); }\n"}});
  const char* checks =
      "checks: [{id: r, kind: tests, points: 10, require_kernel: false, cases: [{name: p, output: '7'}]}]";
  write({{rubric, fmt::format("files: [a.cu, main.cu]\n{}", checks)}});
  expect_full_marks(grade());
  write({{rubric, fmt::format("files: [a.cu]\nsupplied: [main.cu]\n{}", checks)},
         {"answer/a.cu",
          "#define main unused\n#include \"main.cu\"\n#undef main\n"
          "int seven() { return 0; }\nint main() { puts(\"7\"); }\n"}});
  EXPECT_EQ(grade().score, 0);
}

TEST_F(Building, NamesLikeTheDriversAndUnusedHelpersLinkAsWithNvcc) {
  write_rubric(
      "files: [a.cu, b.cpp]\nbuild: {flags: -O2 -x cu -MMD -Xcompiler -fvisibility=hidden -lcudart_static}");
  write({{"starter/lab/b.cpp", ""},
         {"answer/b.cpp",
          "int cuSeven = 7;\n__device__ int unused;\nvoid never();\nstatic void helper() { never(); }\n"},
         {"answer/a.cu", replaced(program_with("extern int cuSeven;", "*out = out[1];"), "out[i] = i;",
                                  "out[i] = i * cuSeven;")}});
  expect_full_marks(grade());
}

TEST_F(Building, OwnProgramsReachHeadersOutsideTheirFolder) {
  write({{"lab/a.cu", program_with("#include \"../one/x.h\"\n#include \"../two/x.h\"\n#include <y.h>",
                                   "*out = ONE + TWO + Y;")},
         {"one/x.h", "#define ONE 1\n"},
         {"two/x.h", "#define TWO 2\n"},
         {"common/y.h", "#define Y 4\n"}});
  EXPECT_EQ(cugrade({"run", "lab/a.cu", "--nvcc=-Icommon"}).output, "7\n");
}

TEST_F(Building, AFolderOfTheCoursesHeadersIsReadButNotOneThatHoldsTheReference) {
  write({{"answer/a.cu", program_with("#include <site.h>", "*out = SITE;")},
         {"common/site.h", "#define SITE 7\n"}});
  write_rubric("files: [a.cu]\nbuild: {flags: -I../../common}");
  expect_full_marks(grade());
  write({{"common/site.h", "#define SITE  8\n"}});
  EXPECT_EQ(grade().score, 0);
  write_rubric("files: [a.cu]\nbuild: {flags: -I../..}");
  EXPECT_THAT(cugrade({"grade", "lab", "answer"}).errors, HasSubstr("would let students read the reference"));
}

TEST_F(Building, ABinaryLibraryIsPendingOnlyWhereTheEmulatorLacksTheFunction) {
  if (!exists(toolchain::toolkit().include_folder / "cublas_v2.h"))
    GTEST_SKIP() << "this toolkit has no cuBLAS";
  write({{rubric,
          "files: [a.cu]\nchecks:\n  - {id: own, kind: tests, points: 10}\n"
          "  - {id: library, kind: tests, points: 5, cases: [{name: p, output: '6'}]}\n"
          "  - {id: rare, kind: tests, points: 2, cases: [{name: q, arguments: [wide], output: '6'}]}\n"},
         {public_tests, test_of_twice("Ragged", 100)},
         {"answer/a.cu", std::string("#include <cstdio>\n#include <cublas_v2.h>\n") + kernel_of_twice + R"(
void twice(const float* in, float* out, int n) { doubles<<<1, n>>>(in, out, n); }
int main(int count, char**) {
  float *x, two = 2;
  cudaMallocManaged(&x, sizeof(float));
  *x = 3;
  cublasHandle_t handle;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
  if (count > 1) cublasSscal_64(handle, 1, &two, x, 1);
  else cublasSscal(handle, 1, &two, x, 1);
  cudaDeviceSynchronize();
  printf("%g\n", *x);
})"}});
  const Score score = grade();
  EXPECT_EQ(score.score + score.pending, 17) << to_yaml(score);
  if (toolchain::least_busy_card()) return expect_full_marks(score);
  EXPECT_EQ(score.score, 15);
  EXPECT_THAT(score.checks.at(2).findings.at(0).source, HasSubstr("cublasSscal_64"));
}

}  // namespace
}  // namespace cugrade
