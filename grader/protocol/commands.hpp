#pragma once

// The CUDA API as plain structs: what a guest asks of its emulated device. Several functions share a command,
// and the device alone decides what is valid. A command's `call_class` says how it can be made to fail; one
// whose result is an answer and not a verdict has none.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "protocol/invocation.hpp"
#include "score/call_class.hpp"

namespace cugrade::protocol {

using Address = std::uint64_t;
/// The value of a cudaStream_t, a cudaEvent_t or the like. A kernel's is the address of its host stub.
using Handle = std::uint64_t;
/// Bytes, rows and slices.
using Size3 = std::array<std::uint64_t, 3>;

// The device.

/// What a card answers with no context.
struct AskDevice {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t {
    count,
    number,
    version,
    properties,
    attribute,
    bus_id,
    peer_access,
    flags
  };

  Topic topic = Topic::count;
  std::int32_t device = 0;
  /// The attribute, the room for the bus's id, or the peer.
  std::int32_t key = 0;

  static auto members(auto& self) { return std::tie(self.topic, self.device, self.key); }
};

struct SetDevice {
  static constexpr CallClass call_class = CallClass::query;

  std::int32_t device = 0;

  static auto members(auto& self) { return std::tie(self.device); }
};

/// A `hint` changes nothing here.
enum class Setting : std::uint8_t { hint, flags, limit, cache, banks, memory, priorities, pool };

struct GetSetting {
  static constexpr CallClass call_class = CallClass::query;

  Setting setting = Setting::hint;
  std::uint32_t limit = 0;

  static auto members(auto& self) { return std::tie(self.setting, self.limit); }
};

struct SetSetting {
  static constexpr CallClass call_class = CallClass::query;

  Setting setting = Setting::hint;
  std::uint64_t value = 0;
  std::uint32_t limit = 0;

  static auto members(auto& self) { return std::tie(self.setting, self.value, self.limit); }
};

struct Profile {
  static auto members(auto& /*self*/) { return std::tie(); }
};

struct Reset {
  static constexpr CallClass call_class = CallClass::free;

  static auto members(auto& /*self*/) { return std::tie(); }
};

enum class Awaited : std::uint8_t { device, stream, event };

struct Synchronize {
  static constexpr CallClass call_class = CallClass::wait;

  Awaited awaited = Awaited::device;
  Handle handle = 0;

  static auto members(auto& self) { return std::tie(self.awaited, self.handle); }
};

/// It has no class: a loop that polls until success would never end if it failed on demand.
struct Poll {
  Awaited awaited = Awaited::stream;
  Handle handle = 0;
  /// The processor time that the guest has used.
  std::uint64_t busy_nanoseconds = 0;

  static auto members(auto& self) { return std::tie(self.awaited, self.handle, self.busy_nanoseconds); }
};

// Memory.

enum class Storage : std::uint8_t { device, managed, pinned, registered };

/// The result is a cudaPitchedPtr if it `has_rows`, and else a pointer.
struct Allocate {
  static constexpr CallClass call_class = CallClass::allocation;

  Storage storage = Storage::device;
  Size3 size{};
  bool has_rows = false;
  std::optional<Handle> stream;
  std::optional<Handle> pool;

  static auto members(auto& self) {
    return std::tie(self.storage, self.size, self.has_rows, self.stream, self.pool);
  }
};

struct Register {
  static constexpr CallClass call_class = CallClass::allocation;

  Address address = 0;
  std::uint64_t size = 0;
  /// The guest has pages for all of the range.
  bool is_mapped = false;

  static auto members(auto& self) { return std::tie(self.address, self.size, self.is_mapped); }
};

struct Free {
  static constexpr CallClass call_class = CallClass::free;

  /// `device` frees managed memory too.
  Storage storage = Storage::device;
  Address address = 0;
  std::optional<Handle> stream;

  static auto members(auto& self) { return std::tie(self.storage, self.address, self.stream); }
};

struct TrimPool {
  static constexpr CallClass call_class = CallClass::free;

  Handle pool = 0;

  static auto members(auto& self) { return std::tie(self.pool); }
};

struct AskMemory {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t { attributes, device_pointer, symbol_address, symbol_size, advice };

  Topic topic = Topic::attributes;
  Address address = 0;
  std::uint64_t size = 0;
  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.topic, self.address, self.size, self.stream); }
};

struct Prefetch {
  static constexpr CallClass call_class = CallClass::copy;

  Address address = 0;
  std::uint64_t size = 0;
  bool to_device = false;
  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.address, self.size, self.to_device, self.stream); }
};

/// One end of a copy or a fill. A symbol's offset is its corner's first coordinate.
struct Region {
  Address address = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t rows_per_slice = 0;
  Size3 corner{};
  /// The address is a cudaArray_t, which has its own pitches.
  bool is_array = false;

  static auto members(auto& self) {
    return std::tie(self.address, self.row_pitch, self.rows_per_slice, self.corner, self.is_array);
  }
};

struct Copy {
  static constexpr CallClass call_class = CallClass::copy;
  /// The last two are a cudaMemcpy3D whose parameters are null, or name an array and a pointer for one end.
  enum class Form : std::uint8_t { range, rows, box, to_symbol, from_symbol, missing, ambiguous };

  Form form = Form::range;
  Region to;
  Region from;
  Size3 size{};
  /// A cudaMemcpyKind.
  std::uint32_t direction = 0;
  /// That of an Async call; empty for its blocking twin.
  std::optional<Handle> stream;

  static auto members(auto& self) {
    return std::tie(self.form, self.to, self.from, self.size, self.direction, self.stream);
  }
};

struct Fill {
  static constexpr CallClass call_class = CallClass::copy;

  Region to;
  /// Each row repeats its lowest `element_size` bytes.
  std::uint32_t value = 0;
  Size3 size{};
  std::optional<Handle> stream;
  std::uint32_t element_size = 1;

  static auto members(auto& self) {
    return std::tie(self.to, self.value, self.size, self.stream, self.element_size);
  }
};

// Kernels.

struct LaunchShape {
  Extent grid;
  Extent block;
  std::uint64_t shared_bytes = 0;
  Handle stream = 0;
  bool cooperative = false;

  bool operator==(const LaunchShape&) const = default;

  static auto members(auto& self) {
    return std::tie(self.grid, self.block, self.shared_bytes, self.stream, self.cooperative);
  }
};

struct Launch {
  static constexpr CallClass call_class = CallClass::launch;

  Handle kernel = 0;
  LaunchShape shape;
  /// Each at its parameter's offset. Empty if the program's list of them is null.
  std::string arguments;

  static auto members(auto& self) { return std::tie(self.kernel, self.shape, self.arguments); }
};

struct AskKernel {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t { handle, attributes, parameter, resident_blocks, spare_shared_bytes };

  Topic topic = Topic::handle;
  Handle kernel = 0;
  /// The index of the parameter, the threads of a block, or the blocks on a multiprocessor.
  std::int64_t count = 0;
  std::uint64_t shared_bytes = 0;

  static auto members(auto& self) { return std::tie(self.topic, self.kernel, self.count, self.shared_bytes); }
};

struct SetKernel {
  static constexpr CallClass call_class = CallClass::query;

  Handle kernel = 0;
  /// Empty for a hint.
  std::optional<std::int32_t> most_dynamic_shared_bytes;

  static auto members(auto& self) { return std::tie(self.kernel, self.most_dynamic_shared_bytes); }
};

/// Before the host's first use of a __managed__ variable.
struct LoadBinary {
  Handle binary = 0;

  static auto members(auto& self) { return std::tie(self.binary); }
};

// Streams and events.

struct CreateStream {
  static constexpr CallClass call_class = CallClass::event;

  std::uint32_t flags = 0;
  std::int32_t priority = 0;

  static auto members(auto& self) { return std::tie(self.flags, self.priority); }
};

struct DestroyStream {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.stream); }
};

struct AskStream {
  static constexpr CallClass call_class = CallClass::query;
  enum class Topic : std::uint8_t { flags, priority, id, device };

  Topic topic = Topic::flags;
  Handle stream = 0;

  static auto members(auto& self) { return std::tie(self.topic, self.stream); }
};

struct WaitForEvent {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;
  Handle event = 0;
  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.stream, self.event, self.flags); }
};

/// The device sends it back when the stream gets there.
struct HostFunction {
  static constexpr CallClass call_class = CallClass::event;

  Handle stream = 0;
  Address function = 0;
  Address data = 0;
  /// It is a cudaStreamCallback_t.
  bool takes_the_stream = false;
  /// The worker added it to watch a copy, so it tells the program nothing.
  bool is_the_workers = false;

  static auto members(auto& self) {
    return std::tie(self.stream, self.function, self.data, self.takes_the_stream, self.is_the_workers);
  }
};

struct CreateEvent {
  static constexpr CallClass call_class = CallClass::event;

  std::uint32_t flags = 0;

  static auto members(auto& self) { return std::tie(self.flags); }
};

struct DestroyEvent {
  static constexpr CallClass call_class = CallClass::event;

  Handle event = 0;

  static auto members(auto& self) { return std::tie(self.event); }
};

struct RecordEvent {
  static constexpr CallClass call_class = CallClass::event;

  Handle event = 0;
  Handle stream = 0;
  std::uint64_t busy_nanoseconds = 0;
  std::uint32_t flags = 0;

  static auto members(auto& self) {
    return std::tie(self.event, self.stream, self.busy_nanoseconds, self.flags);
  }
};

struct TimeEvents {
  static constexpr CallClass call_class = CallClass::event;

  Handle start = 0;
  Handle stop = 0;
  std::uint64_t busy_nanoseconds = 0;

  static auto members(auto& self) { return std::tie(self.start, self.stop, self.busy_nanoseconds); }
};

}  // namespace cugrade::protocol
