#include "guest/worker/library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include <string>

#include "support/errors.hpp"

namespace cugrade::guest {

Library::Library(Descriptor file) {
  // The loader knows a library by its path, so each one keeps its descriptor for good.
  const int kept = checked(fcntl(file.get(), F_DUPFD_CLOEXEC, 0), "keep the submission open");
  handle_ = dlopen(("/proc/self/fd/" + std::to_string(kept)).c_str(), RTLD_NOW | RTLD_LOCAL);
  link_map* loaded = nullptr;
  if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) != 0) throw GraderError(dlerror());
  object_ = LoadedObject::holding(loaded->l_ld);
}

void* Library::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace cugrade::guest
