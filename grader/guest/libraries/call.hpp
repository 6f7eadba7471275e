#pragma once

// What the emulated libraries share. Their functions are written with plain numbers and pointers for the
// libraries' own types, as a toolkit may lack their headers. The recordings of a card hold them to the ABI.

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "protocol/all_commands.hpp"
#include "protocol/library_jobs.hpp"

namespace cugrade::guest::libraries {

using namespace protocol::library;
using protocol::Handle;
using Reason = fact::RefusedLibraryCall::Reason;

struct Status {
  int code;
  // Not a pointer, which every program would have to relocate as it starts.
  char name[36];
};

struct Library {
  Status not_created;
  Status invalid_value;
  Status not_supported;
  /// These two follow an error of the device.
  int cannot_create;
  int cannot_run;
};

/// Thrown to return a status.
struct Failure {
  int status;
};

/// One call of a library's function.
struct Call {
  std::string name;
  const Library& library;
  /// That of the function's letter, if it has one.
  Type type;
  /// An error of the device does not end the call, so that one which is made to fail still does all its work.
  mutable int outcome = 0;

  [[noreturn]] void refuse(const Status& status, Reason reason, const std::string& argument = "",
                           std::int64_t value = 0, std::int64_t limit = 0) const;
  [[noreturn]] void lack_support(const std::string& detail) const;

  // These refuse with `invalid_value`.
  void require_pointer(const char* argument, const void* pointer) const;
  void require_at_least(const char* argument, std::int64_t value, std::int64_t least,
                        Reason reason = Reason::too_small) const;
  void require_among(const char* argument, int value, int least, int most) const;

  template <class Value>
  void give(const char* argument, Value* place, auto value) const {
    require_pointer(argument, place);
    *place = static_cast<Value>(value);
  }

  /// The outcome is `status` if the device gives an error. Returns what it gives.
  std::string send(protocol::Command command, int status) const;
  void open() const { send(protocol::OpenLibrary{}, library.cannot_create); }
  void close() const;
  std::string run(Handle stream, const Job& job, int status) const;
  void run(Handle stream, const Job& job) const { run(stream, job, library.cannot_run); }
};

/// The handles, plans or descriptors of one kind. A number is never used twice, so a stale one is refused.
template <class Object>
class Objects {
 public:
  static Objects& all() {
    // The program's own static objects may need it as they are destroyed.
    static auto* const only = new Objects;
    return *only;
  }

  Handle add(Object object, Handle first = 0x5c0000000000) {
    const std::lock_guard lock(mutex_);
    return objects_.emplace(first + made_++, std::move(object)).first->first;
  }
  Object& find(const Call& call, const char* argument, Handle handle, const Status* status = nullptr) {
    std::unique_lock lock(mutex_);
    if (const auto found = objects_.find(handle); found != objects_.end()) return found->second;
    lock.unlock();
    call.refuse(status != nullptr ? *status : call.library.not_created, Reason::not_created, argument);
  }
  void remove(Handle handle) {
    const std::lock_guard lock(mutex_);
    objects_.erase(handle);
  }

 private:
  std::mutex mutex_;
  std::map<Handle, Object> objects_;
  Handle made_ = 0;
};

/// What a handle of cuBLAS or cuSPARSE holds.
struct Settings {
  Handle stream = 0;
  /// 1 if scalars are in device memory.
  int pointer_mode = 0;
  /// These two change no result here.
  int math_mode = 0;
  int atomics_mode = 0;

  /// In the host's pointer mode it is read now.
  Array scalar(const Call& call, const char* argument, const void* place, Type type) const;
};

Array constant(double value);
/// With a negative step, it runs backwards from the far end.
Array vector_at(const char* name, const void* address, Type type, std::int64_t length, std::int64_t step = 1);
Array matrix_at(const char* name, const void* address, Type type, std::int64_t rows, std::int64_t columns,
                std::int64_t leading_dimension);

/// Of a cudaDataType.
Type type_named(const Call& call, int data_type);

}  // namespace cugrade::guest::libraries
