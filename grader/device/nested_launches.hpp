#pragma once

// Launches from a kernel. A card promises only that a child sees what its parent thread wrote before the
// launch, and that a tail launch follows the grid and all its other children. So children run when their
// parent grid has ended, in the order of issue, each with all its own descendants.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "device/context.hpp"

namespace cugrade::device {

/// Runs a kernel that the host launched, and all that it leads to.
void run_launch(Context& context, const RegisteredKernel& kernel, const protocol::LaunchShape& shape,
                const std::string& arguments, const protocol::HostStack& stack);

class NestedLaunches final : emulator::KernelServices {
 public:
  NestedLaunches(Context& context, const protocol::HostStack& launch_stack)
      : context_(context), launch_stack_(launch_stack) {}

  void run(const RegisteredKernel& kernel, const protocol::LaunchShape& shape, const std::string& arguments);

 private:
  using Work = std::function<void()>;

  struct Prepared {
    const RegisteredKernel* kernel;
    protocol::LaunchShape shape;
  };

  std::optional<std::uint64_t> serve(const emulator::ServiceCall& call) override;
  void launch_ended(const emulator::Outcome& outcome) override;
  emulator::Address prepare(const emulator::ServiceCall& call);
  void launch(const emulator::ServiceCall& call);
  void transfer(const emulator::ServiceCall& call, bool is_a_fill);
  emulator::Address text_of(int error, bool is_name);
  void add(Work work, std::uint64_t stream);
  void run_grid(const RegisteredKernel& kernel, const protocol::LaunchShape& shape,
                const std::string& arguments);

  Context& context_;
  const protocol::HostStack& launch_stack_;
  const RegisteredKernel* parent_ = nullptr;
  /// The next to run is last.
  std::vector<Work> pending_;
  std::vector<Work> children_;
  std::vector<Work> tail_launches_;
  /// By the buffer that the kernel fills with the arguments.
  std::map<emulator::Address, Prepared> prepared_;
  /// By thread.
  std::map<std::uint64_t, cudaError_t> last_errors_;
  std::map<std::string, emulator::Address> texts_;
};

}  // namespace cugrade::device
