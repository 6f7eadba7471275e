// The commands of cuBLAS, cuFFT, cuRAND and cuSPARSE. Their work stands in its stream as one kernel.

#include <memory>
#include <vector>

#include "device/api.hpp"
#include "device/library_machine.hpp"
#include "protocol/wire.hpp"

namespace cugrade::device {
namespace {

using libraries::Job;

const libraries::Reduction* reduction_for_the_host(const Job& job) {
  const auto* reduction = std::get_if<libraries::Reduction>(&job.routine);
  return reduction != nullptr && reduction->is_for_the_host ? reduction : nullptr;
}

std::vector<std::byte> deposit_of(const Job& job, ApiCall& call) {
  constexpr std::size_t most_queued_bytes_each = 1 << 18;
  const auto* deposit = std::get_if<libraries::Deposit>(&job.routine);
  if (deposit == nullptr || !deposit->fits()) return {};
  Context& context = call.context;
  if (deposit->size() > most_queued_bytes_each) context.run_ahead(context.streams.tail());
  std::vector<std::byte> bytes(deposit->size());
  context.guest.send(protocol::MoveBytes{std::nullopt, protocol::Box{deposit->from}, {bytes.size(), 1, 1}});
  context.guest.read_row(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

// A library that starts up may well wait for the device, though it promises nothing.
void perform(const protocol::OpenLibrary& /*command*/, ApiCall& call) {
  call.context.streams.assume_order_after(call.context.streams.tail());
  call.step.spend(Phase::allocation, nominal::allocation);
}

void perform(const protocol::CloseLibrary& /*command*/, ApiCall& call) {
  call.context.wait_for(call.context.streams.tail());
  call.step.spend(Phase::allocation, nominal::allocation);
}

void perform(const protocol::NoteRefusal& command, ApiCall& call) {
  call.context.record.add_once({.kind = FindingKind::api_error,
                                .what = command.refusal,
                                .kernel = command.function,
                                .stack = call.stack});
  throw EndCall(cudaErrorInvalidValue);
}

void perform(const protocol::LibraryWork& command, ApiCall& call) {
  Context& context = call.context;
  std::optional<Job> job = protocol::from_wire<Job>(command.job);
  if (!job) throw protocol::Breach("a library's job is malformed");
  const std::string name = command.function.substr(0, protocol::longest_kernel_name);
  const libraries::Reduction* const awaited = reduction_for_the_host(*job);
  // The host's part of these was over when the graph was captured.
  if (call.is_in_graph && (awaited != nullptr || std::holds_alternative<libraries::Deposit>(job->routine)))
    throw Unsupported{.detail = name + " in a graph"};
  Stream& stream = context.streams.stream(command.stream);
  const auto result =
      std::make_shared<std::string>(awaited != nullptr ? size_of(awaited->result.type) : 0, 0);
  std::function<void()> work = [&context, job = *job, deposit = deposit_of(*job, call), name,
                                stack = call.stack, result] {
    if (!context.experiment.skip_kernels) *result = run_library_job(context, job, deposit, name, stack);
  };

  work = context.techniques.watched(
      {name, call.stack, context.streams.earliest_place_in(stream), call.is_in_graph}, std::move(work));

  const Time length = call.step.cost(Phase::kernel, nominal::kernel);
  const bool is_first = call.step && !context.warm_library_functions.contains(name);
  const Time loading = is_first ? call.step.cost(Phase::first_launch, nominal::first_launch) : Time{};
  context.trace.spend(loading);
  const Milestone end =
      context.enqueue(stream, loading + length,
                      context.checking.watched(context.streams, stream, {fact::Work::Kind::library, name},
                                               call.stack, std::move(work)));
  if (is_first) context.warm_library_functions.insert(name);
  context.record.count_launch(name);
  if (awaited == nullptr) return;
  context.wait_for(end);
  call.result = *result;
}

}  // namespace cugrade::device
