#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace cugrade {

/// A file descriptor that closes itself.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// A sealable file with no path, positioned at its start and closed on exec.
Descriptor memory_file(std::string_view content = {});

/// Fixes a memory file's size for good, so that no holder can make another's reads fault. `more_seals` are
/// fcntl's.
void seal_at_size(const Descriptor& file, std::size_t bytes, int more_seals = 0);

void write_all(int descriptor, std::string_view bytes, std::string_view name = "a file");

/// At most `limit` bytes from the start of a seekable file. Leaves its offset alone.
std::string read_from_start(int descriptor, std::size_t limit);

}  // namespace cugrade
