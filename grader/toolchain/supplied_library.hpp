#pragma once

// The sources of a supplied folder work as a static library does: a program is linked with just those that it
// needs. So the folder may also hold tests and tools, with a main of their own or that do not compile.

#include <set>
#include <string>
#include <vector>

#include "toolchain/build_job.hpp"

namespace cugrade::toolchain {

class SuppliedLibrary {
 public:
  /// Compiles what the cache lacks. Throws StepFailed if a source that includes the answer does not compile.
  SuppliedLibrary(const CompileRequest& request, const Targets& targets, const Cache& cache);

  /// The objects that give a program's own what they lack, and `main` if only one has it.
  std::vector<Path> needed_by(const std::vector<Path>& objects) const;

  /// The errors of the sources that did not compile, and may hold what a link has missed.
  std::string errors_behind(const std::string& link_log) const;

 private:
  struct Member {
    std::string source;
    /// Empty if it does not compile.
    Path object;
    std::string errors;
    std::set<std::string> defined;
    std::vector<std::string> undefined;
  };

  Member compiled(const LibrarySource& source, const Targets& targets, const Cache& cache) const;
  bool mentions(const Member& member, const std::string& function) const;
  const Member* holder_of_main() const;

  const CompileRequest& request_;
  std::vector<Member> members_;
};

}  // namespace cugrade::toolchain
