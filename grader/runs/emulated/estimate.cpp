#include "runs/emulated/estimate.hpp"

#include "testkit/output_file.hpp"

namespace cugrade::runs {
namespace {

/// Stops a test after its program, or after a call too large to be run whole. A test that starts small may
/// only be warming up, so it goes on until a result is wrong.
class Uncompared : public Script {
 public:
  explicit Uncompared(Script& whole) : whole_(whole) {}

  bool is_large() override { return whole_.is_large(); }
  Opening opening() override { return whole_.opening(); }

  void play(Session& session) override {
    constexpr std::uint64_t small_bytes = 64 << 10;
    const Opening first = opening();
    if (first.program != nullptr) {
      RunProgram request = *first.program;
      request.may_fail = true;
      session.run(request);
    } else if (first.invocation == nullptr || first.invocation->input_file_bytes < small_bytes) {
      whole_.play(session);
    } else {
      protocol::Invocation invocation = *first.invocation;
      for (protocol::Argument& argument : invocation.arguments) argument.is_output = false;
      invocation.output_file_bytes = 0;
      session.invoke(invocation, first.inputs, testkit::OutputFile(0).descriptor());
    }
  }

 private:
  Script& whole_;
};

}  // namespace

Record play_for_an_estimate(const Spec& spec, Script& script, const Stage& stage) {
  Spec planned = spec;
  using Purpose = protocol::EstimatePlan::Purpose;
  planned.experiment.estimating->purpose =
      script.opening().program != nullptr ? Purpose::kernels : Purpose::call;
  Uncompared uncompared(script);
  Record record = stage.play_alone(planned, uncompared, stage.options_for(planned));
  if (estimate_in(record) != nullptr) record.status = Status::passed;
  return record;
}

const protocol::Estimate* estimate_in(const Record& record) {
  if (record.executions.empty()) return nullptr;
  const Execution& last = record.executions.back();
  const bool has_ended = last.report.is_whole && last.report.stop == protocol::Stop::none &&
                         last.report.facts.empty() && last.outcome.ending == sandbox::Ending::exited;
  return has_ended && last.report.estimate ? &*last.report.estimate : nullptr;
}

}  // namespace cugrade::runs
