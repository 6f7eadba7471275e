#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runs/script.hpp"
#include "testkit/times.hpp"

namespace cugrade::runs {

using testkit::Guess;

/// What a case must print and write.
struct Expected {
  std::optional<std::string> output;
  FileSet files;

  bool operator==(const Expected&) const = default;
};

/// Finds the times in what a case expects, by running the reference under made-up clocks when first asked.
class CaseTimes {
 public:
  CaseTimes(const ProgramCase& program_case, RunProgram request, AskReference ask_reference)
      : case_(program_case), request_(std::move(request)), ask_reference_(std::move(ask_reference)) {}

  Expected marked(Expected expected);
  Expected marked(Expected expected, Guess guess);

  bool has_runs() { return !runs().empty(); }
  /// Whether the author's own text may hold times that no run can show.
  bool is_in_doubt() { return is_wanted() && !output_is_the_references() && !has_runs(); }

 private:
  bool is_wanted() const { return case_.rules.skip_timing && !case_.times_marked; }
  bool output_is_the_references() const;
  std::optional<Answer> try_reference(const ReferenceHost& host) const;
  std::vector<Answer> run_under_each_clock(bool skip_kernels) const;
  const std::vector<Answer>& runs();

  const ProgramCase& case_;
  RunProgram request_;
  AskReference ask_reference_;
  std::optional<std::vector<Answer>> runs_;
};

}  // namespace cugrade::runs
