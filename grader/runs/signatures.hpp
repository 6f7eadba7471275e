#pragma once

// Finds a student's function or kernel in the debugging information of the built submission, and fits a
// test's arguments to its parameters. So static, anonymous, template and extern "C" ones are all found, const
// and __restrict__ make no difference, and a call that would crash is never made.

#include <string>
#include <vector>

#include "protocol/worker_messages.hpp"
#include "runs/dwarf_functions.hpp"
#include "runs/record.hpp"
#include "support/files.hpp"
#include "toolchain/line_table.hpp"

namespace cugrade::runs {

struct Binding {
  /// With numbers converted to the types that the student declared.
  protocol::Invoke request;
  SourceLine where;
};

class Signatures {
 public:
  Signatures(const Path& library, toolchain::LineTable lines)
      : functions_(functions_in(library)), lines_(std::move(lines)) {}

  /// Throws an EndTest with a `compile-error` if nothing of that name takes these arguments.
  Binding bind(const protocol::Invocation& invocation) const;

 private:
  SourceLine line_of(const Function& function) const;
  bool is_kernel(const Function& function) const;
  std::vector<const Function*> candidates_for(const std::string& name) const;
  Finding misfit(const protocol::Invocation& invocation,
                 const std::vector<const Function*>& candidates) const;

  std::vector<Function> functions_;
  toolchain::LineTable lines_;
};

}  // namespace cugrade::runs
