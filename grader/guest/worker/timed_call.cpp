#include "guest/worker/timed_call.hpp"

#include <algorithm>
#include <filesystem>

#include "guest/worker/card_tools.hpp"

namespace cugrade::guest {
namespace {

// Runs of this many elements keep resampling coalesced.
constexpr std::size_t resampled_run = 64;

void copy_anywhere(void* destination, const void* source, std::size_t bytes) {
  if (bytes > 0) require_success(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault));
}

std::ptrdiff_t thread_count() {
  std::error_code unknown_counts_as_none;
  return std::distance(std::filesystem::directory_iterator("/proc/self/task", unknown_counts_as_none), {});
}

}  // namespace

TimedCall::TimedCall(std::unique_ptr<Call> call) : call_(std::move(call)) {
  zeros_.fill(0, 0, flush_bytes_);
  for (const Buffer& buffer : call_->buffers()) {
    const protocol::Argument& argument = buffer.argument();
    Copies& copies = copies_.emplace_back();
    if (argument.is_output || argument.passing == protocol::Passing::host_buffer) {
      copies.spare = Memory(argument.bytes(), true);
    }
    if (!argument.is_input) continue;
    copies.original = Memory(argument.bytes(), true);
    copy_anywhere(copies.original.data(), buffer.data(), argument.bytes());
  }
  require_success(cudaDeviceSynchronize());
}

void TimedCall::refill(std::uint64_t seed) {
  threads_before_ = thread_count();
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Buffer& buffer = call_->buffers()[i];
    const protocol::Argument& argument = buffer.argument();
    if (!argument.is_input) {
      buffer.poison();
    } else if (argument.is_fixed || argument.count == 0) {
      copy_anywhere(buffer.data(), copies_[i].original.data(), argument.bytes());
    } else {
      const bool on_host = argument.passing == protocol::Passing::host_buffer;
      char* destination = on_host ? copies_[i].spare.data() : buffer.data();
      const std::size_t run = std::clamp<std::size_t>(argument.count / resampled_run, 1, resampled_run);
      card_kernels().resample(destination, argument.count, copies_[i].original.data(), argument.count,
                              argument.type.size, run, seed + (i << 48));
      if (on_host) copy_anywhere(buffer.data(), destination, argument.bytes());
    }
  }
  require_success(cudaDeviceSynchronize());
  // Older cards have no persisting cache, and say so.
  cudaCtxResetPersistingL2Cache();
  cudaGetLastError();
}

protocol::Reply TimedCall::perform() {
  protocol::Reply reply;
  const Stopwatch stopwatch;
  card_kernels().read_through(zeros_.data(), flush_bytes_);
  // A kernel queues behind the flush, which hides the cost of launching. A function may use any stream, so
  // the whole device must be idle at both ends.
  if (!call_->is_launch()) require_success(cudaDeviceSynchronize());
  stopwatch.start();
  call_->start(reply);
  if (!call_->is_launch()) cudaDeviceSynchronize();
  stopwatch.stop();
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Buffer& buffer = call_->buffers()[i];
    if (!buffer.argument().is_output || buffer.argument().count == 0) continue;
    cudaMemcpy(copies_[i].spare.data(), buffer.data(), buffer.argument().bytes(), cudaMemcpyDefault);
  }
  Call::finish(reply);
  reply.seconds = stopwatch.seconds();
  reply.new_threads = std::max<std::ptrdiff_t>(0, thread_count() - threads_before_);
  return reply;
}

void TimedCall::write_sample(const protocol::Sample& request) const {
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Buffer& buffer = call_->buffers()[i];
    const protocol::Argument& argument = buffer.argument();
    if (!argument.is_output) continue;
    if (argument.count <= request.count) {
      call_->write_output(buffer, argument.count,
                          [&](char* place) { copies_[i].spare.read(0, place, argument.bytes()); });
      continue;
    }
    // The buffer itself is free until the next refill, and large enough.
    const bool on_host = argument.passing == protocol::Passing::host_buffer;
    const Memory for_host = on_host ? Memory(request.count * argument.type.size, true) : Memory();
    char* gathered = on_host ? for_host.data() : buffer.data();
    card_kernels().resample(gathered, request.count, copies_[i].spare.data(), argument.count,
                            argument.type.size, 1, request.seed);
    call_->write_output(buffer, request.count, [&](char* place) {
      copy_anywhere(place, gathered, request.count * argument.type.size);
    });
  }
}

}  // namespace cugrade::guest
