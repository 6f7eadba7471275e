#pragma once

// Which mistakes to put into the reference, given what its tests launch, and how to tell staff of one that
// the checks miss.

#include <functional>
#include <string>
#include <vector>

#include "protocol/mutation.hpp"
#include "support/files.hpp"

namespace cugrade::authoring {

/// What one test makes the reference launch.
struct TestSurvey {
  std::vector<protocol::SurveyedLaunch> launches;
  /// False for a program that is given nothing, whose sizes no test could change.
  bool has_input = true;
};

struct Mutant {
  protocol::Mutation mutation;
  /// The reference's line.
  SourceLine where;
  /// The tests in which it can change something, as indices of the surveys.
  std::vector<std::size_t> tests;
  /// If not empty, it matters at other sizes if the reference copes with a spare block in these launches,
  /// and the mutant does not.
  std::vector<protocol::LaunchSite> guarded;
  /// Of a grid: the most blocks in any test.
  std::uint32_t most_blocks = 0;
};

/// The innermost line of the course's own code in a stack; line 0 if there is none.
using LineOfStack = std::function<SourceLine(const protocol::HostStack&)>;

/// Only what a student writes is mutated, which is `answer`. Zeros come first.
std::vector<Mutant> mutants_for(const std::vector<TestSurvey>& surveys, const FileSet& answer,
                                const LineOfStack& line_of);

/// How a mutant was seen to differ from the reference.
struct Evidence {
  enum class Kind { none, other_output, fault, other_size };
  Kind kind = Kind::none;
  /// Where it showed; empty for `other_size`.
  std::string test;
  FindingKind fault = FindingKind::race;
};

/// What a mutant that keeps full marks does, and the test to add.
std::string advice_on(const Mutant& survivor, const Evidence& evidence);

}  // namespace cugrade::authoring
