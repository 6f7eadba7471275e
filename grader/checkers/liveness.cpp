#include "checkers/liveness.hpp"

#include <utility>

namespace cugrade::emulator {
namespace {

constexpr std::size_t most_liveness_words = 1 << 20;

/// The registers that a block may read before it has written them.
std::vector<Slot> first_reads_of(const BasicBlock& block) {
  std::vector<Slot> reads;
  std::unordered_map<Slot, const Instruction*> writers;
  for_each_step(block, [&](const Instruction& instruction) {
    const auto read = [&](Slot slot) {
      if (slot == false_slot || (slot & constant_flag) != 0) return;
      const auto found = writers.find(slot);
      const Instruction* writer = found == writers.end() ? nullptr : found->second;
      const bool is_set = writer != nullptr &&
                          (writer->guard == false_slot || (writer->guard == instruction.guard &&
                                                           writer->guard_flip == instruction.guard_flip));
      if (!is_set) reads.push_back(slot);
    };
    read(instruction.guard);
    for (const Slot slot : sources_of(instruction)) read(slot);
    for (const Slot slot : results_of(instruction)) {
      const Instruction*& writer = writers[slot];
      if (writer == nullptr || writer->guard != false_slot) writer = &instruction;
    }
  });
  return reads;
}

}  // namespace

Liveness::Liveness(const Function& function) {
  std::vector<std::vector<Slot>> first_reads;
  for (const BasicBlock& block : function.blocks) {
    for (const Slot slot : first_reads.emplace_back(first_reads_of(block))) {
      if (numbers_.try_emplace(slot, slots_.size()).second) slots_.push_back(slot);
    }
  }
  if (function.blocks.size() * (slots_.size() / 64 + 1) <= most_liveness_words) solve(function, first_reads);
}

void Liveness::solve(const Function& function, const std::vector<std::vector<Slot>>& first_reads) {
  const std::size_t words = slots_.size() / 64 + 1;
  const auto add = [this](std::vector<std::uint64_t>& bits, Slot slot) {
    if (const auto found = numbers_.find(slot); found != numbers_.end())
      bits[found->second / 64] |= std::uint64_t{1} << found->second % 64;
  };
  live_.assign(function.blocks.size(), std::vector<std::uint64_t>(words));
  auto written = live_;
  for (std::size_t i = 0; i < live_.size(); ++i) {
    for (const Slot slot : first_reads[i]) add(live_[i], slot);
    for_each_step(function.blocks[i], [&](const Instruction& instruction) {
      if (instruction.guard != false_slot) return;
      for (const Slot slot : results_of(instruction)) add(written[i], slot);
    });
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = live_.size(); i-- > 0;) {
      for (const std::uint32_t* edge : edges_of(function.blocks[i])) {
        for (std::size_t word = 0; word < words; ++word) {
          const std::uint64_t more = live_[*edge][word] & ~written[i][word] & ~live_[i][word];
          live_[i][word] |= more;
          has_grown |= more != 0;
        }
      }
    }
  }
}

std::vector<Slot> Liveness::live_at_entry() const {
  std::vector<Slot> live;
  for (std::size_t number = 0; !live_.empty() && number < slots_.size(); ++number) {
    if ((live_.front()[number / 64] >> number % 64 & 1) != 0) live.push_back(slots_[number]);
  }
  return live;
}

}  // namespace cugrade::emulator
