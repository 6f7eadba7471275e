// NVIDIA's headers describe only the wrapper. Behind it are a header and a row of entries, one per target.

#include "guest/cudart/fatbin.hpp"

#include <fatbinary_section.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "support/ptx_notes.hpp"

namespace cugrade::guest {
namespace {

using Form = protocol::AddBinary::Form;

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

/// The compute capability that our own builds note at the end.
std::uint8_t card_for(std::string_view ptx, std::uint32_t architecture) {
  const std::string_view end = ptx.substr(ptx.size() - std::min<std::size_t>(ptx.size(), 64));
  if (const std::size_t at = end.find(card_note); at != std::string_view::npos)
    std::from_chars(end.data() + at + card_note.size(), end.data() + end.size(), architecture);
  return static_cast<std::uint8_t>(architecture);
}

protocol::AddBinary binary_in(const void* fatbin, protocol::Handle handle, Form form_if_plain) {
  const auto* header = static_cast<const FatbinHeader*>(fatbin);
  if (header->magic != fatbin_magic) return {handle, Form::unknown};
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
  const std::string_view ptx(reinterpret_cast<const char*>(best) + best->header_bytes, best->payload_bytes);
  return {handle, form_if_plain, reinterpret_cast<protocol::Address>(ptx.data()), ptx.size(),
          card_for(ptx, best->architecture)};
}

}  // namespace

std::vector<protocol::AddBinary> binaries_in(const void* wrapper) {
  const auto handle = reinterpret_cast<protocol::Handle>(wrapper);
  const auto& wrapped = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  if (wrapped.magic != FATBINC_MAGIC) return {{handle, Form::unknown}};
  if (wrapped.version != FATBINC_LINK_VERSION) return {binary_in(wrapped.data, handle, Form::ptx)};
  std::vector<protocol::AddBinary> files;
  for (void** fatbin = static_cast<void**>(wrapped.filename_or_fatbins); *fatbin != nullptr; ++fatbin) {
    // The toolkit's device runtime has no plain PTX. The device brings its own.
    const protocol::AddBinary file = binary_in(*fatbin, handle, Form::separately_compiled);
    if (file.form == Form::separately_compiled) files.push_back(file);
  }
  if (files.empty()) files.push_back({handle, Form::machine_code});
  return files;
}

}  // namespace cugrade::guest
