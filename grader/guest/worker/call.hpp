#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "guest/worker/foreign_call.hpp"
#include "guest/worker/library.hpp"
#include "guest/worker/memory.hpp"
#include "protocol/worker_messages.hpp"

namespace cugrade::guest {

/// One argument's memory, between two guard zones.
class Buffer {
 public:
  Buffer(const protocol::Argument& argument, const char* inputs, bool guarded);

  /// With elements of the size that the student declared.
  const protocol::Argument& argument() const { return argument_; }
  char* data() const { return memory_.data() + guard_bytes_; }
  std::size_t element_size_in_files() const { return element_size_in_files_; }
  void poison() const;
  void read(char* destination) const { memory_.read(guard_bytes_, destination, argument_.bytes()); }
  /// The index of the element in a guard zone that was written, the nearest one if there are several.
  std::optional<std::int64_t> overrun() const;

 private:
  struct Withdraw {
    void operator()(char* data) const;
  };

  std::uint8_t guard_byte() const;

  protocol::Argument argument_;
  std::size_t element_size_in_files_;
  std::size_t guard_bytes_;
  Memory memory_;
  /// On the host: the emulated runtime knows its bounds for as long as this lasts.
  std::unique_ptr<char, Withdraw> declared_;
};

/// A function or kernel of the submission, with its arguments in place.
class Call {
 public:
  Call(const protocol::Invoke& request, const Library& library, const Descriptor& inputs,
       const Descriptor& outputs);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Calls, waits for the device, checks the guard zones and writes the outputs to their file.
  protocol::Reply perform();

  /// Only calls or launches.
  void start(protocol::Reply& reply);
  /// Waits for the whole device, and says what went wrong there.
  static void finish(protocol::Reply& reply);

  bool is_launch() const { return invocation_.is_launch; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  /// Puts `count` elements, which `read` copies to the address that it is given, in the buffer's place in the
  /// file.
  void write_output(const Buffer& buffer, std::size_t count, const std::function<void(char*)>& read) const;

 private:
  void place_values();
  void run_errand() const;

  protocol::Invocation invocation_;
  void* target_;
  Mapping outputs_;
  std::vector<Buffer> buffers_;
  /// For values that are passed by their address.
  std::vector<Memory> holders_;
  /// One for each argument: its memory's address if it has any, and where what is passed for it lies.
  std::vector<void*> addresses_;
  std::vector<void*> values_;
  std::optional<ForeignCall> function_;
};

}  // namespace cugrade::guest
