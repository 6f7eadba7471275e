#include "checkers/written_bytes.hpp"

#include <algorithm>
#include <bit>

namespace cugrade::emulator {
namespace {

/// Calls `work(word, mask, bits in the mask)` for each word that a range of bits touches.
template <class Work>
void for_each_word(std::size_t offset, std::size_t size, Work work) {
  while (size > 0) {
    const std::size_t count = std::min(size, 64 - offset % 64);
    work(offset / 64, ~std::uint64_t{0} >> (64 - count) << offset % 64, count);
    offset += count;
    size -= count;
  }
}

}  // namespace

void WrittenBytes::reset(std::size_t size) {
  size_ = missing_ = size;
  bits_.clear();
}

bool WrittenBytes::has_all(std::size_t offset, std::size_t size) const {
  if (bits_.empty() || is_full()) return is_full();
  std::uint64_t missing = 0;
  for_each_word(offset, size,
                [&](std::size_t word, std::uint64_t mask, std::size_t) { missing |= ~bits_[word] & mask; });
  return missing == 0;
}

bool WrittenBytes::has_any(std::size_t offset, std::size_t size) const {
  if (bits_.empty()) return is_full();
  std::uint64_t found = 0;
  for_each_word(offset, std::min(size, size_ - offset),
                [&](std::size_t word, std::uint64_t mask, std::size_t) { found |= bits_[word] & mask; });
  return found != 0;
}

void WrittenBytes::mark(std::size_t offset, std::size_t size, bool is_written) {
  if (is_written ? is_full() : is_empty()) return;
  if (size == size_) {
    bits_.clear();
    missing_ = is_written ? 0 : size_;
    return;
  }
  if (bits_.empty()) bits_.assign((size_ + 63) / 64, is_full() ? ~std::uint64_t{0} : 0);
  for_each_word(offset, size, [&](std::size_t word, std::uint64_t mask, std::size_t bits) {
    const std::uint64_t changed = (is_written ? ~bits_[word] : bits_[word]) & mask;
    bits_[word] ^= changed;
    const std::size_t count = changed == mask ? bits : std::popcount(changed);
    missing_ = is_written ? missing_ - count : missing_ + count;
  });
}

std::vector<std::pair<std::size_t, std::size_t>> WrittenBytes::gaps_in(std::size_t offset,
                                                                       std::size_t size) const {
  if (is_full()) return {};
  if (bits_.empty()) return {{offset, size}};
  std::vector<std::pair<std::size_t, std::size_t>> gaps;
  for (const std::size_t end = offset + size; offset < end;) {
    const std::uint64_t rest = bits_[offset / 64] >> offset % 64;
    const bool is_written = (rest & 1) != 0;
    const std::size_t run =
        std::min({static_cast<std::size_t>(is_written ? std::countr_one(rest) : std::countr_zero(rest)),
                  64 - offset % 64, end - offset});
    if (!is_written) {
      if (gaps.empty() || gaps.back().first + gaps.back().second != offset) gaps.emplace_back(offset, 0);
      gaps.back().second += run;
    }
    offset += run;
  }
  return gaps;
}

void WrittenBytes::copy(std::size_t to, const WrittenBytes& source, std::size_t from, std::size_t size) {
  if (source.is_full() || source.is_empty()) return mark(to, size, source.is_full());
  // The ranges may overlap, so the source is read first.
  const auto gaps = source.gaps_in(from, size);
  mark(to, size, true);
  for (const auto& [start, length] : gaps) mark(to + (start - from), length, false);
}

}  // namespace cugrade::emulator
