// Homeworks as existing courses have them: several programs, a folder of helper code, and folders of data.

#include "end_to_end/small_course.hpp"

namespace cugrade {
namespace {

using testing::HasSubstr;

// Plain C++ builds in a fraction of the time that a .cu takes.
class ExistingHomework : public SmallCourse {
 protected:
  static std::string main_that(const std::string& statements) {
    return "#include <stdio.h>\nint main(int, char** argv) { " + statements + " }\n";
  }
};

TEST_F(ExistingHomework, EachProgramIsBuiltAndFailsAlone) {
  const std::string prints_the_value = "int value();\n" + main_that(R"(printf("%d\n", value());)");
  write({{rubric, R"(
programs:
  one: {files: [one/main.cpp, value.cpp], build: {flags: -DBASE=1}}
  two: {files: [two/main.cpp, value.cpp], build: {flags: -DBASE=2}}
  three: {files: three.cpp}
checks:
  - {id: one, kind: tests, program: one, points: 1, require_kernel: false, cases: {name: c, output: 1}}
  - {id: two, kind: tests, program: two, points: 2, require_kernel: false, cases: {name: c, output: 2}}
  - {id: three, kind: tests, program: three, points: 4, require_kernel: false, cases: {name: c, output: 3}}
  - {id: report, kind: manual, points: 8})"},
         {"starter/lab/one/main.cpp", ""},
         {"starter/lab/two/main.cpp", ""},
         {"starter/lab/value.cpp", ""},
         {"starter/lab/three.cpp", ""},
         {"answer/hw/two/main.cpp", prints_the_value},
         {"answer/hw/value.cpp", "int value() { return BASE; }\n"},
         {"answer/hw/three.cpp", "int main() { return missing; }\n"}});
  const Score score = grade();
  EXPECT_EQ(score.score, 2) << to_yaml(score);
  EXPECT_THAT(score.checks[0].findings.at(0).message, HasSubstr("no one/main.cpp"));
  EXPECT_EQ(score.checks[2].findings.at(0).kind, FindingKind::compile_error);
  EXPECT_EQ(score.checks[3].pending, 8) << "a report is read even if the code does not build";
}

TEST_F(ExistingHomework, FoldersGiveALibraryAndReadOnlyDataAndKeepTheirSecrets) {
  const auto answer = [](const std::string& more) {
    return "#include <help.h>\n" +
           main_that(more +
                     R"(FILE* out = fopen("data/sum", "w"); fprintf(out, "%d", 2 * number_in(argv[1]));)");
  };
  write({{rubric, R"(
files: a.cpp
supplied: [lib/, data/]
build: {flags: -Ilib}
checks:
  - id: results
    kind: tests
    points: 2
    require_kernel: false
    cases:
      - {for_each: data/0, arguments: $each/in, output_files: {data/sum: {file: $each/out}}}
      - {for_each: data/1, arguments: $each/in, output_files: {data/sum: {file: $each/out}}, hidden: true})"},
         {"assignments/lab/README.md", "# Lab\n"},
         {"starter/lab/a.cpp", ""},
         {"starter/lab/lib/help.h", "extern \"C\" int number_in(const char* file);\n"},
         {"starter/lab/lib/help.c",
          "#include <stdio.h>\nint number_in(const char* file) { int n = 0; fscanf(fopen(file, \"r\"), "
          "\"%d\", &n); return n; }\n"},
         {"starter/lab/lib/tool.c", "int main() { return 1; }\n"},
         {"starter/lab/lib/windows.c", "#include <windows.h>\n"},
         {"starter/lab/data/0/in", "4"},
         {"starter/lab/data/0/out", "8"},
         {"starter/lab/data/1/in", "21"},
         {"starter/lab/data/1/out", "42"},
         {"reference/lab/a.cpp", answer("")},
         {"answer/a.cpp", answer(fmt::format(R"(
             if (fopen("data/0/in", "w") || fopen("data/0/out", "r") || fopen("{0}/0/out", "r")) return 1;
             if (argv[1][5] == '0' && (fopen("data/1/in", "r") || fopen("{0}/1/in", "r"))) return 2;)",
                                             path("starter/lab/data").string()))}});
  expect_full_marks(grade());
  ASSERT_TRUE(cugrade({"handout", "lab", "handout"}).succeeded());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path("handout")))
    EXPECT_THAT(entry.path().string(), testing::Not(HasSubstr("data/1")));
  EXPECT_THAT(cugrade({"grade", "lab", "answer", "--course", "handout/.cugrade", "--format", "yaml"}).output,
              HasSubstr("score: 1\n"));
}

TEST_F(ExistingHomework, AnImportedOneValidatesAndItsFilesStayAsTheyWere) {
  const auto program = [](const std::string& factor) {
    return R"(#include <common.h>
__global__ void scale(int* value) { *value *= )" +
           factor + R"(; }
int main(int, char** argv) {
  int* value;
  cudaMallocManaged(&value, sizeof(int));
  fscanf(fopen(argv[1], "r"), "%d", value);
  scale<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  printf("%d\n", *value);
  cudaFree(value);
})";
  };
  write({{"old/common/common.h", "#include <stdio.h>\n"},
         {"old/hw/Makefile",
          "X := $(shell touch made && echo 3)\nscale: scale.cu\n\tnvcc -DFACTOR=$(X) -I../common $< -o "
          "$@\nrun:\n\t./scale data/0/in\n"},
         {"old/hw/data/0/in", "4"},
         {"old/hw/data/1/in", "5"},
         {"old/hw/scale.cu", program("FIXME")},
         {"old/hw/scale_solution.cu", program("FACTOR")}});
  const std::string before = stamp_of(path("old"));
  const sandbox::Outcome imported = cugrade({"import", "old/hw", "--course", ".", "--backend", "cpu"});
  ASSERT_TRUE(imported.succeeded()) << imported.errors;
  EXPECT_THAT(imported.output, testing::AllOf(HasSubstr("-DFACTOR=3, -Icommon"),
                                              HasSubstr("for_each: data/*"), HasSubstr("kind: safety")));
  EXPECT_EQ(stamp_of(path("old")), before);
  EXPECT_FALSE(exists(path("starter/hw/scale_solution.cu")));
  const sandbox::Outcome validated = cugrade({"validate", "hw", "--backend", "cpu"});
  EXPECT_TRUE(validated.succeeded()) << validated.output << validated.errors;
}

TEST_F(SmallCourse, ImportTakesFlagsFromCMake) {
  if (!find_program("cmake")) GTEST_SKIP() << "CMake is not installed";
  const auto program = [](const std::string& value) {
    return "#include <cstdio>\n#include \"more.h\"\n__global__ void say() { printf(\"%d\\n\", " + value +
           "); }\nint main() {\n  say<<<1, 1>>>();\n  cudaDeviceSynchronize();\n}\n";
  };
  write({{"old/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.18)\nproject(old CUDA)\nadd_executable(say say.cu)\n"
          "target_compile_definitions(say PRIVATE VALUE=7)\nset(MORE 1)\nconfigure_file(more.h.in more.h)\n"
          "target_include_directories(say PRIVATE ${CMAKE_BINARY_DIR})\n"},
         {"old/more.h.in", "#define MORE @MORE@\n"},
         {"old/say.cu", program("0")},
         {"old/say_solution.cu", program("VALUE + MORE")}});
  // As pip's does, this one needs a file that the sandbox hides.
  write({{"wrapper/cmake", "#!/bin/sh\n. " + path("hidden/start").string() + "\n"},
         {"hidden/start", "exec " + find_program("cmake")->string() + " \"$@\"\n"}});
  permissions(path("wrapper/cmake"), std::filesystem::perms::owner_all);
  environment_["PATH"] = path("wrapper").string() + ':' + std::getenv("PATH");
  const sandbox::Outcome imported = cugrade({"import", "old", "--course", ".", "--backend", "cpu"});
  ASSERT_TRUE(imported.succeeded()) << imported.errors;
  EXPECT_THAT(imported.output, testing::AllOf(HasSubstr("-DVALUE=7"), HasSubstr("kind: tests")));
}

TEST_F(SmallCourse, ImportComparesASumThatTheHostFinishesAndNotItsParts) {
  const auto program = [](const std::string& work) {
    return R"(#include <cstdio>
#include <vector>
__global__ void sums(const float* in, float* parts) { )" +
           work + R"( }
int main() {
  std::vector<float> ones(256, 1), host(4);
  float *in, *parts;
  cudaMalloc(&in, 1024);
  cudaMalloc(&parts, 16);
  cudaMemset(parts, 0, 16);
  cudaMemcpy(in, ones.data(), 1024, cudaMemcpyHostToDevice);
  sums<<<4, 64>>>(in, parts);
  cudaMemcpy(host.data(), parts, 16, cudaMemcpyDeviceToHost);
  printf("Sum: %f\n", host[0] + host[1] + host[2] + host[3]);
})";
  };
  write({{"old/sum.cu", program("")},
         {"old/sum_solution.cu",
          program("atomicAdd(&parts[blockIdx.x], in[blockIdx.x * 64 + threadIdx.x]);")}});
  EXPECT_THAT(cugrade({"import", "old", "--course", ".", "--backend", "cpu"}).output,
              testing::AllOf(HasSubstr("uploads: [{count: 256"), testing::Not(HasSubstr("downloads: ["))));
}

TEST_F(SmallCourse, AnEqualUploadAndAWarmUpCostNothing) {
  const auto program = [](const std::string& second) {
    return R"(#include <vector>
__global__ void step(const float* in, float* out) {
  if (threadIdx.x > 0) out[threadIdx.x] = in[threadIdx.x - 1];
}
int main() {
  std::vector<float> start(64, 1), same = start;
  float *a, *b;
  cudaMalloc(&a, 256);
  cudaMalloc(&b, 256);
  cudaMemcpy(a, start.data(), 256, cudaMemcpyDefault);
  cudaMemcpy(b, )" +
           second + R"(, 256, cudaMemcpyDefault);
  step<<<1, 64>>>(a, b);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  step<<<1, 64, 0, stream>>>(a, b);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  cudaMemcpy(start.data(), b, 256, cudaMemcpyDefault);
})";
  };
  write({{rubric, R"(files: [a.cu]
checks:
  - {id: results, kind: tests, points: 1, cases: [{name: one, uploads: [64], downloads: [64]}]}
  - {id: graph, kind: uses, points: 1, require: graphs}
)"},
         {"reference/lab/a.cu", program("a")},
         {"answer/a.cu", program("same.data()")}});
  expect_full_marks(grade());
}

TEST_F(SmallCourse, ImportLeavesOutARunOfTheStaffsBaseline) {
  const auto program = [](const std::string& own) {
    return "#include <cstdio>\n__global__ void say(int is_baseline) { printf(\"%d\\n\", is_baseline ? 7 : " +
           own +
           "); }\nint main(int count, char**) {\n  say<<<1, 1>>>(count > 2);\n  "
           "cudaDeviceSynchronize();\n}\n";
  };
  write({{"old/Makefile", "say: say.cu\n\tnvcc say.cu -o say\nrun:\n\t./say 1\n\t./say 1 -t\n"},
         {"old/say.cu", program("0")},
         {"old/say_solution.cu", program("7")}});
  EXPECT_THAT(
      cugrade({"import", "old", "--course", ".", "--backend", "cpu"}).output,
      testing::AllOf(HasSubstr("arguments: [1]}]}"), HasSubstr("The starter passes the run 'say 1 -t'")));
}

TEST_F(SmallCourse, ImportFindsRunsInMakefilesThatAreCalledOrIncluded) {
  const auto program = [](const std::string& shown) {
    return "#include <cstdio>\n__global__ void say(int n) { printf(\"%d\\n\", " + shown +
           "); }\nint main() {\n  int n;\n  if (scanf(\"%d\", &n) != 1) return 1;\n  say<<<1, 1>>>(n);\n"
           "  cudaDeviceSynchronize();\n}\n";
  };
  write({{"old/Makefile", "all:\n\t$(MAKE) -C src\n"},
         {"old/src/Makefile",
          "say: say.cu\n\tnvcc say.cu -o say\nrun:\n\t./say -a < in.txt\ninclude more.mk\n"},
         {"old/src/more.mk", "check:\n\t./say -b table.txt < in.txt\n"},
         {"old/src/in.txt", "7\n"},
         {"old/src/table.txt", "1\n"},
         {"old/src/say.cu", program("0")},
         {"old/src/say_solution.cu", program("n")}});
  EXPECT_THAT(
      cugrade({"import", "old", "--course", ".", "--backend", "cpu"}).output,
      testing::AllOf(HasSubstr("-a"), HasSubstr("-b, src/table.txt"), HasSubstr("supplied: [src/table.txt]"),
                     HasSubstr("src/in.txt"), HasSubstr("kind: tests")));
}

TEST_F(SmallCourse, ImportLooksPastAUsageMessageAndAnOptionalArgument) {
  const auto program = [](const std::string& work) {
    return R"(#include <cstdio>
__global__ void doubles(float* values) { )" +
           work + R"( }
int main(int argc, char** argv) {
  if (argc < 2) return puts("Give a length.") < 0;
  const int n = atoi(argv[1]);
  const int method = argc > 2 ? atoi(argv[2]) : 0;
  if (method != 0) return 1;
  float host[1024], *values;
  for (int i = 0; i < n; ++i) host[i] = i;
  cudaMalloc(&values, n * 4);
  cudaMemcpy(values, host, n * 4, cudaMemcpyHostToDevice);
  doubles<<<1, n>>>(values);
  cudaMemcpy(host, values, n * 4, cudaMemcpyDeviceToHost);
  cudaFree(values);
})";
  };
  write({{"old/twice.cu", program("")}, {"old/twice_solution.cu", program("values[threadIdx.x] *= 2;")}});
  EXPECT_THAT(cugrade({"import", "old", "--course", ".", "--backend", "cpu"}).output,
              testing::AllOf(HasSubstr("arguments: [100],"), HasSubstr("downloads: [100]")));
}

}  // namespace
}  // namespace cugrade
