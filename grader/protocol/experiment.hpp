#pragma once

// What the grader tells the emulated device, and the record that the device writes. The guest holds neither.
// The device parses the student's PTX, so the grader still reads its record with bounds.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "protocol/estimate.hpp"
#include "protocol/facts.hpp"
#include "protocol/focus.hpp"
#include "protocol/mutation.hpp"
#include "score/call_class.hpp"
#include "score/phase.hpp"
#include "score/technique.hpp"

namespace cugrade::protocol {

/// The device reads its Experiment from the first descriptor, and appends its record to the second. On a
/// card, a tool that hosts the worker logs to the second.
constexpr int experiment_descriptor = 5;
constexpr int report_descriptor = 4;

/// The most bytes in a part and in all of them, and the most events, facts or counts.
constexpr std::size_t longest_record = 1 << 20;
constexpr std::size_t longest_report = 64 << 20;
constexpr std::size_t longest_list = 50'000;

/// A hash of a call's name and HostStack: the same in every run of one build.
using SiteId = std::uint64_t;

/// Makes a phase take longer on the virtual clock, each time that it happens.
struct Delay {
  Phase phase = Phase::context;
  /// Per occurrence; for `h2d` and `d2h`, per byte.
  double seconds = 0;
  /// Only what this site does is delayed; or only the launches with this Event::launch.
  std::optional<SiteId> site;
  /// The call that queues the work takes longer, and not the work.
  bool holds_the_host = false;

  static auto members(auto& self) {
    return std::tie(self.phase, self.seconds, self.site, self.holds_the_host);
  }
};

/// How the device treats a program whose behaviour is undefined. Any other cannot tell.
enum class Luck : std::uint8_t {
  /// Warps and blocks take turns, and fresh memory holds garbage.
  usual,
  /// A block's warps run in step, and fresh memory and registers hold zeros.
  forgiving,
  /// Several blocks run in step, and so lose one another's updates.
  crowded,
  last = crowded,
};

/// With `marks_host_memory`, every byte of a new host allocation.
constexpr std::uint8_t untouched_host_byte = 0x5a;

/// Puts other bytes where a suspicion says that the program has wrong ones. If the program then behaves
/// differently, it used them.
struct Variation {
  enum class Way : std::uint8_t {
    /// What the program most likely meant to have there.
    intended,
    /// Every bit set: NaN, or -1.
    ones,
    last = ones
  };

  /// The suspected allocation, copy or memset.
  HostStack site;
  Way way = Way::intended;

  static auto members(auto& self) { return std::tie(self.site, self.way); }
};

struct Experiment {
  /// Decides the garbage in fresh memory and, when tracing, the program's entropy.
  std::uint64_t seed = 0;
  /// Warp instructions for all launches together; 0 for no bound.
  std::uint64_t instruction_budget = 0;
  /// To spend the budget costs no point, so a launch that looks far too long for it need not try.
  bool may_give_up = false;
  std::uint64_t device_memory_mb = 4096;
  bool check_safety = false;
  bool count_efficiency = false;
  /// Launches succeed and do nothing, which shows whether the output came from a kernel.
  bool skip_kernels = false;
  /// Records events, and makes clocks and entropy virtual. The two below need it.
  bool trace = false;
  /// These sites do their work but report failure, every time.
  std::vector<SiteId> failing_sites;
  std::optional<Delay> delay;
  /// The device describes itself differently, which shows whether the output depends on the card.
  bool as_another_card = false;
  /// Above 0 in a traced run, every timer reads made-up lengths of about this size, which shows the numbers
  /// that come from one.
  double made_up_seconds = 0;
  /// Set only by `cugrade validate`.
  std::optional<MutationPlan> mutating;
  /// Not with `check_safety`.
  Luck luck = Luck::usual;
  /// Failing sites report a rare error, and not the usual one of their class.
  bool fails_unusually = false;
  /// In a traced run, launches with one of these as their Event::launch do nothing.
  std::vector<SiteId> skipped_launches;
  /// Lets a traced run tell the phase `first_touch`.
  bool marks_host_memory = false;
  /// Needs `check_safety`.
  std::optional<Variation> variation;
  /// Records the techniques that the program uses, and the `output_digest`.
  bool watches_techniques = false;
  /// Its instructions, launches or calls do nothing. The `output_digest` is recorded.
  std::optional<Technique> omitted;
  /// For graphs and libraries: it is the other launches that do nothing.
  bool omits_the_rest = false;
  /// CUDA calls, of which each 32 KB that one allocates, copies or fills counts as another; 0 for no bound.
  std::uint64_t call_budget = 0;
  /// Records a trail. Not with `check_safety`.
  std::optional<Focus> focus;
  /// Not with `trace`.
  std::optional<EstimatePlan> estimating;

  static auto members(auto& self) {
    return std::tie(self.seed, self.instruction_budget, self.may_give_up, self.device_memory_mb,
                    self.check_safety, self.count_efficiency, self.skip_kernels, self.trace,
                    self.failing_sites, self.delay, self.as_another_card, self.made_up_seconds, self.mutating,
                    self.luck, self.fails_unusually, self.skipped_launches, self.marks_host_memory,
                    self.variation, self.watches_techniques, self.omitted, self.omits_the_rest,
                    self.call_budget, self.focus, self.estimating);
  }
};

enum class EventKind { call, clock_read, print, host_work };

inline Names names_of(EventKind /*tag*/) {
  static constexpr std::string_view names[] = {"call", "clock-read", "print", "host-work"};
  return names;
}

struct Event {
  EventKind kind = EventKind::call;
  /// The function called, or the kernel's plain name for a launch.
  std::string name;
  /// Set for the calls whose result a program should check; not for `cudaGetLastError` and the like.
  std::optional<CallClass> call_class;
  SiteId site = 0;
  /// Only in a site's first event.
  HostStack stack;
  /// The phases that a Delay at this site would find here.
  std::vector<Phase> phases;
  /// How much the program had printed before this event.
  std::uint64_t output_bytes = 0;
  /// The cudaError_t that the call reported.
  int result = 0;
  /// The size of an allocation, a copy or a fill, or the size given for host work.
  std::uint64_t bytes = 0;
  /// Of a launch: a hash of its kernel, shape and arguments.
  SiteId launch = 0;

  static auto members(auto& self) {
    return std::tie(self.kind, self.name, self.call_class, self.site, self.stack, self.phases,
                    self.output_bytes, self.result, self.bytes, self.launch);
  }
};

/// What one source line did on the device, over all launches.
struct LineCounts {
  std::string kernel;
  SourceLine where;
  std::uint64_t warp_instructions = 0;
  std::uint64_t active_lanes = 0;
  std::uint64_t global_load_requests = 0;
  std::uint64_t global_load_sectors = 0;
  std::uint64_t global_store_requests = 0;
  std::uint64_t global_store_sectors = 0;
  /// The fewest sectors that could have carried the bytes asked for.
  std::uint64_t ideal_sectors = 0;
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t global_atomics = 0;
  std::uint64_t shared_atomics = 0;

  static auto members(auto& self) {
    return std::tie(self.kernel, self.where, self.warp_instructions, self.active_lanes,
                    self.global_load_requests, self.global_load_sectors, self.global_store_requests,
                    self.global_store_sectors, self.ideal_sectors, self.shared_requests, self.bank_conflicts,
                    self.global_atomics, self.shared_atomics);
  }
};

/// What a run showed of a technique.
struct Use {
  enum class Proof : std::uint8_t {
    /// It was not used, though it could have been here.
    none,
    too_little,
    /// It ran, and leaving it out will show whether that mattered.
    by_omission,
    by_itself,
    last = by_itself
  };

  /// `cub` with a stack stands for Thrust's kernels too.
  Technique technique = Technique::shared_memory;
  Proof proof = Proof::none;
  SourceLine where;
  /// Where the host did it.
  HostStack stack;

  static auto members(auto& self) { return std::tie(self.technique, self.proof, self.where, self.stack); }
};

/// Why the device ended the program. The last fact has the particulars. A `breach` is of the protocol.
enum class Stop { none, unsupported, budget, deadlock, breach, calls };

inline Names names_of(Stop /*tag*/) {
  static constexpr std::string_view names[] = {"none",     "unsupported", "budget",
                                               "deadlock", "breach",      "calls"};
  return names;
}

/// How often each kernel was launched, by the first `longest_kernel_name` bytes of its mangled name.
using KernelCounts = std::map<std::string, std::uint64_t>;
constexpr std::size_t longest_kernel_name = 240;

struct RuntimeReport {
  std::vector<Event> events;
  /// False if the program made more events than a trace holds.
  bool events_complete = true;
  std::vector<Fact> facts;
  std::vector<LineCounts> counts;
  std::uint64_t warp_instructions = 0;
  std::uint64_t launches = 0;
  Stop stop = Stop::none;
  /// The instructions of the launch that was stopped.
  std::uint64_t stopped_launch_instructions = 0;
  /// How far that launch had come, if the budget went on blocks that end. Else 0.
  double stopped_share_of_blocks = 0;
  /// Marks the last part. Without it the record is empty, cut or missing, and its silence proves nothing.
  bool is_whole = false;
  KernelCounts kernels;
  /// Under a MutationPlan: the launches, and a digest of all that the device gave the host.
  std::vector<SurveyedLaunch> survey;
  std::string output_digest;
  /// Facts that are faults only if the grader can confirm them. A doubtful one is worth a note even if not.
  std::vector<Fact> suspicions;
  std::vector<Use> uses;
  /// Under a Focus: for trail::decode.
  std::string trail;
  std::optional<Estimate> estimate;
  /// A kernel's first write just outside an allocation, which shows with no checker too.
  std::optional<Fact> stray_write;

  static auto members(auto& self) {
    return std::tie(self.events, self.events_complete, self.facts, self.counts, self.warp_instructions,
                    self.launches, self.stop, self.stopped_launch_instructions, self.stopped_share_of_blocks,
                    self.is_whole, self.kernels, self.survey, self.output_digest, self.suspicions, self.uses,
                    self.trail, self.estimate, self.stray_write);
  }
};

std::string encode(const Experiment& experiment);

/// Throws GraderError if `bytes` are not an experiment.
Experiment decode_experiment(std::string_view bytes);

/// One part of a record. The device appends parts as it goes, so that what it saw outlasts a time-out.
std::string encode(const RuntimeReport& part);

/// Joins the parts: lists are appended and totals added. It stops at the first that does not parse.
RuntimeReport decode_report(std::string_view parts);

}  // namespace cugrade::protocol
