#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "testkit/script.hpp"

namespace cugrade::testkit {

enum class TestStatus { passed, failed, pending };

struct TestResult {
  Test test;
  TestStatus status = TestStatus::passed;
  /// If it failed. If it is pending, this may have something to show.
  Failure failure;
  /// Why it is pending.
  std::string reason;
  /// One for each process that ran the student's code. On the emulator, each has a whole report.
  std::vector<worker::Execution> executions;
  bool large = false;
  bool ran_main = false;
  /// Whether it is pending only because there is no card.
  bool needs_gpu = false;

  bool failed() const { return status == TestStatus::failed; }
  bool pending() const { return status == TestStatus::pending; }
  bool timed_out() const { return failed() && failure.finding.kind == FindingKind::timeout; }
};

struct Setup {
  const Assignment& assignment;
  toolchain::Cache cache;
  std::uint64_t seed = 0;
  std::optional<toolchain::Card> card;
  sandbox::Author author = sandbox::Author::someone_else;
  /// Empty where the course has no reference.
  std::function<std::optional<Path>()> reference;
};

/// Runs single tests, for one check on one thread.
///
/// On the emulator, a test first gets a modest budget of instructions. Only if it spends that is the
/// reference measured on the same test, and the test run again with a generous multiple of the reference's
/// count. So an endless kernel gets the same verdict under any load, and work too large for the reference too
/// is pending. A budget that went on many launches is raised, since none of them is endless.
class Bench {
 public:
  explicit Bench(Setup setup) : setup_(std::move(setup)) {}

  const Setup& setup() const { return setup_; }
  std::unique_ptr<Script> start(const Test& test);
  worker::Options emulator_options(const protocol::Experiment& experiment) const;
  worker::Options card_options(bool large = false) const;
  /// With so much time that other users of the card cannot be why it runs out.
  worker::Options patient_card_options() const;

  /// After one time-out that is surely the submission's fault, other tests get less time to hang in.
  void note_hang() { has_hung_ = true; }
  bool has_hung() const { return has_hung_; }

  /// Why a test is pending; for a hidden one, without the words of a worker that has seen its input.
  std::string reason_to_show(const Halt& halt, const Test& test) const;

  /// Plays a script to its end.
  TestResult play(const Test& test, Script& script, Session& session);

  /// In fresh workers. The experiment's seed is the grade's, and a budget of 0 is chosen as above.
  /// A large test is pending unless kernels are skipped.
  TestResult emulate(const Test& test, const Subject& subject, protocol::Experiment experiment = {},
                     std::unique_ptr<Script> started = nullptr);

  /// Replays a failed test under the emulator's checkers, to put the fault at its line.
  void locate_fault(TestResult& result, const Subject& subject);

  /// Null where the course has no reference.
  const Subject* reference();

 private:
  TestResult emulate_once(const Test& test, const Subject& subject, const protocol::Experiment& experiment,
                          std::unique_ptr<Script> started);
  /// Empty if the reference cannot finish the test on the emulator.
  std::optional<std::uint64_t> reference_instructions(const Test& test);
  Answer ask_reference(const RunProgram& request, const ReferenceHost& host);

  Setup setup_;
  std::optional<Subject> reference_;
  bool has_hung_ = false;
};

}  // namespace cugrade::testkit
