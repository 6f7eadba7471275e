#include "toolchain/diagnostics.hpp"
#include "toolchain/fixture.hpp"

namespace cugrade::toolchain {
namespace {

using CompilerWarnings = CompilerTest;

TEST_F(CompilerWarnings, EachLineOfTheStudentsGetsOne) {
  const std::vector<Finding> warnings = explain_warnings(
      "lab.cu(3): warning #549-D: variable \"x\" is used before its value is set\n"
      "    puts(\"lab.cu:9: warning: echoed source\");\n"
      "lab.cu:3:7: warning: 'x' is used uninitialized\n"
      "/usr/include/other.h(2): warning #177-D: variable \"y\" was declared but never referenced\n"
      "lab.cu:5:1: warning: no return statement\n",
      {{"lab.cu", ""}});
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_EQ(warnings[0].message, "variable \"x\" is used before its value is set");
  EXPECT_THAT(warnings[0].hint, testing::HasSubstr("Give it a value"));
  EXPECT_EQ(warnings[1].where, (SourceLine{"lab.cu", 5}));
}

TEST_F(CompilerWarnings, NoneCanPassForAFaultOfTheMachine) {
  const Build result = build("#warning No space left on device\nint main() { return missing; }\n");
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].where.line, 2);
}

}  // namespace
}  // namespace cugrade::toolchain
