#pragma once

#include <gmock/gmock.h>

#include "support/errors.hpp"
#include "toolchain/compile.hpp"
#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {

class CompilerTest : public testing::Test {
 protected:
  static CompileRequest request_for(const std::string& source) {
    return {.files = {{"lab.cu", source}}, .sources = {"lab.cu"}, .author = sandbox::Author::user};
  }

  Build build(const CompileRequest& request) const { return compile(request, cache_); }
  Build build(const std::string& source) const { return build(request_for(source)); }

  TemporaryFolder scratch_;
  Cache cache_{scratch_.path() / "cache"};
};

/// "file:line: message / hint" for each finding.
inline std::vector<std::string> told(const Build& build) {
  std::vector<std::string> lines;
  lines.reserve(build.findings.size());
  for (const Finding& finding : build.findings) {
    lines.push_back(finding.where.file + ':' + std::to_string(finding.where.line) + ": " + finding.message +
                    " / " + finding.hint);
  }
  return lines;
}

}  // namespace cugrade::toolchain
