#pragma once

// What the device has its guest do in the course of a call. The guest may do it wrongly or not at all, which
// harms only its own results.

#include <functional>
#include <string_view>
#include <vector>

#include "protocol/link.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

/// Each function can throw protocol::Breach and protocol::HungUp.
class Guest {
 public:
  explicit Guest(protocol::Pipe& pipe) : pipe_(&pipe) {}

  protocol::ToDevice receive() { return protocol::decode_for_device(pipe_->receive()); }
  void send(const protocol::ToGuest& message);
  /// Sends the message and waits for Resume. Can throw Unsupported too.
  void send_and_wait(const protocol::ToGuest& message);

  /// The bytes that follow a MoveBytes.
  void read_row(void* place, std::size_t size);
  void write_row(const void* bytes, std::size_t size);

  std::string read_text(protocol::Address address, std::size_t size);
  void write_pointer(protocol::Address place, protocol::Address value);
  void print(std::string_view text, bool is_error);
  std::vector<protocol::Address> static_pointers(protocol::Address first, protocol::Address end);

  /// From now on nothing is sent, and reading throws HungUp.
  void forget() { pipe_ = nullptr; }

  /// If set, it is told of each row that is written.
  std::function<void(std::string_view row)> overhear;

 private:
  protocol::Pipe* pipe_;
};

}  // namespace cugrade::device
