#pragma once

// Between the grader and a test host, the confined process that runs one GoogleTest case. The host asks and
// the grader, which owns the workers, answers. The grader ends the host at the first thing that goes wrong.

#include <string>
#include <tuple>
#include <variant>

#include "protocol/invocation.hpp"
#include "support/files.hpp"
#include "testkit/compare_values.hpp"

namespace cugrade::testkit {

constexpr int host_descriptor = 3;

struct RunProgram {
  protocol::ProgramInput input;
  bool may_fail = false;

  static auto members(auto& self) { return std::tie(self.input, self.may_fail); }
};

/// The test accepted an output of its last call, this closely.
struct Compared {
  /// One past the last argument stands for the return value.
  std::size_t argument = 0;
  Closeness closeness;

  static auto members(auto& self) { return std::tie(self.argument, self.closeness); }
};

/// A ShownComparison, in an attached file.
struct Shown {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct Failed {
  feedback::TestFinding failure;

  static auto members(auto& self) {
    auto& finding = self.failure.finding;
    return std::tie(finding.message, finding.hint, finding.detail, self.failure.summary, self.failure.cause);
  }
};

struct IsLarge {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct Ended {
  /// Why the test decided nothing: it skipped itself, or threw.
  std::string undecided;

  static auto members(auto& self) { return std::tie(self.undecided); }
};

/// An Invocation has its files of inputs and outputs attached.
using Step = std::variant<protocol::Invocation, RunProgram, Compared, Failed, IsLarge, Ended, Shown>;

/// To an Invocation or a RunProgram.
struct Answer {
  std::string result;
  int status = 0;
  std::string output;
  std::string errors;
  FileSet files;
  std::uint64_t launches = 0;
  /// The host is to show each comparison from now on.
  bool wants_values = false;
  /// The content of each of the program's arrays that does not replace an upload.
  std::vector<std::string> arrays;
  std::vector<std::string> uploads;
  std::vector<std::string> downloads;

  static auto members(auto& self) {
    return std::tie(self.result, self.status, self.output, self.errors, self.files, self.launches,
                    self.arrays, self.uploads, self.downloads, self.wants_values);
  }
};

}  // namespace cugrade::testkit
