#include "toolchain/flags.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace cugrade::toolchain {
namespace {

using testing::ElementsAre;

TEST(Flags, EverySpellingOfAnArchitectureIsRead) {
  using Texts = std::vector<std::string>;
  for (const Texts& texts : std::vector<Texts>{{"-arch=sm_86"},
                                               {"-arch", "compute_86"},
                                               {"-arch sm_86 -code sm_86"},
                                               {"--gpu-architecture=sm_86"},
                                               {"-gencode", "arch=compute_86,code=sm_86"},
                                               {"-gencode=arch=compute_86,code=\"sm_86,compute_86\""},
                                               {"--generate-code code=sm_89,arch=compute_86"}}) {
    EXPECT_THAT(read_flags(texts).architectures, ElementsAre("86")) << texts.front();
    EXPECT_THAT(read_flags(texts).others, ElementsAre()) << texts.front();
  }
  EXPECT_THAT(read_flags({"-arch=native", "-arch=all-major", "-arch=sm_90a"}).architectures,
              ElementsAre("native", "native", "90a"));
  EXPECT_THROW(read_flags({"-arch=fast"}), InputError);
  EXPECT_THROW(read_flags({"-arch"}), InputError);
}

TEST(Flags, AMakefilesLineIsSorted) {
  const Flags flags =
      read_flags({"-O3 -std c++17 -c -o lab -I hdr -Ia,b -Imy files -L/opt/lib -lm -lineinfo -Xcompiler "
                  "-lfoo -cudart static",
                  "-DGREETING=\"a -b\"", "-include", "first.h"});
  EXPECT_THAT(flags.others, ElementsAre("-O3", "-std", "c++17", "-Xcompiler=-lfoo", "-DGREETING=\"a -b\""));
  EXPECT_THAT(flags.include_folders, ElementsAre("hdr", "a", "b", "my files"));
  EXPECT_THAT(flags.library_folders, ElementsAre("/opt/lib"));
  EXPECT_THAT(flags.libraries, ElementsAre("m"));
  EXPECT_THAT(flags.forced_includes, ElementsAre("first.h"));
  EXPECT_EQ(read_flags(flags.all()).all(), flags.all());
}

TEST(Flags, TheHostCompilersOptionsStayTogether) {
  using Texts = std::vector<std::string>;
  for (const Texts& texts :
       std::vector<Texts>{{"-Xcompiler", "-Wall -Wextra", "-O3"},
                          {"-Xcompiler=-Wall -Wextra", "-O3"},
                          {"-Xcompiler \"-Wall -Wextra\" -O3 -MMD -MF a.d -lcudart_static"},
                          {"-Xcompiler '-Wall -Wextra' -x cu -O3"}}) {
    EXPECT_THAT(read_flags(texts).others, ElementsAre("-Xcompiler=-Wall -Wextra", "-O3")) << texts.front();
    EXPECT_THAT(read_flags(texts).libraries, ElementsAre());
  }
}

}  // namespace
}  // namespace cugrade::toolchain
