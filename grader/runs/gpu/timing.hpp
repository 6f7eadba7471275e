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

#include "runs/gpu/shared_worker.hpp"
#include "runs/stage.hpp"

namespace cugrade::runs {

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
  Timing(const Stage& stage, SharedWorker& shared, Spec spec, Service& service);
  Timing(const Timing&) = delete;
  Timing& operator=(const Timing&) = delete;
  ~Timing();

  /// If the test itself does not pass, the record has no measurement.
  Record measure();

 private:
  Record measure_call(const Subject& subject);
  Record measure_program(const Subject& subject);
  /// The test's record, and its kernels' time.
  std::pair<Record, double> time_program(const Subject& subject);
  Options card_options(Whose whose) const;
  void start_program();
  void stage_reference(const protocol::Invocation& invocation, int inputs);
  /// What the card's other users add to a call just now.
  double neighbours_delay() const;
  void take_turns(Session& session, Measurement& measurement);
  Pair take_pair(Session& session, Measurement& measurement, bool submission_first, int core);
  void verify(Session& session, const protocol::Reply& found, const protocol::Reply& expected, bool whole);

  const Stage& stage_;
  SharedWorker& shared_;
  Spec spec_;
  Service& service_;
  std::unique_ptr<Script> script_;
  std::unique_ptr<Worker> program_;
  ShareForRatio share_;
  bool is_program_ = false;
  std::unique_ptr<ReferenceWorker, void (*)(ReferenceWorker*)> reference_;
  std::optional<Session> reference_session_;
  Mapping outputs_;
  std::pair<protocol::Reply, protocol::Reply> last_replies_;
  std::vector<double> reference_program_seconds_;
  protocol::CardState card_;
};

}  // namespace cugrade::runs
