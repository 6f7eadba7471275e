#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace cugrade::emulator {

/// A checker's state for each open block. A closed block's state goes to the next, so its buffers are reused.
template <class State>
class PerBlock {
 public:
  /// The caller resets what it gets.
  State& open(std::uint64_t block) {
    if (spare_.empty()) spare_.push_back(std::make_unique<State>());
    recent_ = (open_[block] = std::move(spare_.back())).get();
    recent_block_ = block;
    spare_.pop_back();
    return *recent_;
  }

  State& operator[](std::uint64_t block) {
    if (block != recent_block_) [[unlikely]]
      turn_to(block);
    return *recent_;
  }

  void close(std::uint64_t block) { spare_.push_back(std::move(open_.extract(block).mapped())); }

  /// For the end of a launch, which may leave blocks open.
  void close_all() {
    open_.clear();
    if (spare_.size() > 1) spare_.resize(1);
  }

  std::size_t size() const { return open_.size(); }

 private:
  [[gnu::noinline]] void turn_to(std::uint64_t block) { recent_ = open_.at(recent_block_ = block).get(); }

  std::unordered_map<std::uint64_t, std::unique_ptr<State>> open_;
  std::vector<std::unique_ptr<State>> spare_;
  State* recent_ = nullptr;
  std::uint64_t recent_block_ = 0;
};

}  // namespace cugrade::emulator
