// NVIDIA's headers describe only the wrapper. Behind it are a header and a row of entries, one per target.

#include "guest/cudart/fatbin.hpp"

#include <fatbinary_section.h>

#include <cstdint>

namespace cugrade::guest {
namespace {

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entries_bytes;
};

struct FatbinEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t unused[2];
  std::uint32_t architecture;
};

constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_kind = 1;

}  // namespace

protocol::AddBinary binary_in(const void* wrapper) {
  using Form = protocol::AddBinary::Form;
  const auto handle = reinterpret_cast<protocol::Handle>(wrapper);
  const auto& wrapped = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  if (wrapped.version == FATBINC_LINK_VERSION) return {handle, Form::separately_compiled};
  const auto* header = reinterpret_cast<const FatbinHeader*>(wrapped.data);
  if (wrapped.magic != FATBINC_MAGIC || header->magic != fatbin_magic) return {handle, Form::unknown};

  const FatbinEntry* best = nullptr;
  const char* next = reinterpret_cast<const char*>(header) + header->header_bytes;
  for (const char* const end = next + header->entries_bytes; next < end;) {
    const auto* entry = reinterpret_cast<const FatbinEntry*>(next);
    if (entry->header_bytes < sizeof(FatbinEntry)) break;
    const bool readable = entry->kind == ptx_kind && entry->compressed_bytes == 0;
    if (readable && (best == nullptr || entry->architecture < best->architecture)) best = entry;
    next += entry->header_bytes + entry->payload_bytes;
  }
  if (best == nullptr) return {handle, Form::machine_code};
  return {handle, Form::ptx, reinterpret_cast<protocol::Address>(best) + best->header_bytes,
          best->payload_bytes, static_cast<std::uint8_t>(best->architecture)};
}

}  // namespace cugrade::guest
