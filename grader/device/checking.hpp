#pragma once

// The device's side of Experiment.check_safety and count_efficiency: it attaches the checkers to the device,
// passes on what they find, and adds what only the host can see.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checkers/checkers.hpp"
#include "checkers/recorder.hpp"
#include "device/host_checks.hpp"
#include "device/record.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::device {

/// How the program came to its own end.
struct Exit {
  int status = 0;
  /// It called `exit`, and did not return from `main`.
  bool is_early = false;
  /// What its static and global variables hold.
  std::vector<emulator::Address> static_pointers;
};

class Checking {
 public:
  Checking(const protocol::Experiment& experiment, Record& record)
      : experiment_(experiment), record_(record) {}

  bool is_on() const { return experiment_.check_safety || experiment_.count_efficiency; }
  /// Does nothing unless the experiment asks for a checker or has a focus.
  void attach_to(emulator::Device& device);
  /// Null unless safety is checked, and the device is there.
  HostChecks* host() { return host_.get(); }
  /// Null unless the experiment has a focus, and the device is there.
  emulator::Recorder* recorder() { return recorder_.get(); }

  /// A number for a call site, such as an allocation's tag. It is 0 for an empty stack, or if no fact
  /// needs it.
  std::uint64_t tag_of(const protocol::HostStack& stack);

  /// The next work for `stream`, which now also looks for races with other streams.
  std::function<void()> watched(const Streams& streams, const Stream& stream, fact::Work what,
                                const protocol::HostStack& stack, std::function<void()> work);
  /// The call blocks, but returns before its data has arrived.
  void note_staged_upload(const protocol::HostStack& stack) { staged_uploads_.insert(tag_of(stack)); }
  /// Runs `write`, which fills a row of a copy or a memset. Either end may be the host's own memory.
  void watch_row(emulator::Memory& memory, emulator::Address to, std::optional<emulator::Address> from,
                 std::size_t size, const std::function<void()>& write);

  void before_kernel(const std::string& name);
  /// A fact in a library's kernel is placed at its launch.
  void after_kernel(const RanKernel& kernel);

  void note_host_deed(const protocol::HostDeed& deed, const emulator::Memory& memory, const Streams& streams);
  void before_reset(const emulator::Memory& memory);
  bool was_freed_by_reset(emulator::Address address) const { return freed_by_reset_.contains(address); }
  /// The guest has gone, at its own end if there is an `exit`.
  void look_back(const std::optional<Exit>& exit, const std::function<void()>& run_queued_work);

  /// The host is about to read device memory at `address`.
  void before_copy_to_host(const emulator::Memory& memory, emulator::Address address,
                           const protocol::HostStack& stack) const;
  void note_free() { is_cleaning_up_ = true; }
  /// What this call site allocates is a cudaArray.
  void note_array(const protocol::HostStack& stack) { array_sites_.insert(tag_of(stack)); }
  /// That it is then never freed is no second fault.
  void note_wrong_free(emulator::Address address) { wrongly_freed_.insert(address); }

  /// For a library's work, which the checkers do not see run. Empty unless safety is checked.
  std::optional<emulator::Address> first_unwritten(emulator::Address address, std::size_t size,
                                                   std::size_t element_size) const {
    return checkers_ ? checkers_->first_unwritten(address, size, element_size) : std::nullopt;
  }
  const protocol::HostStack& stack_of(std::uint64_t tag) const { return stacks_.at(tag); }
  /// Of all such work together.
  protocol::LineCounts& library_counts() { return library_counts_; }

  /// Nothing more will run.
  void finish();
  void report_leaks(const emulator::Memory& memory, const Exit& exit) const;

 private:
  void pass_on(emulator::TaggedFact tagged, const protocol::HostStack& stack) const;
  void pass_on_race(emulator::TaggedFact race, std::uint64_t tag) const;
  void send_counts();
  void send_trail();

  const protocol::Experiment& experiment_;
  Record& record_;
  std::unique_ptr<emulator::Checkers> checkers_;
  std::unique_ptr<HostChecks> host_;
  std::unique_ptr<emulator::Recorder> recorder_;
  protocol::LineCounts library_counts_;
  /// By tag.
  std::vector<protocol::HostStack> stacks_{1};
  std::map<protocol::HostStack, std::uint64_t> tags_;
  std::set<emulator::Address> freed_by_reset_;
  std::set<emulator::Address> wrongly_freed_;
  std::set<std::uint64_t> staged_uploads_;
  std::set<std::uint64_t> array_sites_;
  /// The program has ended well, and no kernel has printed since.
  bool would_lose_output_ = false;
  /// Memory has been freed since the last kernel.
  bool is_cleaning_up_ = false;
};

}  // namespace cugrade::device
