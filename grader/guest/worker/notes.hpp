#pragma once

#include <sys/mman.h>

#include "protocol/worker_messages.hpp"

namespace cugrade::guest {

inline protocol::Notes& shared_notes() {
  static protocol::Notes unread;
  static void* const page =
      mmap(nullptr, sizeof unread, PROT_READ | PROT_WRITE, MAP_SHARED, protocol::notes_descriptor, 0);
  return page == MAP_FAILED ? unread : *static_cast<protocol::Notes*>(page);
}

}  // namespace cugrade::guest
