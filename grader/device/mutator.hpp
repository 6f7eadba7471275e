#pragma once

// The device's side of Experiment.mutating. It puts the mistake into the PTX or the launches, lists those
// that could be made, and digests all that the host gets to see. The `uses` check takes that digest too.

#include <bitset>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/guest.hpp"
#include "device/ptx_mutations.hpp"
#include "device/record.hpp"
#include "emulator/observer.hpp"
#include "support/digest.hpp"

namespace cugrade::device {

class Mutator : private emulator::Observer {
 public:
  Mutator(const protocol::Experiment& experiment, Guest& guest);

  void attach_to(emulator::Device& device) { device_ = &device; }
  /// The text to load in place of `ptx`.
  std::string edited(std::string ptx);

  /// May change the grid. False if the kernel is not to run.
  bool before_kernel(const emulator::Kernel& kernel, emulator::Launch& launch,
                     const protocol::HostStack& stack);
  void after_kernel(const emulator::Outcome& outcome);
  /// The host may now read pinned and managed memory.
  void after_wait();

  void send_survey(Record& record);

 private:
  static constexpr std::size_t piece_size = 1024;

  void accessed(const emulator::MemoryAccess& access) override;
  protocol::SurveyedLaunch& survey_of(const protocol::LaunchSite& site);
  void zero_what_was_written();

  const std::optional<protocol::MutationPlan>& plan_;
  bool digests_;
  emulator::Device* device_ = nullptr;
  std::map<std::string, MutableKernel> kernels_;
  std::vector<protocol::SurveyedLaunch> survey_;
  bool is_zeroing_ = false;
  /// The bytes that the running kernel has written, by piece of global memory.
  std::unordered_map<emulator::Address, std::bitset<piece_size>> written_;
  Digest sent_;
  /// By serial number. Only an allocation's last content counts, so that a warm-up makes no difference.
  std::map<std::uint64_t, std::string> shared_digests_;
};

}  // namespace cugrade::device
