#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <utility>

#include "support/errors.hpp"

namespace cugrade {

/// Mapped memory that unmaps itself. With no bytes, its address is null.
class Mapping {
 public:
  Mapping() = default;
  /// As for mmap, from the start of the file.
  Mapping(std::size_t bytes, int protection, int flags, int descriptor) {
    if (bytes == 0) return;
    void* address = mmap(nullptr, bytes, protection, flags, descriptor, 0);
    if (address == MAP_FAILED) throw_system_error("map memory");
    data_ = static_cast<char*>(address);
    bytes_ = bytes;
  }
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping() {
    if (data_ != nullptr) munmap(data_, bytes_);
  }

  char* data() const { return data_; }
  std::size_t size() const { return bytes_; }

 private:
  char* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace cugrade
