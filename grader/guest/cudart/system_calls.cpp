// The C library's functions that hand a program's buffer straight to the system. printing.cpp has those that
// can print.

#include <sys/types.h>

#include <cstdio>

#include "guest/cudart/interposing.hpp"
#include "guest/cudart/page_watch.hpp"

namespace cugrade::guest {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
/// The rest of the arguments say which buffers it takes, as `lending` does.
#define CUGRADE_LEND(result, symbol, parameters, arguments, deed, ...) \
  CUGRADE_INTERPOSE(result, symbol, parameters) {                      \
    return lending(__VA_ARGS__, protocol::HostDeed::Kind::deed,        \
                   [&] { return CUGRADE_NEXT(symbol) arguments; });    \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CUGRADE_LEND(ssize_t, read, (int from, void* bytes, size_t size), (from, bytes, size), write, bytes, size, 1)
CUGRADE_LEND(ssize_t, __read_chk, (int from, void* bytes, size_t size, size_t room), (from, bytes, size, room), write, bytes, size, 1)
CUGRADE_LEND(ssize_t, pread, (int from, void* bytes, size_t size, off_t at), (from, bytes, size, at), write, bytes, size, 1)
CUGRADE_LEND(ssize_t, pread64, (int from, void* bytes, size_t size, off_t at), (from, bytes, size, at), write, bytes, size, 1)
CUGRADE_LEND(ssize_t, readv, (int from, const iovec* parts, int count), (from, parts, count), write, parts, count)
CUGRADE_LEND(ssize_t, preadv, (int from, const iovec* parts, int count, off_t at), (from, parts, count, at), write, parts, count)
CUGRADE_LEND(ssize_t, recv, (int from, void* bytes, size_t size, int flags), (from, bytes, size, flags), write, bytes, size, 1)
CUGRADE_LEND(size_t, fread, (void* items, size_t size, size_t count, FILE* from), (items, size, count, from), write, items, count, size)
CUGRADE_LEND(size_t, fread_unlocked, (void* items, size_t size, size_t count, FILE* from), (items, size, count, from), write, items, count, size)
CUGRADE_LEND(size_t, __fread_chk, (void* items, size_t room, size_t size, size_t count, FILE* from), (items, room, size, count, from), write, items, count, size)

CUGRADE_LEND(ssize_t, pwrite, (int to, const void* bytes, size_t size, off_t at), (to, bytes, size, at), read, bytes, size, 1)
CUGRADE_LEND(ssize_t, pwrite64, (int to, const void* bytes, size_t size, off_t at), (to, bytes, size, at), read, bytes, size, 1)
CUGRADE_LEND(ssize_t, pwritev, (int to, const iovec* parts, int count, off_t at), (to, parts, count, at), read, parts, count)
CUGRADE_LEND(ssize_t, send, (int to, const void* bytes, size_t size, int flags), (to, bytes, size, flags), read, bytes, size, 1)
CUGRADE_LEND(size_t, fwrite_unlocked, (const void* items, size_t size, size_t count, FILE* to), (items, size, count, to), read, items, count, size)
// clang-format on

}  // namespace cugrade::guest
