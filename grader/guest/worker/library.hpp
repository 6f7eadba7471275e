#pragma once

#include "guest/host_stack.hpp"
#include "support/descriptor.hpp"

namespace cugrade::guest {

/// A loaded submission. Its symbols are private, so it can replace nothing of the worker's. It is never
/// unloaded.
class Library {
 public:
  Library() = default;
  explicit Library(Descriptor file);

  /// Null if there is no such symbol.
  void* find(const char* symbol) const;

  const LoadedObject& object() const { return object_; }

 private:
  void* handle_ = nullptr;
  LoadedObject object_;
};

}  // namespace cugrade::guest
