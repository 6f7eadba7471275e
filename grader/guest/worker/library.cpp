#include "guest/worker/library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include <climits>
#include <cstdlib>
#include <string>

#include "support/errors.hpp"

namespace cugrade::guest {

Library::Library(Descriptor file) {
  // The loader knows a library by its path, so each one keeps its descriptor for good.
  const int kept = checked(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), "keep the submission open");
  const std::string alias = "/proc/self/fd/" + std::to_string(kept);
  // A debugger needs the file's own path. The copies in memory that a grade loads have none.
  char path[PATH_MAX];
  handle_ = dlopen(realpath(alias.c_str(), path) != nullptr ? path : alias.c_str(), RTLD_NOW | RTLD_LOCAL);
  link_map* loaded = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) != 0) throw GraderError(dlerror());
  object_ = LoadedObject::holding(loaded->l_ld);
  if (void* introduce = find("cugrade_set_submission"))
    reinterpret_cast<void (*)(const void*)>(introduce)(loaded->l_ld);
}

void* Library::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace cugrade::guest
