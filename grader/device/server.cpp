#include "device/server.hpp"

#include "device/api.hpp"
#include "device/clocks.hpp"
#include "device/faults.hpp"
#include "device/graphs/api.hpp"
#include "device/textures/api.hpp"
#include "device/toolkit.hpp"

namespace cugrade::device {
namespace {

using protocol::Done;
using protocol::Origin;

/// None of these is sticky, and none is 0 as an exit status.
cudaError_t injected_error(CallClass call_class) {
  switch (call_class) {
    case CallClass::allocation:
      return cudaErrorMemoryAllocation;
    case CallClass::copy:
    case CallClass::free:
      return cudaErrorInvalidValue;
    case CallClass::launch:
      return bad_launch_shape;
    case CallClass::query:
      return cudaErrorInvalidDevice;
    case CallClass::event:
      return cudaErrorInvalidResourceHandle;
    case CallClass::wait:
    case CallClass::library:
      break;
  }
  return cudaErrorUnknown;
}

std::optional<CallClass> class_of(const protocol::Command& command) {
  return std::visit(
      []<class Kind>(const Kind&) -> std::optional<CallClass> {
        if constexpr (requires { Kind::call_class; }) return Kind::call_class;
        return std::nullopt;
      },
      command);
}

template <class... Kinds>
bool is_one_of(const protocol::Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

bool needs_context(const protocol::Command& command) {
  return !is_one_of<protocol::AskDevice, protocol::SetDevice, protocol::Reset>(command);
}

/// Whether a launch that succeeded before the command is sure to be valid after it.
bool keeps_launches_valid(const protocol::Command& command) {
  using namespace protocol;
  return is_one_of<Launch, Synchronize, Poll, Copy, Fill, RecordEvent, TimeEvents, WaitForEvent, LaunchGraph>(
      command);
}

class Server {
 public:
  explicit Server(Context& context) : context_(context), clocks_(context.trace, context.experiment.seed) {}

  /// Why the program was stopped, if it was.
  Stopped run() try {
    try {
      context_.guest.send(protocol::Welcome{context_.experiment.trace, context_.estimator.drives_timers()});
      for (;;) answer_one();
    } catch (const protocol::HungUp& ending) {
      context_.guest.forget();
      context_.look_back(ending.succeeded);
    }
    return {};
  } catch (const protocol::HungUp&) {
    return {};
  } catch (const Stopped& stopped) {
    return stopped;
  } catch (const protocol::Breach& breach) {
    return breach_of(breach.what());
  } catch (const Unsupported& unsupported) {
    return stopped_for(unsupported);
  } catch (const emulator::PtxError& error) {
    return stopped_for({Unsupported::Thing::ptx, error.what()});
  }

 private:
  Stopped stopped_for(const Unsupported& what) const {
    return {protocol::Stop::unsupported,
            {.kind = FindingKind::unsupported, .what = what, .stack = origin_.stack}};
  }

  void answer_one() {
    protocol::ToDevice message = context_.guest.receive();
    origin_ = std::move(message.origin);
    Done done = std::visit([this](const auto& body) { return this->answer(body); }, message.body);
    done.host_sees_work = context_.host_sees_device_work();
    done.has_unawaited_work = done.host_sees_work && context_.streams.has_unawaited_work();
    if (message.wants_reply) context_.guest.send(done);
  }

  cudaError_t attempt(const protocol::Call& request, ApiCall& call) try {
    if (needs_context(request.command)) {
      context_.start(call.step);
      context_.run_ahead({});
    }
    require(!request.lacks_result_place, Reason::null_result);
    (context_.graphs ? perform_or_capture : perform_any)(request.command, call);
    return cudaSuccess;
  } catch (EndCall& end) {
    if (end.refused) {
      refused_registrations_ += end.refused->reason == Reason::too_many_registrations;
      end.refused->name = origin_.name;
      end.refused->is_launch = is_one_of<protocol::Launch>(request.command);
      end.refused->error = error_text(end.code).description;
      context_.record.add_once({.kind = end.kind, .what = *end.refused, .stack = origin_.stack});
    }
    return end.code;
  }

  void charge_for_a_call(std::uint64_t bytes) {
    constexpr std::uint64_t bytes_per_call = 32 << 10;
    // Each takes a page, so a loop of them would fill the memory long before it spent its calls.
    constexpr std::size_t most_shared_allocations = 150'000;
    const std::uint64_t budget = context_.experiment.call_budget;
    const bool is_spent =
        calls_ > budget || context_.shared_allocations() + refused_registrations_ > most_shared_allocations;
    if (budget > 0 && is_spent && !origin_.stack.empty()) {
      throw Stopped{protocol::Stop::calls,
                    {.kind = FindingKind::timeout, .kernel = origin_.name, .stack = origin_.stack}};
    }
    if (!origin_.stack.empty()) calls_ += 1 + bytes / bytes_per_call;
  }

  Done answer(const protocol::Call& request) {
    if (const auto* launch = std::get_if<protocol::Launch>(&request.command)) {
      const RegisteredKernel* kernel = context_.registry.find_kernel(launch->kernel);
      origin_.name = kernel != nullptr ? kernel->name : "a kernel";
    }
    const std::optional<CallClass> call_class = class_of(request.command);
    Step step(context_.trace, protocol::EventKind::call, origin_, call_class);
    step.spend(nominal::call);
    if (context_.experiment.estimating)
      context_.estimator.before_call(request.command, origin_, context_.memory());
    ApiCall call{context_, step, origin_.stack};
    call.thread = request.thread;
    context_.streams.serve_thread(request.thread);
    call.host_objects = request.host_objects;
    cudaError_t error = attempt(request, call);
    if (error == cudaSuccess && step.must_fail())
      error = context_.experiment.fails_unusually ? cudaErrorECCUncorrectable : injected_error(*call_class);
    step.set_result(error);
    charge_for_a_call(error == cudaSuccess ? step.bytes() : 0);
    return {error, std::move(call.result),
            keeps_launches_valid(request.command) && !is_capturing(context_)
                ? context_.room_for_quiet_launches()
                : 0};
  }

  Done answer(const protocol::AddBinary& source) {
    context_.registry.add(source);
    if (source.architecture > 0) context_.facts = DeviceFacts(context_.experiment, source.architecture);
    return {};
  }

  Done answer(const protocol::UseThreadStreams& /*request*/) {
    context_.streams.use_thread_streams();
    return {};
  }

  Done answer(const protocol::AddSymbol& symbol) {
    context_.registry.add(symbol);
    return {};
  }

  Done answer(const protocol::DescribeKernel& request) try {
    Done done;
    for (const auto& parameter : context_.registry.kernel(request.kernel, context_.device()).code->parameters)
      done.result += bytes_of(parameter);
    return done;
  } catch (const EndCall& end) {
    // The launch meets it again, and reports it.
    return {end.code};
  }

  Done answer(const protocol::DeclareArgument& argument) {
    context_.arguments.declare(argument, context_.memory());
    return {};
  }

  Done answer(const protocol::BeginCall& call) {
    context_.estimator.start_afresh();
    if (!context_.experiment.focus) return {};
    // The recorder comes with the device.
    context_.device();
    if (emulator::Recorder* recorder = context_.checking.recorder()) recorder->note_call(call.addresses);
    return {};
  }

  Done answer(const protocol::FlushPrints& /*request*/) {
    context_.flush_device_prints();
    return {};
  }

  Done answer(const protocol::RunUnwatched& /*request*/) {
    context_.run_unwatched();
    return {};
  }

  Done answer(const protocol::HostDeed& deed) {
    context_.checking.note_host_deed(deed, context_.memory(), context_.streams);
    return {};
  }

  Done answer(const protocol::Leave& request) {
    context_.note_exit(request.status, !origin_.stack.empty());
    return {};
  }

  Done answer(const protocol::NeedUnsupported& /*request*/) const {
    throw Unsupported{.detail = origin_.name};
  }

  static Done answer(const protocol::Resume& /*request*/) {
    throw protocol::Breach("a message is out of turn");
  }

  // During a sleep or supplied host work, a card would finish its queue and show its prints.
  Done answer(const protocol::Sleep& request) {
    context_.finish_unwatched();
    const bool is_virtual = context_.trace.follows(origin_);
    if (is_virtual) clocks_.sleep(request);
    return {.result = bytes_of(is_virtual)};
  }

  Done answer(const protocol::HostWork& request) {
    context_.finish_unwatched();
    context_.trace.do_host_work(request, origin_, context_.guest);
    return {};
  }

  Done answer(const protocol::ReadClock& request) {
    if (context_.estimator.drives_timers())
      return {.result = bytes_of(context_.estimator.read_clock(origin_).count())};
    return {.result = bytes_of(traced_clocks().read(request, origin_).count())};
  }

  Done answer(const protocol::ReadEntropy& request) { return {.result = traced_clocks().entropy(request)}; }

  Done answer(const protocol::ReadProcessId& /*request*/) {
    return {.result = bytes_of(traced_clocks().process_id())};
  }

  Done answer(const protocol::NotePrint& /*request*/) {
    Step(context_.trace, protocol::EventKind::print, origin_).spend(Phase::printing, nominal::print);
    return {};
  }

  Done answer(const protocol::NoteLastError& request) {
    Step step(context_.trace, protocol::EventKind::call, origin_);
    step.spend(nominal::call);
    step.set_result(request.error);
    return {};
  }

  VirtualClocks& traced_clocks() {
    if (!context_.experiment.trace) throw protocol::Breach("a message is out of turn");
    return clocks_;
  }

  Context& context_;
  VirtualClocks clocks_;
  /// Of the latest message.
  Origin origin_;
  std::uint64_t calls_ = 0;
  std::size_t refused_registrations_ = 0;
};

}  // namespace

void perform_any(const protocol::Command& command, ApiCall& call) {
  std::visit([&](const auto& kind) { perform(kind, call); }, command);
}

protocol::Stop serve(const protocol::Experiment& experiment, protocol::Pipe& pipe, int link_file,
                     int record_file) {
  Context context(experiment, pipe, link_file, record_file);
  const Stopped stopped = Server(context).run();
  context.checking.finish();
  context.techniques.send(context.record);
  context.mutator.send_survey(context.record);
  context.estimator.send_estimate(context.record);
  context.record.close(stopped);
  return stopped.reason;
}

}  // namespace cugrade::device
