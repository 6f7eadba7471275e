#include "support/errors.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace cugrade {

void throw_system_error(std::string_view action) {
  const int error = errno;
  const std::string message = fmt::format("cannot {}: {}", action, std::generic_category().message(error));
  if (error == EFBIG) throw WriteError(message + " (see ulimit -f)");
  if (error == ENOSPC || error == EDQUOT) throw WriteError(message);
  throw GraderError(message);
}

}  // namespace cugrade
