#pragma once

// The device's side of Experiment.watches_techniques and omitted: it notes which techniques a run uses, and
// can leave one out, so that the grader learns whether the results rest on it.

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/overlap.hpp"
#include "device/record.hpp"
#include "emulator/observer.hpp"

namespace cugrade::device {

class Techniques : private emulator::Observer {
 public:
  /// A kernel's launch, or a library's call.
  struct Work {
    /// Mangled, or the library's function.
    const std::string& name;
    const protocol::HostStack& stack;
    emulator::StreamPlace place;
    bool is_in_graph = false;
  };

  explicit Techniques(const protocol::Experiment& experiment) : experiment_(experiment) {}

  void attach_to(emulator::Device& device);
  /// The text to load in place of `ptx`.
  std::string edited(std::string ptx);

  bool is_on() const { return experiment_.watches_techniques || experiment_.omitted; }
  /// What to queue in place of `run`.
  std::function<void()> watched(const Work& work, std::function<void()> run);
  /// Of a copy between the host and the device.
  void note_copy(const emulator::StreamPlace& place, std::size_t bytes, bool is_upload, bool is_pinned,
                 const protocol::HostStack& stack);

  void send(Record& record);

 private:
  void launch_started(const emulator::Kernel& kernel, const emulator::Launch& launch) override;
  void launch_ended(const emulator::Outcome& outcome) override;
  void executing(const emulator::Actor& actor, std::span<const emulator::LineCount> lines) override;
  void accessed(const emulator::MemoryAccess& access) override;

  void note(protocol::Use use);

  const protocol::Experiment& experiment_;
  const emulator::Memory* memory_ = nullptr;
  /// By the function's name: the header libraries that were inlined into it.
  std::map<std::string, std::vector<Technique>, std::less<>> inlined_;
  /// By a basic block's list of lines, for the blocks of the running kernel that have not run yet.
  std::unordered_map<const emulator::LineCount*, std::vector<protocol::Use>> in_blocks_;
  std::vector<protocol::Use> uses_;
  Overlap overlap_;
  std::uint64_t instructions_ = 0;
  struct Direction {
    std::uint64_t pinned_bytes = 0;
    std::uint64_t largest_copy = 0;
  };
  Direction uploads_, downloads_;
  protocol::HostStack first_copy_;
};

}  // namespace cugrade::device
