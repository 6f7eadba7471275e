#include "checkers/checkers.hpp"

#include <iterator>
#include <utility>

#include "checkers/barriers.hpp"
#include "checkers/bounds.hpp"
#include "checkers/counter.hpp"
#include "checkers/races.hpp"
#include "checkers/shared_aliases.hpp"
#include "checkers/stack_depth.hpp"
#include "checkers/unwritten.hpp"
#include "emulator/device.hpp"

namespace cugrade::emulator {
namespace {

class AllCheckers final : public Checkers {
 public:
  AllCheckers(const Memory& memory, bool check_safety, bool count_efficiency, Casebook casebook)
      : memory_(memory),
        checks_(check_safety),
        counts_(count_efficiency),
        casebook_(std::move(casebook)),
        bounds_(memory, casebook_, flow_),
        unwritten_(memory, casebook_, flow_),
        races_(casebook_, flow_),
        stream_races_(casebook_, flow_),
        barriers_(casebook_, flow_),
        stack_(casebook_, flow_),
        aliases_(casebook_, flow_) {}

  void name_kernel(const std::string& name) override { kernel_name_ = name; }
  std::vector<TaggedFact> take_facts() override { return std::exchange(facts_, {}); }
  std::vector<protocol::LineCounts> take_counts() override { return counter_.take(); }
  bool was_never_written(const Allocation& allocation) const override {
    return checks_ && unwritten_.was_never_written(allocation);
  }
  std::optional<Address> first_unwritten(Address address, std::size_t size,
                                         std::size_t element_size) const override {
    return checks_ ? unwritten_.first_unwritten(address, size, element_size) : std::nullopt;
  }
  WrittenBytes& written_bytes(const Allocation& allocation) override {
    return unwritten_.written_bytes(allocation);
  }

  StreamRaceChecker& stream_races() override { return stream_races_; }

  void allocated(const Allocation& allocation) override {
    limit_histories(allocated_bytes_ += allocation.size);
    if (checks_) unwritten_.allocated(allocation);
  }
  void freed(const Allocation& allocation) override {
    limit_histories(allocated_bytes_ -= allocation.size);
    unwritten_.freed(allocation);
    bounds_.freed();
  }
  void host_wrote(const Allocation& allocation, Address address, std::size_t size) override {
    if (checks_) unwritten_.host_wrote(allocation, address, size);
  }
  void copied(Address to, Address from, std::size_t size) override {
    if (checks_) unwritten_.copied(to, from, size);
  }

  void launch_started(const Kernel& kernel, const Launch& launch) override {
    kernel_ = &kernel;
    launch_ = &launch;
    counter_.launch_started(kernel_name_);
    if (!checks_) return;
    casebook_.launch_started(kernel, launch, kernel_name_);
    flow_.launch_started(kernel);
    bounds_.launch_started(kernel, launch);
    unwritten_.launch_started(kernel, launch);
    races_.launch_started(kernel);
    stack_.launch_started();
    aliases_.launch_started(kernel, launch);
  }
  void launch_ended(const Outcome& /*outcome*/) override {
    if (!checks_) return;
    aliases_.launch_ended();
    races_.launch_ended();
    unwritten_.launch_ended();
    barriers_.launch_ended();
    for (TaggedFact& fact : casebook_.launch_ended()) facts_.push_back(std::move(fact));
  }
  void block_started(std::uint64_t block) override {
    if (!checks_) return;
    unwritten_.block_started(block);
    races_.block_started(block);
    barriers_.block_started(block);
  }
  void block_ended(std::uint64_t block) override {
    if (is_deputy_) counter_.block_ended(block);
    if (!checks_) return;
    unwritten_.block_ended(block);
    races_.block_ended(block);
    barriers_.block_ended(block);
    if (is_deputy_ && (casebook_.has_facts() || aliases_.has_a_suspicion())) throw NeedsOrder{};
  }

  bool can_delegate() const override { return !checks_ || stream_races_.can_delegate(); }
  bool needs_first_deputy(std::uint64_t block) const override {
    return checks_ && unwritten_.follows_registers_in(block + 1 == launch_->grid.volume());
  }
  std::unique_ptr<Observer> make_deputy() const override {
    auto deputy = std::make_unique<AllCheckers>(memory_, checks_, counts_, casebook_);
    deputy->follow(*this);
    return deputy;
  }
  void take_over_from(std::span<Observer* const> deputies) override {
    std::vector<const Counter*> counters;
    std::vector<const BufferUses*> uses;
    for (const Observer* deputy : deputies) {
      const auto& its = static_cast<const AllCheckers&>(*deputy);
      counters.push_back(&its.counter_);
      uses.push_back(&its.stream_races_.uses());
      if (checks_) unwritten_.take_over_from(its.unwritten_);
    }
    counter_.take_over_from(counters);
    stream_races_.take_over_from(uses);
  }
  void stored_before_deputies(Address address, std::size_t size) override {
    if (checks_) unwritten_.kernel_wrote(address, size);
  }

  void function_entered(const Actor& actor) override {
    if (!checks_) return;
    unwritten_.function_entered(actor);
    stack_.function_entered(actor);
  }
  void executing(const Actor& actor, std::span<const LineCount> lines) override {
    if (counts_) counter_.executing(actor, lines);
  }
  void stepping(const Actor& actor) override { unwritten_.stepping(*actor.state, *actor.code, actor.lanes); }
  void accessed(const MemoryAccess& access) override {
    if (access.purpose != Purpose::ordinary) [[unlikely]]
      return examine_asynchronous(access);
    has_avx2_ ? examine_with_avx2(access) : examine(access);
  }
  void fenced(const Actor& actor, Scope scope) override {
    if (checks_) races_.fenced(actor, scope);
  }
  void barrier_reached(const Actor& actor) override {
    if (checks_) barriers_.barrier_reached(actor);
  }
  // A named barrier counts as one for the whole block, which can only hide a race.
  void barrier_completed(std::uint64_t block) override {
    if (!checks_) return;
    races_.barrier_completed(block);
    barriers_.barrier_completed(block);
  }
  void phase_event(const Actor& actor, Address barrier, PhaseEvent event) override {
    if (checks_) races_.phase_event(actor, barrier, event);
  }
  void warp_met(const WarpMeeting& meeting) override {
    if (!checks_) return;
    unwritten_.warp_met(meeting);
    races_.warp_met(meeting);
    barriers_.warp_met(meeting);
  }
  void exited(const Actor& actor) override {
    if (checks_) barriers_.exited(actor);
  }

 private:
  /// A deputy reports nothing itself: whatever would be a new fact sends the launch back to its chief.
  void follow(const AllCheckers& chief) {
    is_deputy_ = true;
    launch_ = chief.launch_;
    counter_.launch_started(chief.kernel_name_);
    if (!checks_) return;
    limit_histories(chief.allocated_bytes_);
    flow_.follow(chief.flow_);
    bounds_.launch_started(*chief.kernel_, *chief.launch_);
    unwritten_.follow(chief.unwritten_);
    races_.launch_started(*chief.kernel_);
    races_.become_deputy();
    stream_races_.follow(chief.stream_races_);
    barriers_.follow(chief.barriers_);
    stack_.follow(chief.stack_);
    aliases_.launch_started(*chief.kernel_, *chief.launch_);
  }

  /// With the program's own memory and the record of written bytes, this stays under 8 times as much plus 100
  /// MB.
  void limit_histories(std::size_t allocated_bytes) {
    races_.set_memory_limit(6 * allocated_bytes + (48 << 20));
    stream_races_.set_memory_limit(allocated_bytes / 2 + (32 << 20));
  }

  void examine(const MemoryAccess& access) {
    Footprint& footprint = footprints_[access.actor.code->shape];
    footprint.measure(access);
    if (counts_) counter_.accessed(access, footprint);
    const Lanes sound = checks_ ? bounds_.check(access, footprint) : 0;
    if (sound == 0) return;
    if (access.actor.lanes != all_lanes && moves_a_fragment(*access.actor.code)) [[unlikely]]
      barriers_.part_of_a_warp_moved_a_fragment(access.actor);
    unwritten_.accessed(access, footprint, sound);
    if (aliases_.is_watching()) [[unlikely]]
      aliases_.accessed(access, sound);
    if (access.actor.code->access.unused_elements != 0) [[unlikely]]
      return look_for_races_in_used_elements(access, sound);
    look_for_races(access, footprint, sound);
    if (access.kind != AccessKind::load && is_shareable(access.space)) barriers_.stored(access.actor);
  }
  [[gnu::noinline]] void examine_asynchronous(const MemoryAccess& access) {
    Footprint& footprint = footprints_[access.actor.code->shape];
    footprint.measure(access);
    // How such a piece is counted depends on those before it.
    if (is_deputy_ && counts_ && access.purpose == Purpose::copy_source) throw NeedsOrder{};
    if (counts_) counter_.accessed_asynchronously(access, footprint);
    const Lanes sound = checks_ ? bounds_.check(access, footprint) : 0;
    if (sound == 0) return;
    if (access.purpose == Purpose::copy_landed) return races_.copy_landed(access, sound);
    if (access.purpose != Purpose::copy_source) unwritten_.accessed(access, footprint, sound);
    if (access.purpose != Purpose::copy_started) return look_for_races(access, footprint, sound);
    if (aliases_.is_watching()) aliases_.accessed(access, sound);
    races_.copy_started(access, sound);
    barriers_.stored(access.actor);
  }
  static bool is_shareable(Space space) { return space == Space::global || space == Space::shared; }
  void look_for_races(const MemoryAccess& access, const Footprint& footprint, Lanes lanes) {
    if (access.space != Space::shared && stream_races_.is_watching())
      stream_races_.kernel_accessed(access, lanes);
    if (is_shareable(access.space)) races_.accessed(access, footprint, lanes);
  }
  // nvcc loads a whole float4 for the sake of three fields, and another thread may own the fourth.
  [[gnu::noinline]] void look_for_races_in_used_elements(const MemoryAccess& access, Lanes lanes) {
    std::array<Address, warp_size> addresses{};
    MemoryAccess part = access;
    part.size /= std::exchange(part.elements, 1);
    part.addresses = addresses.data();
    part.shape = 0;
    for (unsigned element = 0; element < access.elements; ++element) {
      if ((access.actor.code->access.unused_elements >> element & 1) != 0) continue;
      for (unsigned lane = 0; lane < warp_size; ++lane)
        addresses[lane] = access.addresses[lane] + element * part.size;
      element_footprint_.measure(part);
      look_for_races(part, element_footprint_, lanes);
    }
  }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,bmi,bmi2")]]
#endif
  void
  examine_with_avx2(const MemoryAccess& access) {
    examine(access);
  }

  const Memory& memory_;
  const bool has_avx2_ = best_vector_level() != VectorLevel::baseline;
  const bool checks_;
  const bool counts_;
  bool is_deputy_ = false;
  const Kernel* kernel_ = nullptr;
  const Launch* launch_ = nullptr;
  std::string kernel_name_;
  std::size_t allocated_bytes_ = 0;
  std::vector<TaggedFact> facts_;
  std::array<Footprint, shape_count> footprints_;
  Footprint element_footprint_;
  Counter counter_;
  Casebook casebook_;
  CodeFlow flow_;
  BoundsChecker bounds_;
  UnwrittenChecker unwritten_;
  RaceChecker races_;
  StreamRaceChecker stream_races_;
  BarrierChecker barriers_;
  StackChecker stack_;
  SharedAliasChecker aliases_;
};

}  // namespace

std::unique_ptr<Checkers> Checkers::make(const Memory& memory, bool check_safety, bool count_efficiency) {
  return std::make_unique<AllCheckers>(memory, check_safety, count_efficiency, Casebook(memory));
}

}  // namespace cugrade::emulator
