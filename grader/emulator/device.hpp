#pragma once

// An emulated CUDA device: it loads nvcc's PTX and runs kernels, with the same result on every host and with
// any number of threads. One thread uses a device at a time. It keeps no global state and reads no clock.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch.hpp"
#include "emulator/memory.hpp"
#include "emulator/texture.hpp"

namespace cugrade::emulator {

struct Program;
class LoadedModule;
struct DeviceState;
struct Run;
class Foreman;

/// The text is not well-formed PTX. The message gives its line.
struct PtxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Kernel {
  struct Parameter {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  struct SharedVariable {
    std::string name;
    Address address = 0;
    std::size_t size = 0;
    /// Set aside for cooperative groups, which need it to hold nothing in particular.
    bool is_reserved = false;
  };

  /// Mangled, as in the PTX.
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  std::size_t constant_bytes = 0;
  /// For each thread on a card. With no word from ptxas, the registers are too few to limit anything.
  std::uint32_t registers = 32;
  std::size_t stack_bytes = 0;
  /// Lowered by __launch_bounds__.
  std::uint32_t max_threads_per_block = 1024;
  /// The virtual architecture: 75 for compute_75.
  int architecture = 0;
  /// In ascending order. The dynamic part follows them; its name is empty if the kernel declares none.
  std::vector<SharedVariable> shared_variables;
  Address dynamic_shared_address = 0;
  std::string dynamic_shared_name;
  /// With the functions that it calls.
  std::uint32_t instruction_count = 0;
  /// It may use Launch::services.
  bool calls_services = false;
  const Program* program = nullptr;
};

/// One PTX file. Its variables are allocated when it is loaded; a kernel is decoded when it is first asked
/// for.
class Module {
 public:
  virtual ~Module() = default;

  /// Null if there is no such kernel. Throws PtxError.
  virtual const Kernel* kernel(std::string_view name) = 0;
  /// The same, for a function pointer of the device's.
  virtual const Kernel* kernel_at(Address address) = 0;
  virtual std::vector<std::string> kernel_names() const = 0;
  /// A __device__, __constant__ or __managed__ variable; null if there is none.
  virtual const Allocation* variable(std::string_view name) const = 0;
};

/// The host's vector instructions. Results do not depend on them.
enum class VectorLevel : std::uint8_t { baseline, avx2, avx512 };

VectorLevel best_vector_level();

/// Who runs next. Only a program with a race can tell these apart.
enum class Schedule : std::uint8_t {
  /// Each warp runs until it must wait, and each block to its end.
  in_turn,
  /// A block's warps keep together, as if a barrier followed every instruction.
  warps_in_step,
  /// So do several blocks, which loses the updates that they do not make atomically.
  blocks_in_step,
};

/// How many threads run a launch's blocks. Results do not depend on it.
struct Sharing {
  /// Asked now and then during a launch. If it is null, only the calling thread runs blocks.
  std::function<std::size_t()> threads;
  /// Even launches that are too small to gain by it are shared.
  bool is_eager = false;
};

struct DeviceOptions {
  /// Of the garbage in fresh memory.
  std::uint64_t seed = 0;
  std::size_t memory_bytes = std::size_t{16} << 30;
  VectorLevel vector_level = best_vector_level();
  /// What a look at the device's clock adds to it.
  std::uint64_t cycles_per_clock_read = 0;
  /// Null if this process is the host.
  HostMemory* host_memory = nullptr;
  Schedule schedule = Schedule::in_turn;
  /// Fresh memory and registers hold zeros in place of garbage.
  bool starts_zeroed = false;
  Sharing sharing;
};

/// What cudaDeviceSetLimit sets.
struct DeviceLimits {
  std::size_t heap_bytes = 8 << 20;
  std::size_t stack_bytes = 1024;
  /// A launch keeps the last so many bytes that it prints.
  std::size_t printf_bytes = 8 << 20;
};

class Device {
 public:
  /// What %nsmid reads. Each can hold 32 blocks or 2048 threads that wait for one another.
  static constexpr std::uint32_t multiprocessors = 40;

  explicit Device(const DeviceOptions& options = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  Memory& memory() { return memory_; }
  DeviceLimits& limits() { return limits_; }
  Textures& textures();

  /// The module lives as long as the device. Throws PtxError.
  Module& load(std::string ptx);

  /// Frees every allocation but the modules' variables, which get their initial values again.
  void reset();

  /// Runs a kernel to its end. Whatever the kernel does, this returns and the device stays usable.
  Outcome launch(const Kernel& kernel, const Launch& launch);

  /// Runs one block of a launch, which only `observer` hears. It takes none of the device's time.
  Outcome sample(const Kernel& kernel, const Launch& launch, std::uint64_t block, Observer& observer);

  /// How many blocks, of all launches that finished, did not have to run in order.
  std::uint64_t shared_blocks() const;

  /// The observer must outlive the device, or be detached first.
  void attach(Observer& observer);
  void detach(Observer& observer);

 private:
  Run start_run(const Kernel& kernel, const Launch& launch, const std::vector<Observer*>& observers);

  DeviceOptions options_;
  DeviceLimits limits_;
  std::vector<Observer*> observers_;
  Memory memory_;
  std::vector<std::unique_ptr<LoadedModule>> modules_;
  std::unique_ptr<DeviceState> state_;
  std::unique_ptr<Foreman> foreman_;
};

}  // namespace cugrade::emulator
