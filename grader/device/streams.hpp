#pragma once

// Streams and events are places in two orders at once: the queue, which says what has run, and virtual time,
// which says when it would have ended. Only a wait moves the host's clock up to a stream's. They also keep
// the order that the program can count on, for finding races.

#include <driver_types.h>

#include <array>
#include <map>
#include <memory>

#include "checkers/stream_place.hpp"
#include "device/work_queue.hpp"

namespace cugrade::device {

using protocol::Handle;

// cudaStreamLegacy and cudaStreamPerThread.
constexpr Handle legacy_stream = 1;
constexpr Handle thread_stream = 2;

constexpr int lowest_priority = 0;
constexpr int highest_priority = -5;

/// A point that the device reaches.
struct Milestone {
  WorkQueue::Ticket ticket = 0;
  Time time{};
  emulator::StreamProgress progress{};

  void move_past(const Milestone& other);
};

struct Stream {
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  /// Its index in a StreamProgress.
  unsigned index = 0;
  Milestone end;
};

struct Event {
  struct Recording {
    Milestone milestone;
    /// Set when the queue reaches it.
    Time real_time{};

    /// The guest's, when it recorded the event.
    std::uint64_t busy_nanoseconds = 0;
  };

  unsigned flags = cudaEventDefault;
  /// Null until the event is recorded.
  std::shared_ptr<Recording> recording;
};

/// A handle that is not live makes these throw an EndCall.
class Streams {
 public:
  explicit Streams(const Trace& trace) : trace_(trace) {}

  /// From now on, the null stream is the calling thread's own.
  void use_thread_streams() { has_thread_streams_ = true; }
  /// Which default stream the null stream stands for. Any other is itself.
  Handle spelled_out(Handle handle) const {
    return handle != 0 ? handle : has_thread_streams_ ? thread_stream : legacy_stream;
  }

  /// The host thread whose calls follow; 0 is the first of the process.
  void serve_thread(std::uint32_t thread) { thread_ = thread; }

  Handle create_stream(unsigned flags, int priority);
  Stream& stream(Handle handle);
  void destroy_stream(Handle handle);

  Handle create_event(unsigned flags);
  Event& event(Handle handle);
  void destroy_event(Handle handle);

  /// What new work in `stream` comes after. The default stream and blocking streams wait for one another.
  Milestone tail_of(const Stream& stream) const;
  /// What all the work so far comes to.
  Milestone tail() const { return all_work_; }

  /// Where the next work in `stream` will stand.
  emulator::StreamPlace next_place_in(const Stream& stream) const;
  /// The same, but with no order assumed that the program did not wait for.
  emulator::StreamPlace earliest_place_in(const Stream& stream) const;
  /// The program has waited for `milestone`. All that the host does from now on comes after it, and so does
  /// new work in whichever stream.
  void order_new_work_after(const Milestone& milestone) {
    awaited_.move_past(milestone);
    assume_order_after(milestone);
  }
  /// The host may have learnt of `milestone` in a way that the device cannot see.
  void assume_order_after(const Milestone& milestone) { settled_.move_past(milestone); }
  const emulator::StreamProgress& awaited() const { return awaited_.progress; }
  const emulator::StreamProgress& assumed_over() const { return settled_.progress; }
  bool has_unawaited_work() const { return awaited_.progress != all_work_.progress; }
  /// As cudaStreamWaitEvent. Like any call in the default stream, it is a barrier for the blocking ones.
  void hold(Stream& stream, Milestone until = {});
  bool has_made_a_stream() const { return streams_made_ > 0; }

  /// Places the queue's `ticket` at the end of `stream`, where it takes `length` of virtual time.
  Milestone extend(Stream& stream, WorkQueue::Ticket ticket, Time length);
  /// Copies in one direction share the bus, whatever their streams. Returns `length` and the wait for its
  /// turn.
  Time book_the_bus(const Stream& stream, bool to_device, Time length);

  /// Destroys every stream and event.
  void clear();

 private:
  Handle new_handle();
  /// `end` is at or past the stream's tail.
  void end_at(Stream& stream, const Milestone& end);

  const Trace& trace_;
  bool has_thread_streams_ = false;
  std::uint32_t thread_ = 0;
  Stream default_stream_;
  std::map<std::uint32_t, Handle> thread_streams_;
  std::map<Handle, Stream> streams_;
  std::map<Handle, Event> events_;
  Milestone blocking_work_;
  Milestone all_work_;
  Milestone awaited_;
  Milestone settled_;
  /// By direction.
  std::array<Time, 2> bus_free_at_{};
  Handle handles_made_ = 0;
  std::uint64_t streams_made_ = 0;
};

}  // namespace cugrade::device
