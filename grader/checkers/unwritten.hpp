#pragma once

// Finds uses of memory and variables that nothing wrote. A fact names the read, not the use.
//
// Memory that the host can write directly counts as written, and so does a value with any written byte.
// Garbage that is stored in shared or local memory keeps its mark; in global memory it is a result, unless it
// may be padding.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "checkers/casebook.hpp"
#include "checkers/footprint.hpp"
#include "checkers/garbage_flow.hpp"
#include "checkers/per_block.hpp"
#include "checkers/unwritten_locals.hpp"
#include "checkers/written_bytes.hpp"

namespace cugrade::emulator {

class UnwrittenChecker {
 public:
  UnwrittenChecker(const Memory& memory, Casebook& casebook, CodeFlow& flow)
      : memory_(memory), casebook_(casebook), flow_(flow) {}

  void allocated(const Allocation& allocation);
  void freed(const Allocation& allocation);
  void host_wrote(const Allocation& allocation, Address address, std::size_t size);
  void copied(Address to, Address from, std::size_t size);
  bool was_never_written(const Allocation& allocation) const;
  std::optional<Address> first_unwritten(Address address, std::size_t size, std::size_t element_size) const;
  WrittenBytes& written_bytes(const Allocation& allocation) {
    return shadows_->at(allocation.address).written;
  }

  void launch_started(const Kernel& kernel, const Launch& launch);
  void launch_ended() { blocks_.close_all(); }
  /// Whether it would follow unset registers in a block that started now.
  bool follows_registers_in(bool is_last_block) const;
  /// In place of `launch_started`. It then throws NeedsOrder at a read of global memory that neither an
  /// earlier launch nor the block itself has written.
  void follow(const UnwrittenChecker& chief);
  void take_over_from(const UnwrittenChecker& deputy) { *steps_ = std::max(*steps_, *deputy.steps_); }
  void kernel_wrote(Address address, std::size_t size);

  void block_started(std::uint64_t block);
  void block_ended(std::uint64_t block) { blocks_.close(block); }

  void function_entered(const Actor& actor);
  void stepping(Warp& warp, const Instruction& instruction, Lanes lanes);
  void accessed(const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  void warp_met(const WarpMeeting& meeting);

 private:
  static constexpr std::size_t most_origins = 1 << 19;

  /// A read of unwritten memory or, in the generic space, a shuffle from the absent lane `address`.
  struct Origin {
    /// For an unset register, that of its first use; null until then.
    const SourceLine* line = nullptr;
    Thread thread;
    Space space = Space::global;
    std::uint8_t size = 0;
    Address address = 0;
    bool is_part_of_a_vector = false;

    bool is_register() const { return space == Space::local && size == 0; }
  };

  struct Shadow {
    Address address = 0;
    std::size_t size = 0;
    WrittenBytes written;
    bool written_by_kernel = false;
  };

  struct BlockState {
    Shadow shared;
    /// What unwritten bytes of shared memory hold, where a thread has stored garbage in them.
    std::unordered_map<Address, Garbage> stored_in_shared;
    std::map<std::pair<std::uint32_t, Address>, Garbage> stored_in_local;
    std::array<GarbageFlow, 32> warps;
    std::array<UnwrittenLocals, 32> locals;
    std::vector<Origin> origins;
    bool marks_registers = false;
    /// An unset register that a whole warp has shuffled.
    Garbage unset_in_shuffle;
    const SourceLine* shuffle_line = nullptr;

    void keep_in_shared(Address address, std::uint32_t size, Garbage garbage) {
      shared.written.mark(address, size, false);
      stored_in_shared[address] = garbage;
    }
  };

  Shadow& shadow_at(BlockState& state, Space space, Address address) {
    return space == Space::shared ? state.shared : global_shadow_at(address);
  }
  Shadow& global_shadow_at(Address address);
  Garbage garbage_at(BlockState& state, const MemoryAccess& access, unsigned lane, unsigned element);
  bool may_be_padding(const MemoryAccess& access, const Shadow& shadow, std::size_t offset);
  /// A quick look, which may say no wrongly.
  bool is_all_written(BlockState& state, const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  Lanes lacking_lanes(BlockState& state, const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  void load(BlockState& state, const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  void load_garbage(BlockState& state, const MemoryAccess& access, Lanes lanes);
  void mark_written(BlockState& state, const MemoryAccess& access, const Footprint& footprint, Lanes lanes);
  void store_garbage(BlockState& state, const MemoryAccess& access, Lanes lanes);
  void copy_garbage(BlockState& state, const MemoryAccess& store);
  void reduce_garbage(const WarpMeeting& meeting);
  void update(BlockState& state, const MemoryAccess& access, Lanes lanes);
  void report(const BlockState& state, Garbage garbage, GarbageUse use, const SourceLine& line);

  // unset_variables.cpp
  /// For a deputy that has missed the launch's first blocks.
  void skip_first_blocks();
  void step_unset_registers(BlockState& state, Warp& warp, const Instruction& instruction, Lanes lanes);
  Garbage garbage_in_local(BlockState& state, const MemoryAccess& access, unsigned lane, Address address);
  bool may_store_a_struct(const MemoryAccess& store);
  static void note_shuffle(BlockState& state, const Actor& actor, const GarbageRow& given);

  const Memory& memory_;
  Casebook& casebook_;
  CodeFlow& flow_;
  /// A deputy only reads its chief's.
  std::shared_ptr<std::map<Address, Shadow>> shadows_ = std::make_shared<std::map<Address, Shadow>>();
  bool is_deputy_ = false;
  std::array<Shadow*, 4> recent_shadows_{};
  std::size_t next_recent_ = 0;
  /// How each block's shared memory starts.
  Shadow fresh_shared_;
  PerBlock<BlockState> blocks_;
  std::unordered_map<const Instruction*, bool> copies_a_struct_;
  /// Spent on following unset registers: by kernel, and for the one that runs.
  std::unordered_map<const Kernel*, std::uint64_t> steps_by_kernel_;
  std::uint64_t* steps_ = nullptr;
  /// A deputy spends its own.
  std::uint64_t steps_of_deputy_ = 0;
  std::uint64_t next_block_of_deputy_ = 0;
};

}  // namespace cugrade::emulator
