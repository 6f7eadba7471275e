#pragma once

// The runtime's side of Experiment.check_safety and count_efficiency: it attaches the checkers to the device,
// passes on what they find, and adds what only the host can see.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checkers/checkers.hpp"

namespace cugrade::runtime {

class Context;
class Streams;
struct Stream;

class Checking {
 public:
  /// Does nothing unless the experiment asks for a checker.
  void attach_to(emulator::Device& device);

  /// A number for a call site, such as an allocation's tag. An empty stack has 0.
  std::uint64_t tag_of(protocol::HostStack stack);

  /// The next work for `stream`, which now also looks for races with other streams.
  std::function<void()> watched(const Streams& streams, const Stream& stream, std::string name,
                                const protocol::HostStack& stack, std::function<void()> work);
  /// Runs `write`, which fills a row of a copy or a memset. Either end may be the host's own memory.
  void watch_row(emulator::Memory& memory, emulator::Address to, std::optional<emulator::Address> from,
                 std::size_t size, const std::function<void()>& write);

  void before_kernel(const std::string& name);
  /// A finding in a library's kernel is placed at `launch_stack`.
  void after_kernel(const protocol::HostStack& launch_stack);

  /// The host is about to read device memory at `address`.
  void before_copy_to_host(const emulator::Memory& memory, emulator::Address address,
                           const protocol::HostStack& stack) const;
  void note_free() { is_cleaning_up_ = true; }

  void send_counts();
  void report_leaks(Context& context, int exit_status) const;

 private:
  std::unique_ptr<emulator::Checkers> checkers_;
  /// By tag.
  std::vector<protocol::HostStack> stacks_{1};
  std::map<protocol::HostStack, std::uint64_t> tags_;
  /// Memory has been freed since the last kernel.
  bool is_cleaning_up_ = false;
};

/// The present stack where findings need it, else an empty one.
protocol::HostStack stack_for_checking();

}  // namespace cugrade::runtime
