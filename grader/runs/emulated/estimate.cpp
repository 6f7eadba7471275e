#include "runs/emulated/estimate.hpp"

#include <fcntl.h>

#include <mutex>

#include "support/errors.hpp"
#include "testkit/output_file.hpp"

namespace cugrade::runs {
namespace {

/// A test's first call, with no outputs. Its inputs are sealed.
struct LargeCall {
  std::string key;
  protocol::Invocation invocation;
  Descriptor inputs;
};

/// Only the latest is kept, which bounds the memory.
class LatestCall {
 public:
  std::shared_ptr<const LargeCall> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return call_ && call_->key == key ? call_ : nullptr;
  }

  std::shared_ptr<const LargeCall> keep(std::string key, const Opening& opening) {
    LargeCall call{std::move(key), *opening.invocation,
                   Descriptor(checked(fcntl(opening.inputs, F_DUPFD_CLOEXEC, 0), "keep a test's inputs"))};
    for (protocol::Argument& argument : call.invocation.arguments) argument.is_output = false;
    call.invocation.output_file_bytes = 0;
    const std::lock_guard lock(mutex_);
    return call_ = std::make_shared<const LargeCall>(std::move(call));
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const LargeCall> call_;
};

LatestCall latest_call;

/// Stops a test after its program, or after a call too large to be run whole. A test that starts small may
/// only be warming up, so it goes on until a result is wrong.
class Uncompared : public Script {
 public:
  Uncompared(const Spec& spec, const Stage& stage, Service& service)
      : key_(spec.test.library.string() + ' ' + spec.test.name + ' ' + std::to_string(spec.experiment.seed)),
        call_(latest_call.find(key_)),
        whole_(call_ ? nullptr : stage.start(spec, service)) {}

  bool is_large() override { return call_ || whole_->is_large(); }

  Opening opening() override {
    constexpr std::uint64_t small_bytes = 64 << 10;
    if (!call_) {
      const Opening first = whole_->opening();
      if (first.invocation == nullptr || first.invocation->input_file_bytes < small_bytes) return first;
      call_ = latest_call.keep(key_, first);
    }
    return {.invocation = &call_->invocation, .inputs = call_->inputs.get()};
  }

  void play(Session& session) override {
    const Opening first = opening();
    if (first.program != nullptr) {
      RunProgram request = *first.program;
      request.may_fail = true;
      session.run(request);
    } else if (call_) {
      session.invoke(call_->invocation, first.inputs, testkit::OutputFile(0).descriptor());
    } else {
      whole_->play(session);
    }
  }

 private:
  std::string key_;
  std::shared_ptr<const LargeCall> call_;
  std::unique_ptr<Script> whole_;
};

}  // namespace

std::unique_ptr<Script> start_for_an_estimate(const Spec& spec, const Stage& stage, Service& service) {
  return std::make_unique<Uncompared>(spec, stage, service);
}

Record play_for_an_estimate(const Spec& spec, Script& script, const Stage& stage) {
  Spec planned = spec;
  using Purpose = protocol::EstimatePlan::Purpose;
  planned.experiment.estimating->purpose =
      script.opening().program != nullptr ? Purpose::kernels : Purpose::call;
  Record record = stage.play_alone(planned, script, stage.options_for(planned));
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
