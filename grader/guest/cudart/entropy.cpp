// In a traced run, the device decides whatever a program could seed itself from.

#include <sys/types.h>

#include <algorithm>
#include <random>

#include "guest/cudart/connection.hpp"
#include "guest/cudart/page_watch.hpp"

namespace cugrade::guest {
namespace {

/// False if the caller is to get real entropy.
bool fill_from_device(void* buffer, std::size_t size, bool in_words = false) {
  if (!traced_origin("")) return false;
  for (std::size_t done = 0; done < size;) {
    const auto count = static_cast<std::uint32_t>(std::min(size - done, protocol::most_entropy_bytes));
    done += exchange(protocol::ReadEntropy{count, in_words})
                .result.copy(static_cast<char*>(buffer) + done, count);
  }
  return true;
}

}  // namespace

CUGRADE_INTERPOSE(ssize_t, getrandom, (void* buffer, std::size_t size, unsigned flags)) {
  return lending(buffer, size, 1, protocol::HostDeed::Kind::write, [&] {
    return fill_from_device(buffer, size) ? static_cast<ssize_t>(size)
                                          : CUGRADE_NEXT(getrandom)(buffer, size, flags);
  });
}

CUGRADE_INTERPOSE(int, getentropy, (void* buffer, std::size_t size)) {
  return fill_from_device(buffer, size) ? 0 : CUGRADE_NEXT(getentropy)(buffer, size);
}

CUGRADE_INTERPOSE(pid_t, getpid, ()) {
  return traced_origin("") ? value_in<pid_t>(exchange(protocol::ReadProcessId{})) : CUGRADE_NEXT(getpid)();
}

// std::random_device::operator() is this, which asks the processor and not the C library.
CUGRADE_INTERPOSE(unsigned, _ZNSt13random_device9_M_getvalEv, (std::random_device * device)) {
  unsigned number = 0;
  return fill_from_device(&number, sizeof number, true)
             ? number
             : CUGRADE_NEXT(_ZNSt13random_device9_M_getvalEv)(device);
}

}  // namespace cugrade::guest
