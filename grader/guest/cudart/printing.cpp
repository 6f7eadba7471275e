// Each way to write to standard output or standard error is a step of the trace.
// The C library's functions call one another directly, so one print is one step.

#include <sys/uio.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "guest/cudart/connection.hpp"
#include "guest/cudart/page_watch.hpp"

namespace cugrade::guest {
namespace {

void note_print(const char* name, int descriptor) {
  if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) return;
  if (auto origin = traced_origin(name)) post(protocol::NotePrint{}, std::move(*origin));
}

void note_print(const char* name, FILE* stream) {
  if (stream == stdout || stream == stderr) note_print(name, STDOUT_FILENO);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define CUGRADE_PRINT(result, symbol, parameters, arguments, target) \
  CUGRADE_INTERPOSE(result, symbol, parameters) {                    \
    note_print(#symbol, target);                                     \
    return CUGRADE_NEXT(symbol) arguments;                           \
  }

/// It hands buffers to the system. The rest of the arguments say which, as `lending` takes them.
#define CUGRADE_WRITE(result, symbol, parameters, arguments, ...)   \
  CUGRADE_INTERPOSE(result, symbol, parameters) {                   \
    note_print(#symbol, to);                                        \
    return lending(__VA_ARGS__, protocol::HostDeed::Kind::read,     \
                   [&] { return CUGRADE_NEXT(symbol) arguments; }); \
  }

/// `listed` is the function's twin that takes the rest of the arguments as `list`.
#define CUGRADE_VARIADIC_PRINT(symbol, parameters, listed, arguments, target) \
  CUGRADE_INTERPOSE(int, symbol, parameters) {                                \
    note_print(#symbol, target);                                              \
    va_list list;                                                             \
    va_start(list, format);                                                   \
    const int count = CUGRADE_NEXT(listed) arguments;                         \
    va_end(list);                                                             \
    return count;                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CUGRADE_PRINT(int, puts, (const char* text), (text), stdout)
CUGRADE_PRINT(int, putchar, (int letter), (letter), stdout)
CUGRADE_PRINT(void, perror, (const char* text), (text), stderr)
CUGRADE_PRINT(int, putc, (int letter, FILE* to), (letter, to), to)
CUGRADE_PRINT(int, fputc, (int letter, FILE* to), (letter, to), to)
CUGRADE_PRINT(int, fputs, (const char* text, FILE* to), (text, to), to)
CUGRADE_WRITE(size_t, fwrite, (const void* items, size_t size, size_t count, FILE* to), (items, size, count, to), items, count, size)
CUGRADE_WRITE(ssize_t, write, (int to, const void* bytes, size_t size), (to, bytes, size), bytes, size, 1)
CUGRADE_WRITE(ssize_t, writev, (int to, const iovec* parts, int count), (to, parts, count), parts, count)
CUGRADE_PRINT(int, vprintf, (const char* format, va_list list), (format, list), stdout)
CUGRADE_PRINT(int, vfprintf, (FILE* to, const char* format, va_list list), (to, format, list), to)
CUGRADE_PRINT(int, vdprintf, (int to, const char* format, va_list list), (to, format, list), to)
CUGRADE_PRINT(int, __vprintf_chk, (int level, const char* format, va_list list), (level, format, list), stdout)
CUGRADE_PRINT(int, __vfprintf_chk, (FILE* to, int level, const char* format, va_list list), (to, level, format, list), to)
CUGRADE_PRINT(int, __vdprintf_chk, (int to, int level, const char* format, va_list list), (to, level, format, list), to)

CUGRADE_VARIADIC_PRINT(printf, (const char* format, ...), vprintf, (format, list), stdout)
CUGRADE_VARIADIC_PRINT(fprintf, (FILE* to, const char* format, ...), vfprintf, (to, format, list), to)
CUGRADE_VARIADIC_PRINT(dprintf, (int to, const char* format, ...), vdprintf, (to, format, list), to)
CUGRADE_VARIADIC_PRINT(__printf_chk, (int level, const char* format, ...), __vprintf_chk, (level, format, list), stdout)
CUGRADE_VARIADIC_PRINT(__fprintf_chk, (FILE* to, int level, const char* format, ...), __vfprintf_chk, (to, level, format, list), to)
CUGRADE_VARIADIC_PRINT(__dprintf_chk, (int to, int level, const char* format, ...), __vdprintf_chk, (to, level, format, list), to)
// clang-format on

// std::ios::sync_with_stdio. With a buffer of its own, std::cout would show its prints late or not at all.
CUGRADE_INTERPOSE(bool, _ZNSt8ios_base15sync_with_stdioEb, (bool synchronized)) {
  return CUGRADE_NEXT(_ZNSt8ios_base15sync_with_stdioEb)(synchronized || tracing);
}

}  // namespace cugrade::guest
