#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runs/record.hpp"
#include "runs/session.hpp"
#include "runs/suite.hpp"

namespace cugrade::runs {

/// What a test asks for first, or nothing.
struct Opening {
  const RunProgram* program = nullptr;
  const protocol::Invocation* invocation = nullptr;
  int inputs = -1;
};

/// One run of one test. It starts making its inputs at once, so that this overlaps with the compile.
class Script {
 public:
  virtual ~Script() = default;

  /// Waits only until the test says so, or asks for something.
  virtual bool is_large() = 0;
  /// Valid until `play`.
  virtual Opening opening() = 0;
  /// Returns if the test passes, and throws an EndTest if not.
  virtual void play(Session& session) = 0;
};

/// `seed` is the test's own.
std::unique_ptr<Script> start_hosted_test(const Test& test, const Assignment& assignment, std::uint64_t seed);

/// The emulator with an experiment or, if empty, the card where there is one.
using ReferenceHost = std::optional<protocol::Experiment>;

/// Gives what the reference does with this input, or throws an EndTest.
using AskReference = std::function<Answer(const RunProgram& request, const ReferenceHost& host)>;

std::unique_ptr<Script> start_program_case(const ProgramCase& program_case, const Assignment& assignment,
                                           std::uint64_t seed, AskReference ask_reference);

/// The case with its input and all that it expects as plain text, times marked, so that it runs where there
/// is no reference. Empty if it needs none as it is, or if what it expects depends on the card.
std::optional<ProgramCase> with_recorded_answer(const ProgramCase& program_case, const Assignment& assignment,
                                                std::uint64_t seed, const AskReference& ask_reference);

}  // namespace cugrade::runs
