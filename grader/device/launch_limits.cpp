#include "device/launch_limits.hpp"

#include <cuda_occupancy.h>

#include <algorithm>
#include <cstring>

#include "device/api.hpp"

namespace cugrade::device {
namespace {

/// A thread's local memory is 512 KB, of which the driver keeps a little.
constexpr std::size_t largest_stack_frame = 523'712;
/// No card of compute capability 7.0 to 12.0 has more.
constexpr std::uint64_t most_multiprocessors = 192;

void require_valid_extents(Operand x, protocol::Extent shape, const int (&limits)[3]) {
  const unsigned extents[] = {shape.x, shape.y, shape.z};
  for (int axis = 0; axis < 3; ++axis) {
    const auto dimension = static_cast<Operand>(static_cast<int>(x) + axis);
    if (extents[axis] == 0) throw EndCall(bad_launch_shape, Reason::empty_dimension, dimension);
    if (extents[axis] > static_cast<unsigned>(limits[axis]))
      throw EndCall(bad_launch_shape, Reason::long_dimension, dimension, extents[axis], limits[axis]);
  }
}

}  // namespace

std::size_t LaunchLimits::most_dynamic_shared_bytes() const {
  const std::size_t usual = card_.sharedMemPerBlock;
  return kernel_.most_dynamic_shared_bytes.value_or(usual -
                                                    std::min(usual, kernel_.code->static_shared_bytes));
}

// A warp's registers come in lots of 256, all from one quarter of the multiprocessor.
int LaunchLimits::most_threads_for_registers() const {
  constexpr int lot = 256, quarters = 4;
  const auto for_a_warp =
      static_cast<int>(emulator::aligned_up(kernel_.code->registers * card_.warpSize, lot));
  return card_.regsPerBlock / quarters / for_a_warp * quarters * card_.warpSize;
}

void LaunchLimits::require_room_for(const protocol::LaunchShape& shape) const {
  const emulator::Kernel& code = *kernel_.code;
  const std::uint64_t threads = dimensions_of(shape.block).volume();
  if (threads > static_cast<unsigned>(card_.maxThreadsPerBlock))
    throw EndCall(bad_launch_shape, Reason::too_many_threads, threads, card_.maxThreadsPerBlock);
  require_valid_extents(Operand::block_x, shape.block, card_.maxThreadsDim);
  require_valid_extents(Operand::grid_x, shape.grid, card_.maxGridSize);
  if (threads > code.max_threads_per_block)
    throw EndCall(cudaErrorInvalidValue, Reason::beyond_launch_bounds, threads, code.max_threads_per_block);
  if (shape.shared_bytes > most_dynamic_shared_bytes()) {
    throw EndCall(cudaErrorInvalidValue, Reason::too_much_shared_memory, shape.shared_bytes,
                  most_dynamic_shared_bytes());
  }
  if (const unsigned most = most_threads_for_registers(); threads > most)
    throw EndCall(cudaErrorLaunchOutOfResources, Reason::too_many_registers, threads, code.registers, most);
  if (code.stack_bytes > largest_stack_frame)
    throw EndCall(cudaErrorInvalidValue, Reason::too_much_local_memory, code.stack_bytes);
  if (shape.cooperative) require_room_to_cooperate(shape);
}

// A card runs all the blocks of such a grid at once, and so must the emulator.
void LaunchLimits::require_room_to_cooperate(const protocol::LaunchShape& shape) const {
  const std::uint64_t blocks = dimensions_of(shape.grid).volume();
  const std::uint64_t on_each =
      resident_blocks(static_cast<std::int64_t>(dimensions_of(shape.block).volume()), shape.shared_bytes);
  if (blocks > on_each * most_multiprocessors)
    throw EndCall(cudaErrorCooperativeLaunchTooLarge, Reason::too_many_to_cooperate, blocks);
  const std::uint64_t warps = (dimensions_of(shape.block).volume() + card_.warpSize - 1) / card_.warpSize;
  // A grid that was sized for a larger card still runs if the emulator can hold it.
  const std::uint64_t room = emulator::Device::multiprocessors * std::min<std::uint64_t>(32, 64 / warps);
  if (blocks > room) throw Unsupported{Unsupported::Thing::cooperative_blocks, std::to_string(room)};
}

cudaFuncAttributes LaunchLimits::attributes() const {
  const emulator::Kernel& code = *kernel_.code;
  cudaFuncAttributes attributes;
  // The guest gets these bytes, those between the members too.
  std::memset(&attributes, 0, sizeof attributes);
  attributes.sharedSizeBytes = code.static_shared_bytes;
  attributes.constSizeBytes = code.constant_bytes;
  attributes.localSizeBytes = code.stack_bytes;
  attributes.maxThreadsPerBlock =
      std::min(static_cast<int>(code.max_threads_per_block), most_threads_for_registers());
  attributes.numRegs = static_cast<int>(code.registers);
  attributes.ptxVersion = code.architecture;
  attributes.binaryVersion = std::max(code.architecture, card_.major * 10 + card_.minor);
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(most_dynamic_shared_bytes());
  attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return attributes;
}

int LaunchLimits::resident_blocks(std::int64_t threads, std::size_t dynamic_shared_bytes) const {
  require(threads > 0, Reason::no_threads);
  if (threads > kernel_.code->max_threads_per_block) return 0;
  const cudaOccDeviceProp card = card_;
  const cudaOccFuncAttributes function = attributes();
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &card, &function, &state, static_cast<int>(threads), dynamic_shared_bytes);
  return error == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : 0;
}

std::size_t LaunchLimits::spare_shared_bytes(std::int64_t blocks) const {
  require(blocks > 0, Reason::no_blocks);
  constexpr std::size_t lot = 128;
  const std::size_t share = card_.sharedMemPerMultiprocessor / blocks / lot * lot;
  return std::min(share - std::min(share, kernel_.code->static_shared_bytes), most_dynamic_shared_bytes());
}

}  // namespace cugrade::device
