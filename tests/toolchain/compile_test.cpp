#include <dlfcn.h>
#include <execinfo.h>

#include "sandbox/mechanism.hpp"
#include "support/thread_budget.hpp"
#include "toolchain/fixture.hpp"
#include "toolchain/library_facts.hpp"
#include "toolchain/line_table.hpp"

namespace cugrade::toolchain {
namespace {

using Compile = CompilerTest;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Compile, BuildsOnceAndReproducibly) {
  CompileRequest request = request_for(
      "#include <omp.h>\n// Latin-1: \xE9\nint error;\nnamespace { __global__ void hidden(int* a) { *a = 1; "
      "} }\n"
      "extern \"C\" const char* file() { error = 1; return __FILE__; }\n"
      "namespace lab { double now(int* a) { hidden<<<1, 1>>>(a); return omp_get_wtime(); } }\nint mian() { "
      "return 0; }");
  const Build first = build(request);
  ASSERT_THAT(told(first), ElementsAre());
  EXPECT_FALSE(first.from_cache);
  EXPECT_TRUE(build(request).from_cache);
  const std::string bytes = read_file(first.library);
  EXPECT_THAT(bytes,
              AllOf(HasSubstr(".target sm_80"), HasSubstr("1 \"lab.cu\""), Not(HasSubstr("/cugrade-"))));
  EXPECT_TRUE(read_file(compile(request, Cache(scratch_.path() / "another")).library) == bytes);

  void* library = dlopen(first.library.c_str(), RTLD_NOW | RTLD_NODELETE);
  ASSERT_NE(library, nullptr) << dlerror();
  EXPECT_STREQ(reinterpret_cast<const char* (*)()>(dlsym(library, "file"))(), "lab.cu");

  const LibraryFacts facts = facts_about(first.library);
  EXPECT_THAT(facts.libraries, ElementsAre());
  EXPECT_FALSE(facts.may_use_streams);
  EXPECT_TRUE(
      facts_about(build("void make(cudaStream_t* s) { cudaStreamCreate(s); }").library).may_use_streams);
  EXPECT_THAT(facts.functions, testing::Contains("lab::now"));
  request.required_functions = {"file", "main"};
  EXPECT_THAT(told(build(request)),
              ElementsAre("lab.cu:0: The function main is not defined. / You define mian: rename it."));
}

TEST_F(Compile, PrecompiledHeadersChangeNothing) {
  const auto precompiled = [&] {
    return std::ranges::count(std::filesystem::recursive_directory_iterator(cache_.folder()), ".gch",
                              [](const auto& file) { return file.path().extension(); });
  };
  CompileRequest request = request_for("#include <vector>\nint main() {}");
  request.flags = {"-Xcompiler=-Wall,-Wextra"};
  build(request);
  EXPECT_EQ(precompiled(), 0);
  request.files["lab.cu"] =
      "#include <vector>\n__global__ void k(float* a) { *a = sqrtf(*a); }\n"
      "int main(int count, char**) { int unused; k<<<1, 1>>>(0); return count < std::vector<int>().size(); }";
  const Build quick = build(request);
  EXPECT_EQ(precompiled(), 1);
  const Build plain = compile(request, Cache(scratch_.path() / "another"));
  EXPECT_TRUE(read_file(quick.library) == read_file(plain.library));
  EXPECT_THAT(told({.findings = quick.warnings}),
              testing::AllOf(testing::Not(ElementsAre()), told({.findings = plain.warnings})));
}

TEST_F(Compile, OfSourcesThatFailSideBySideTheFirstIsReported) {
  const std::size_t usual_threads = thread_budget();
  set_thread_budget(8);
  const Build failed =
      build({.files = {{"slow.cu", "#include <regex>\nint a = first;"}, {"quick.cpp", "int b = second;"}},
             .sources = {"slow.cu", "quick.cpp"},
             .author = sandbox::Author::user});
  set_thread_budget(usual_threads);
  EXPECT_THAT(told(failed), ElementsAre(HasSubstr("slow.cu:2")));
}

TEST_F(Compile, SeveralSourcesForACardThatTheToolkitDoesNotKnow) {
  CompileRequest request{.files = {{"my lab.cu", "int size(); int main() { return size(); }"},
                                   {"src/my lab.cpp", "int size() { return SIZE; }"}},
                         .sources = {"my lab.cu", "src/my lab.cpp"},
                         .flags = {"-DSIZE=3"},
                         .card = Card{.compute_capability = 990},
                         .author = sandbox::Author::user};
  EXPECT_THAT(told(build(request)), ElementsAre());
  request.flags = {"--no-such-flag"};
  EXPECT_THROW(build(request), InputError);
}

TEST_F(Compile, CannotReachAFileOutside) {
  if (sandbox::mechanism() == sandbox::Mechanism::none) GTEST_SKIP() << "this machine has no sandbox";
  write_files(scratch_.path(), {{"reference.cu", "int the_secret;"}});
  const std::string path = scratch_.path() / "reference.cu";
  for (const std::string& source : {"#include \"" + path + "\"", R"(asm(".incbin \")" + path + R"(\"");)"}) {
    EXPECT_THAT(told(build(source)), ElementsAre(AllOf(HasSubstr(path), Not(HasSubstr("the_secret")))));
  }
}

TEST_F(Compile, ALimitIsNamedAndNotCached) {
  CompileRequest request = request_for("#include \"/dev/zero\"");
  request.limits.memory_mb = 100;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Build result = build(request);
    EXPECT_THAT(told(result), ElementsAre(HasSubstr("The compiler used more than 100 MB of memory.")));
    EXPECT_FALSE(result.from_cache);
  }
}

TEST_F(Compile, TheSourcesShareOneTimeLimit) {
  // Each takes a fraction of the limit.
  CompileRequest request{.limits = {.seconds = 2, .memory_mb = 4096}, .author = sandbox::Author::user};
  for (int i = 0; i < 200; ++i)
    request.files[request.sources.emplace_back(std::to_string(i) + ".cu")] = "#include <vector>";
  EXPECT_THAT(told(build(request)), ElementsAre(HasSubstr("2 s")));
}

TEST_F(Compile, AnErrorThatAnyProgramWouldGetIsOurFailure) {
  CompileRequest request = request_for("int main() {}");
  request.flags = {"-include", "no_such_header.h"};
  EXPECT_THROW(build(request), GraderError);
}

TEST_F(Compile, ALibraryThatIsNotInstalledIsOurFailureAndNotCached) {
  CompileRequest request{.files = {{"lab.cpp", "int x;"}},
                         .sources = {"lab.cpp"},
                         .libraries = {"not_installed"},
                         .author = sandbox::Author::user};
  EXPECT_THROW(build(request), GraderError);
  EXPECT_TRUE(is_empty(cache_.folder()));
}

std::vector<std::vector<std::uint64_t>> stacks;

void record_stack() {
  void* frames[32];
  auto& stack = stacks.emplace_back();
  for (void* frame : std::span(frames, backtrace(frames, 32))) {
    Dl_info place{};
    if (dladdr(frame, &place) != 0 && Path(place.dli_fname).filename() == "submission.so") {
      stack.push_back(static_cast<char*>(frame) - static_cast<char*>(place.dli_fbase));
    }
  }
}

// The runtime's entry points are defined in a header that passes for the system's, and call back.
TEST_F(Compile, LinesAreWhereTheStudentsStatementsBegin) {
  CompileRequest request = request_for(R"(void (*called)();
#define CHECK(call) if ((call) != cudaSuccess) return
__global__ void plain(float* a) {}
template <class T> static __global__ void generic(T* a) {}
void allocate(float** a) {
  CHECK(cudaMalloc(a,
                   4));
}
extern "C" void run(void (*callback)()) {
  called = callback;
  float* a;
  allocate(&a);
  plain<<<1,
          1>>>(
      a);
  generic<<<1, 1>>>(a);
  cudaError_t status =
      cudaFree(a);
  if (a != nullptr &&
      cudaFree(a) != cudaSuccess) return;
  void from_thrust(); from_thrust();
}
#line 1 "/usr/include/thrust/mock.h"
void from_thrust() { cudaFree(nullptr); }
)");
  request.sources.emplace_back("runtime.cpp");
  request.files["runtime.cpp"] = R"(#include <cuda_runtime_api.h>
#line 1 "/usr/include/mock_runtime.h"
extern void (*called)();
extern "C" cudaError_t cudaMalloc(void** a, size_t) { *a = a; called(); return cudaSuccess; }
extern "C" cudaError_t cudaFree(void*) { called(); return cudaSuccess; }
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, CUstream_st*) { return 0; }
extern "C" cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, void*) { called(); return cudaErrorUnknown; }
)";
  const Build result = build(request);
  ASSERT_THAT(told(result), ElementsAre());
  void* library = dlopen(result.library.c_str(), RTLD_NOW | RTLD_NODELETE);
  ASSERT_NE(library, nullptr) << dlerror();
  reinterpret_cast<void (*)(void (*)())>(dlsym(library, "run"))(record_stack);

  const LineTable table(result.library);
  std::vector<std::string> places;
  for (const auto& stack : stacks) {
    std::string& place = places.emplace_back(table.called_by_library(stack) ? "library" : "student");
    for (const SourceLine& frame : table.student_frames(stack))
      place += ' ' + frame.file + ':' + std::to_string(frame.line);
  }
  EXPECT_THAT(places, ElementsAre("student lab.cu:6 lab.cu:12", "student lab.cu:13", "student lab.cu:16",
                                  "student lab.cu:17", "student lab.cu:19", "library lab.cu:21"));
  EXPECT_THAT(table.student_frames(std::vector<std::uint64_t>{0, UINT64_MAX}), ElementsAre());
}

TEST_F(Compile, LibrariesCountOnlyIfUsed) {
  const std::string includes = "#include <cub/warp/warp_reduce.cuh>\n#include <thrust/swap.h>\n";
  EXPECT_THAT(facts_about(build(includes + "__global__ void k(int* a) { *a = 1; }").library).libraries,
              ElementsAre());
  const Build used = build(includes + R"(__global__ void k(int* a) {
  __shared__ cub::WarpReduce<int>::TempStorage scratch;
  *a = cub::WarpReduce<int>(scratch).Sum(a[threadIdx.x]);
}
extern "C" int curandGetVersion(int*);
int version(int* number) { return curandGetVersion(number); })");
  ASSERT_THAT(told(used), ElementsAre());
  EXPECT_THAT(facts_about(used.library).libraries, ElementsAre("cub", "curand"));
  EXPECT_THAT(facts_about(used.library).binary_libraries, ElementsAre("curand"));
}

}  // namespace
}  // namespace cugrade::toolchain
