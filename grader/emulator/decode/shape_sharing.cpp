// Gives each access its place in the table of shapes; see execute/access_shapes.hpp. Unrolled code reaches
// memory many times through one register, and those accesses share a shape, which only the first checks.

#include <map>

#include "emulator/decode/draft.hpp"
#include "emulator/execute/access.hpp"

namespace cugrade::emulator {
namespace {

bool is_plain_transfer(const Instruction& instruction, VectorLevel level) {
  const auto handlers_for = instruction.result_count == 0 ? store_handlers : load_handlers;
  const Type element{.bits = 8U * instruction.access.element_size};
  return instruction.run == handlers_for(instruction.access.space, element)[static_cast<std::size_t>(level)];
}

class ShapeSharer {
 public:
  ShapeSharer(VectorLevel level, std::uint8_t first_shape) : level_(level), next_shape_(first_shape) {}

  void share_within(BasicBlock& block) {
    checked_.clear();
    for (Instruction& instruction : block.body) {
      instruction.shape = instruction.id;
      if (instruction.access.element_size != 0) give_shape(instruction);
      for (unsigned i = 0; i < instruction.result_count; ++i) checked_.erase(instruction.slots[i]);
    }
  }

 private:
  void give_shape(Instruction& access) {
    const Slot address = access.slots[access.result_count];
    const bool is_plain = is_plain_transfer(access, level_);
    const auto found = checked_.find(address);
    if (is_plain && found != checked_.end() && found->second->access.size() == access.access.size()) {
      access.shape = found->second->shape;
      access.repeats_address = true;
      return;
    }
    access.shape = next_shape_++;
    std::erase_if(checked_, [&](const auto& entry) { return entry.second->shape == access.shape; });
    if (is_plain && access.guard == false_slot) checked_[address] = &access;
  }

  VectorLevel level_;
  std::uint8_t next_shape_;
  /// By register: the access that is sure to have checked its present value.
  std::map<Slot, const Instruction*> checked_;
};

}  // namespace

void share_shapes(Draft& draft, VectorLevel level) {
  ShapeSharer sharer(level, draft.blocks.front().last.id);
  for (BasicBlock& block : draft.blocks) sharer.share_within(block);
}

}  // namespace cugrade::emulator
