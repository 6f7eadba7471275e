#include "support/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/errors.hpp"

namespace cugrade {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor memory_file(std::string_view content) {
  Descriptor file(checked(memfd_create("cugrade", MFD_CLOEXEC | MFD_ALLOW_SEALING), "create a memory file"));
  write_all(file.get(), content);
  checked(lseek(file.get(), 0, SEEK_SET), "rewind a memory file");
  return file;
}

void seal_at_size(const Descriptor& file, std::size_t bytes, int more_seals) {
  checked(ftruncate(file.get(), bytes), "size a memory file");
  checked(fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | more_seals), "seal a memory file");
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) throw_system_error("write " + std::string(name));
    bytes.remove_prefix(written);
  }
}

std::string read_from_start(int descriptor, std::size_t limit) {
  struct stat status {};
  checked(fstat(descriptor, &status), "measure a file");
  std::string bytes(std::min<std::size_t>(limit, status.st_size), '\0');
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const auto count =
        checked(TEMP_FAILURE_RETRY(pread(descriptor, &bytes[filled], bytes.size() - filled, filled)), "read");
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace cugrade
