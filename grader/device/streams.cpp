#include "device/streams.hpp"

#include <algorithm>

#include "device/end_call.hpp"

namespace cugrade::device {
namespace {

bool is_a_default_stream(Handle handle) {
  return handle == 0 || handle == legacy_stream || handle == thread_stream;
}

}  // namespace

void Milestone::move_past(const Milestone& other) {
  ticket = std::max(ticket, other.ticket);
  time = std::max(time, other.time);
  for (std::size_t i = 0; i < progress.size(); ++i) progress[i] = std::max(progress[i], other.progress[i]);
}

// Handles repeat from run to run, and none is used twice.
Handle Streams::new_handle() { return 0x5c0000000000 + 64 * ++handles_made_; }

Handle Streams::create_stream(unsigned flags, int priority) {
  const Handle handle = new_handle();
  const unsigned index = 1 + streams_made_++ % (settled_.progress.size() - 1);
  streams_[handle] = {flags, priority, index};
  return handle;
}

// The first thread's own stream is the legacy one here, which only orders more than it must.
Stream& Streams::stream(Handle handle) {
  if (is_a_default_stream(handle)) {
    if (spelled_out(handle) == legacy_stream || thread_ == 0) return default_stream_;
    Handle& own = thread_streams_[thread_];
    if (own == 0) own = create_stream(cudaStreamDefault, lowest_priority);
    handle = own;
  }
  const auto found = streams_.find(handle);
  require(found != streams_.end(), Reason::unknown_stream, cudaErrorInvalidResourceHandle);
  return found->second;
}

void Streams::destroy_stream(Handle handle) {
  require(!is_a_default_stream(handle), Reason::destroys_default_stream, cudaErrorInvalidResourceHandle);
  stream(handle);
  streams_.erase(handle);
}

Handle Streams::create_event(unsigned flags) {
  const Handle handle = new_handle();
  events_[handle] = {flags};
  return handle;
}

Event& Streams::event(Handle handle) {
  const auto found = events_.find(handle);
  if (found != events_.end()) return found->second;
  throw EndCall(cudaErrorInvalidResourceHandle, Reason::unknown_event);
}

void Streams::destroy_event(Handle handle) {
  event(handle);
  events_.erase(handle);
}

Milestone Streams::tail_of(const Stream& stream) const {
  Milestone tail = stream.end;
  if (&stream == &default_stream_) {
    tail.move_past(blocking_work_);
  } else if ((stream.flags & cudaStreamNonBlocking) == 0) {
    tail.move_past(default_stream_.end);
  }
  return tail;
}

emulator::StreamPlace Streams::next_place_in(const Stream& stream) const {
  Milestone before = tail_of(stream);
  before.move_past(settled_);
  return {stream.index, all_work_.ticket + 1, before.progress};
}

emulator::StreamPlace Streams::earliest_place_in(const Stream& stream) const {
  Milestone before = tail_of(stream);
  before.move_past(awaited_);
  return {stream.index, all_work_.ticket + 1, before.progress};
}

void Streams::hold(Stream& stream, Milestone until) {
  until.move_past(tail_of(stream));
  end_at(stream, until);
}

void Streams::end_at(Stream& stream, const Milestone& end) {
  stream.end = end;
  if ((stream.flags & cudaStreamNonBlocking) == 0) blocking_work_.move_past(end);
  all_work_.move_past(end);
}

Milestone Streams::extend(Stream& stream, WorkQueue::Ticket ticket, Time length) {
  Milestone end = tail_of(stream);
  end.ticket = end.progress[stream.index] = ticket;
  end.time = std::max(end.time, trace_.host_time()) + length;
  end_at(stream, end);
  return end;
}

Time Streams::book_the_bus(const Stream& stream, bool to_device, Time length) {
  const Time ready = std::max(tail_of(stream).time, trace_.host_time());
  Time& free_at = bus_free_at_[to_device ? 1 : 0];
  free_at = std::max(free_at, ready) + length;
  return free_at - ready;
}

void Streams::clear() {
  streams_.clear();
  thread_streams_.clear();
  events_.clear();
}

}  // namespace cugrade::device
