#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace cugrade::emulator {

/// Which bytes of a buffer hold something that the program put there. It needs no memory while none or all
/// do.
class WrittenBytes {
 public:
  /// None is written.
  void reset(std::size_t size);

  bool is_full() const { return missing_ == 0; }
  bool is_empty() const { return missing_ == size_; }

  /// A bit for each unwritten byte of an aligned access of up to 16 bytes.
  std::uint32_t missing_in(std::size_t offset, std::uint32_t size) const {
    const std::uint32_t all = (1U << size) - 1;
    if (bits_.empty()) return is_full() ? 0 : all;
    return ~(bits_[offset / 64] >> offset % 64) & all;
  }
  bool has_all(std::size_t offset, std::size_t size) const;
  bool has_any(std::size_t offset, std::size_t size) const;
  /// The offset and size of each unwritten run in a range.
  std::vector<std::pair<std::size_t, std::size_t>> gaps_in(std::size_t offset, std::size_t size) const;

  void mark(std::size_t offset, std::size_t size, bool is_written);
  /// For an aligned access of up to 16 bytes.
  void mark_access(std::size_t offset, std::uint32_t size) {
    if (bits_.empty()) return mark(offset, size, true);
    const std::uint64_t missing = missing_in(offset, size);
    bits_[offset / 64] |= missing << offset % 64;
    missing_ -= std::popcount(missing);
  }
  void copy(std::size_t to, const WrittenBytes& source, std::size_t from, std::size_t size);

 private:
  std::size_t size_ = 0;
  std::size_t missing_ = 0;
  std::vector<std::uint64_t> bits_;
};

}  // namespace cugrade::emulator
