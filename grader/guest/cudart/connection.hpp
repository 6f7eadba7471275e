#pragma once

// The guest's end of the link. Host threads take turns at it, and while one waits for a reply it does what
// the device asks: copies, prints and host functions. Nothing here is trusted, and nothing here decides
// anything.

#include <cerrno>
#include <chrono>
#include <optional>
#include <string_view>

#include "guest/cudart/interposing.hpp"
#include "guest/host_stack.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::guest {

/// A call must leave errno alone: the program may be about to print it.
struct KeptErrno {
  int value = errno;
  ~KeptErrno() { errno = value; }
};

/// The loaded object that holds `address` is the submission from now on.
void set_submission(const void* address);
const LoadedObject& submission();

/// The submission's frames on this thread's stack. Empty if the call does not come from it.
protocol::HostStack host_stack();

/// Empty unless the run is traced and the submission is calling.
std::optional<protocol::Origin> traced_origin(std::string_view name);

/// Sends a message and waits for its reply.
protocol::Done exchange(protocol::ToDevice::Body body, protocol::Origin origin = {});
/// Sends one that needs no reply. The device reads it at the next exchange, or when the guest has ended.
void post(protocol::ToDevice::Body body, protocol::Origin origin = {});
/// The same, and it goes ahead of any later message. The handler of a page fault may call it.
void report_deed(protocol::HostDeed deed);

/// Returns at once if the device has promised to accept the launch.
protocol::Done send_launch(protocol::Launch launch, protocol::HostStack stack);

/// As in protocol::Call.
std::uint32_t thread_number();

/// Where timers read estimates: what the calls so far would have taken on the modelled card.
std::chrono::nanoseconds time_added_by_the_card();

/// The time spent asleep for the device. A card's runtime would have spun.
std::chrono::nanoseconds time_slept_for_device();

/// The value in a reply.
template <class Value>
Value value_in(const protocol::Done& done) {
  Value value{};
  done.result.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace cugrade::guest

/// Ends the program with an `unsupported` finding that names `what`.
extern "C" [[noreturn]] void cugrade_unsupported(const char* what);
