#pragma once

#include <cstdint>
#include <future>
#include <vector>

#include "checks/check.hpp"
#include "runs/process_runner.hpp"
#include "submission/snapshot.hpp"
#include "toolchain/compile.hpp"

namespace cugrade::debugging {

/// What a test is for. Each kind tends to be larger than the one before.
enum class Purpose : std::uint8_t { example, correctness, counting, timing };

struct Candidate {
  runs::Test test;
  Purpose purpose = Purpose::example;
};

/// How one test went.
struct Trial {
  runs::Record record;
  std::vector<Finding> faults;
  /// Those behind `faults` that no checker doubts.
  std::vector<protocol::Fact> facts;
  /// The checkers watched it to its end.
  bool was_checked = false;
  /// The card decided it, and the emulator has not failed it too.
  bool is_from_the_card = false;

  /// Null if there is none.
  const protocol::Fact* fact_behind(const Finding& fault) const;
  bool has_a_fault() const;
  bool is_sound() const { return !record.failed() && !has_a_fault(); }
};

/// One program of an answer: its build, and the runs of it.
class Bench {
 public:
  /// With `std::launch::async` the compiler starts now, and otherwise when its work is first needed.
  Bench(const Assignment& program, const submission::Snapshot& snapshot, const checks::Settings& settings,
        std::launch when);

  const toolchain::Build& build() const { return build_.get(); }
  const checks::Context& context() const { return context_; }
  /// The student's files and the supplied ones.
  const FileSet& sources() const { return sources_; }

  /// Hidden ones too. A test that none of the program's checks selects is an example or is left out.
  std::vector<Candidate> candidates();
  /// Starts the test's own process, which needs no build.
  void prepare(const Candidate& candidate);
  /// The build must have succeeded. Only a test that `is_named` is worth a long wait for the emulator.
  Trial try_out(const Candidate& candidate, bool is_named);

 private:
  Trial on_the_emulator(const Candidate& candidate, bool has_a_card, bool is_named);

  FileSet sources_;
  std::shared_future<toolchain::Build> build_;
  runs::ProcessRunner runner_;
  runs::Service service_;
  checks::Context context_;
};

}  // namespace cugrade::debugging
