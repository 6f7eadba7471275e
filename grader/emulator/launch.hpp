#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/memory.hpp"
#include "score/source_line.hpp"

namespace cugrade::emulator {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of the `index`th element of a grid or block of this shape.
  Dim3 coordinates_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

enum class Space : std::uint8_t { global, shared, local, constant, parameter, generic };

/// One thread's call of an external function whose name begins with `cugrade_`.
struct ServiceCall {
  /// The rest of that name.
  std::string_view name;
  std::array<std::uint64_t, 8> arguments{};
  /// Differs for each thread of the launch.
  std::uint64_t thread = 0;
  SourceLine where;
};

struct Outcome;

/// What a kernel can ask of the runtime.
class KernelServices {
 public:
  virtual ~KernelServices() = default;

  /// Empty if there is no such service. It may allocate and free memory.
  virtual std::optional<std::uint64_t> serve(const ServiceCall& call) = 0;
  virtual void launch_ended(const Outcome& outcome) = 0;
};

/// The caller checks the shape against a card's limits; a block has 1 to 1024 threads.
struct Launch {
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  /// One pointer per parameter, as in cudaLaunchKernel.
  const void* const* arguments = nullptr;
  /// The launch ends after about this many warp-instructions.
  std::uint64_t budget = std::numeric_limits<std::uint64_t>::max();
  /// Lets the kernel call cooperative groups' grid.sync().
  bool cooperative = false;
  KernelServices* services = nullptr;
  /// The host is not waiting for it, and so may be watching memory that they share.
  bool host_may_look = false;
  /// It also ends once it has spent this much since it last started a block.
  std::uint64_t budget_per_block = std::numeric_limits<std::uint64_t>::max();
  /// It ends early if its middle block shows that the budget is far too small. Atomics and irregular accesses
  /// then cost by the lane, as they do the host.
  bool may_give_up = false;
};

enum class Ending : std::uint8_t {
  finished,
  illegal_address,
  misaligned_address,
  /// In a kernel, of memory that is not from malloc or was freed.
  bad_free,
  /// A call through a pointer that is no function, or a jump table's index out of range.
  illegal_instruction,
  stack_overflow,
  assertion_failed,
  trap,
  /// A texture or surface object that was never created, or is destroyed.
  unknown_texture,
  outside_surface,
  unsupported,
  budget_spent,
  /// Every thread waits at a barrier or a warp operation that can never complete.
  deadlock,
};

/// A write just outside an allocation, which a card may let pass.
struct StrayWrite {
  SourceLine where;
  Address address = 0;
  std::uint32_t size = 0;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  bool is_atomic = false;
};

struct Outcome {
  Ending ending = Ending::finished;
  std::uint64_t warp_instructions = 0;
  /// What device printf wrote, for standard output.
  std::string printed;
  std::optional<StrayWrite> first_stray_write;

  // The rest describes an ending other than `finished`.
  Dim3 block{0, 0, 0};
  Dim3 thread{0, 0, 0};
  /// `budget_spent`: about how many blocks it was enough for, if most of it went on ones that ended. Else 0.
  std::uint64_t blocks_afforded = 0;
  SourceLine where;
  /// `unsupported`: the instruction or function. `assertion_failed`: the lines that a card writes to standard
  /// error. Else a short phrase, such as "a write of 4 bytes".
  std::string detail;
  /// Of a bad access.
  Address address = 0;
  Space space = Space::global;
  /// Of a spent budget: the thread is proven never to leave its loop.
  bool is_endless = false;
};

}  // namespace cugrade::emulator
