#include "guest/cudart/thread_streams.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace cugrade::guest {
namespace {

/// Each ends in a zero.
std::string_view dynamic_names_of(const link_map& object) {
  ElfW(Addr) start = 0;
  std::size_t bytes = 0;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  // The loader leaves it an offset where it cannot write to the table.
  return {reinterpret_cast<const char*>(start < object.l_addr ? object.l_addr + start : start), bytes};
}

}  // namespace

bool has_thread_streams(const void* address) {
  using namespace std::string_view_literals;
  Dl_info symbol{};
  void* object = nullptr;
  if (dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) == 0) return false;
  const std::string_view names = dynamic_names_of(*static_cast<const link_map*>(object));
  return names.find("_ptsz\0"sv) != std::string_view::npos ||
         names.find("_ptds\0"sv) != std::string_view::npos;
}

}  // namespace cugrade::guest
