// Which architectures a program is built for, and that the code is plain nvcc's.

#include <regex>

#include "support/text.hpp"
#include "toolchain/architecture.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/fixture.hpp"
#include "toolchain/library_facts.hpp"

namespace cugrade::toolchain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Targeting : public CompilerTest {
 protected:
  Build build_for(const std::string& body, int card, const Words& flags = {}) const {
    CompileRequest request = request_for("__global__ void k(unsigned* a) {\n" + body + "\n}");
    request.flags = flags;
    if (card > 0) request.card = Card{.compute_capability = card};
    return build(request);
  }
};

Words options_for(const Words& asked, int capability) {
  const Card card{.compute_capability = capability};
  const Architecture emulated = architectures_to_try(asked).front();
  return gencode_options(
      {emulated, capability_to_emulate(emulated, asked), card, architecture_for(card, emulated, asked)});
}

TEST(Architectures, TheCardGetsWhatNvccWouldGiveItAndTheEmulatorAlwaysTheSame) {
  EXPECT_THAT(options_for({}, 90), ElementsAre("-gencode=arch=compute_80,code=[compute_80,sm_90]"));
  EXPECT_THAT(options_for({"86"}, 89), ElementsAre("-gencode=arch=compute_86,code=[compute_86,sm_89]"));
  EXPECT_THAT(options_for({"90a"}, 90), ElementsAre("-gencode=arch=compute_90a,code=[compute_90a,sm_90a]"));
  EXPECT_THAT(options_for({}, 75), ElementsAre("-gencode=arch=compute_80,code=[compute_80,sm_90]",
                                               "-gencode=arch=compute_75,code=sm_75"));
  EXPECT_THAT(options_for({"native"}, 90), ElementsAre("-gencode=arch=compute_80,code=[compute_80,sm_90]",
                                                       "-gencode=arch=compute_90,code=sm_90"));
  EXPECT_THAT(
      options_for({"35", "75", "80", "90"}, 86),
      ElementsAre("-gencode=arch=compute_90,code=[compute_90,sm_90]", "-gencode=arch=compute_80,code=sm_86"));
  EXPECT_THROW(architectures_to_try({"81"}), InputError);
}

TEST(Architectures, TheEmulatedCardIsTheOneThatTheFlagsNameOrElseAHopper) {
  const auto capability_for = [](const Words& asked) {
    return capability_to_emulate(architectures_to_try(asked).front(), asked);
  };
  EXPECT_EQ(capability_for({}), 90);
  EXPECT_EQ(capability_for({"native"}), 90);
  EXPECT_EQ(capability_for({"35"}), 90);
  EXPECT_EQ(capability_for({"70"}), 70);
  EXPECT_EQ(capability_for({"75", "86"}), 86);
}

TEST_F(Targeting, GoesHigherOnlyIfTheAnswerNeedsItAndTheFlagsLeaveItOpen) {
  const std::string needs_90 = "asm volatile(\"mov.u32 %0, %%clusterid.x;\" : \"=r\"(*a));";
  EXPECT_EQ(facts_about(build_for("*a = __reduce_add_sync(~0u, 1u);", 0).library).architecture, 80);
  EXPECT_EQ(facts_about(build_for(needs_90, 0).library).architecture, 90);
  EXPECT_THAT(told(build_for(needs_90, 0, {"-arch=sm_80"})), testing::Contains(HasSubstr("lab.cu:2")));
}

TEST_F(Targeting, WhatOnlyPlainNvccsDefaultAcceptsIsBuilt) {
  EXPECT_THAT(told(build_for("#if __CUDA_ARCH__ >= 800\nnever tried\n#endif", 0)), ElementsAre());
}

TEST_F(Targeting, AnOlderCardGetsItsOwnCodeWhereThereCanBeAny) {
  const Build both = build_for("#if __CUDA_ARCH__ >= 800\n*a = __reduce_add_sync(~0u, 1u);\n#endif", 75);
  ASSERT_THAT(told(both), ElementsAre());
  EXPECT_FALSE(both.is_too_new_for_the_card);
  EXPECT_THAT(read_file(both.library), AllOf(HasSubstr("redux.sync"), HasSubstr(".target sm_75")));
  const Build too_new = build_for("*a = __reduce_add_sync(~0u, 1u);", 75);
  EXPECT_TRUE(too_new.succeeded() && too_new.is_too_new_for_the_card);
}

/// Without what depends on the file's place: its path, and the hash in the names of private things.
std::string comparable(const std::string& text) {
  return std::regex_replace(text, std::regex(R"(\.file.*\n|\d*_(GLOBAL__N_|INTERNAL)_\w*?cu_\w+)"), "");
}

std::string ptx_in(const Path& library) {
  const std::string bytes = read_file(library);
  const std::size_t start = bytes.find("\n.target");
  return comparable(bytes.substr(start, bytes.find('\0', start) - start));
}

std::set<std::string> exported_by(const Path& library) {
  std::set<std::string> names;
  for (const FunctionSymbol& function : ElfFile(library).defined_functions(SHT_DYNSYM))
    names.insert(function.name);
  return names;
}

TEST_F(Targeting, TheRewrittenStepsGiveThePtxAndTheFunctionsOfPlainNvcc) {
  CompileRequest request = request_for(R"(__constant__ float weights[4];
template <int size> __global__ void blend(float* a) {
  __shared__ float tile[size];
  tile[threadIdx.x] = sinf(a[threadIdx.x]) / weights[1];
  __syncthreads();
  a[threadIdx.x] = tile[size - 1 - threadIdx.x] * SCALE + __CUDA_ARCH_LIST__;
}
void run(float* a) { blend<32><<<1, 32>>>(a); blend<64><<<1, 64>>>(a); })");
  write_files(scratch_.path(), request.files);
  for (const Words& flags :
       {Words{"-DSCALE=2", "-arch=sm_80"}, {"-DSCALE=3", "-arch=sm_90", "--use_fast_math", "-std=c++14"}}) {
    request.flags = flags;
    Words plain = {toolkit().nvcc, "-ccbin",         toolkit().host_compiler, "-lineinfo", "-no-compress",
                   "-shared",      "-cudart=shared", "-Xcompiler=-fPIC",      "lab.cu",    "-o",
                   "plain.so"};
    plain.insert(plain.end(), flags.begin(), flags.end());
    ASSERT_TRUE(sandbox::run_trusted({.arguments = plain, .folder = scratch_.path()}).succeeded());
    const Path ours = build(request).library;
    EXPECT_THAT(ptx_in(ours), HasSubstr("bar.sync"));
    EXPECT_EQ(ptx_in(ours), ptx_in(scratch_.path() / "plain.so"));
    EXPECT_EQ(exported_by(ours), exported_by(scratch_.path() / "plain.so"));
  }
}

}  // namespace
}  // namespace cugrade::toolchain
