#include "guest/worker/memory.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "protocol/invocation.hpp"
#include "support/errors.hpp"

namespace cugrade::guest {

void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw GraderError(cudaGetErrorString(status));
}

Memory::Memory(std::size_t bytes, bool on_device) {
  if (on_device) {
    void* address = nullptr;
    require_success(cudaMalloc(&address, bytes));
    device_.reset(address);
    data_ = static_cast<char*>(address);
    return;
  }
  constexpr std::size_t moat = 1 << 20;
  host_ = Mapping(bytes + 2 * moat, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  data_ = host_.data() + moat;
  checked(mprotect(data_, bytes, PROT_READ | PROT_WRITE), "allocate a buffer");
  // Only a wish: large pages make a large buffer quicker to fill.
  madvise(data_, bytes, MADV_HUGEPAGE);
}

std::optional<Memory> Memory::emulated_argument(std::size_t bytes, std::optional<std::uint8_t> poison) {
  static const auto declare =
      reinterpret_cast<void (*)(void*, int)>(dlsym(RTLD_DEFAULT, "cugrade_declare_argument"));
  if (declare == nullptr) return std::nullopt;
  Memory memory(std::max<std::size_t>(1, bytes), true);
  declare(memory.data_, poison ? *poison : -1);
  memory.data_ -= protocol::guard_zone_bytes;
  return memory;
}

void Memory::fill(std::size_t offset, std::uint8_t byte, std::size_t count) const {
  if (count == 0) return;
  if (device_) return require_success(cudaMemset(data_ + offset, byte, count));
  std::memset(data_ + offset, byte, count);
}

void Memory::write(std::size_t offset, const char* source, std::size_t count) const {
  if (count == 0) return;
  if (device_) return require_success(cudaMemcpy(data_ + offset, source, count, cudaMemcpyHostToDevice));
  std::memcpy(data_ + offset, source, count);
}

void Memory::read(std::size_t offset, char* destination, std::size_t count) const {
  if (count == 0) return;
  if (device_) return require_success(cudaMemcpy(destination, data_ + offset, count, cudaMemcpyDeviceToHost));
  std::memcpy(destination, data_ + offset, count);
}

}  // namespace cugrade::guest
