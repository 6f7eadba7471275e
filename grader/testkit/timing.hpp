#pragma once

// Times a test's last call, or its program's kernels, beside the reference on the same card.
//
// The test first runs as any other, which checks one call whole against its own expected values. Then the
// submission and the reference, each in its own worker, take turns at that call on the same resampled inputs.
// After each turn a secret sample of the outputs must agree, and after the last, all of them. The times come
// from the submission's process, so they are held against this process's clock and against what the card can
// do.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "testkit/output_file.hpp"
#include "testkit/runner.hpp"

namespace cugrade::testkit {

struct Measurement {
  /// Unless it passed, the rest means nothing.
  TestResult result;
  double seconds = 0;
  /// Both are 0 where there is no reference.
  double reference_seconds = 0;
  double ratio = 0;
  /// The sizes of the call's buffers; 0 for a program.
  double bytes = 0;
  protocol::CardState card;
  /// Too noisy to tell, even after retrying.
  bool disturbed = false;
  /// Why the time cannot be believed.
  std::string suspicion;
  bool leaves_threads = false;
};

/// The share of the points that a ratio earns. Measuring goes on only while noise could change it.
using ShareForRatio = std::function<double(double ratio)>;

/// One turn each. A turn's overhead is the part of its round trip that the worker did not report.
struct Pair {
  double seconds = 0;
  double reference_seconds = 0;
  double overhead = 0;
  double reference_overhead = 0;
};

/// Whether more pairs would hardly move the median ratio.
bool is_settled(const std::vector<Pair>& pairs);

/// Fills in the times, the ratio, `disturbed` and `suspicion`. `delay` is what a neighbour may add to any
/// call.
void summarise(Measurement& measurement, const std::vector<Pair>& pairs, double delay,
               const ShareForRatio& share);

struct ReferenceWorker;

class Timing {
 public:
  /// Does all that needs no submission.
  Timing(Bench& bench, SharedWorker& shared, Test test, ShareForRatio share);
  Timing(const Timing&) = delete;
  Timing& operator=(const Timing&) = delete;
  ~Timing();

  Measurement measure(const Subject& subject);

 private:
  Measurement measure_call(const Subject& subject);
  Measurement measure_program(const Subject& subject);
  /// The test's result, and its kernels' time.
  std::pair<TestResult, double> time_program(const Subject& subject, StartedTest started = {});
  worker::Options program_options() const;
  void stage_reference(const protocol::Invocation& invocation, int inputs);
  /// What the card's other users add to a call just now.
  double neighbours_delay() const;
  void take_turns(Session& session, Measurement& measurement);
  Pair take_pair(Session& session, Measurement& measurement, bool submission_first, int core);
  void verify(Session& session, const protocol::Reply& found, const protocol::Reply& expected, bool whole);

  Bench& bench_;
  SharedWorker& shared_;
  StartedTest started_;
  ShareForRatio share_;
  bool is_program_ = false;
  ReferenceWorker& reference_;
  std::optional<Session> reference_session_;
  std::optional<OutputFile> reference_outputs_;
  Mapping outputs_;
  std::pair<protocol::Reply, protocol::Reply> last_replies_;
  std::vector<double> reference_program_seconds_;
  protocol::CardState card_;
};

}  // namespace cugrade::testkit
