#pragma once

// The samples of a run's launches. A launch that repeats an earlier one takes its sample. So does a merely
// similar one, once sampling has cost its share of the run.

#include <deque>
#include <unordered_map>

#include "device/registry.hpp"
#include "model/explanation.hpp"
#include "model/launch_time.hpp"
#include "model/sampling.hpp"

namespace cugrade::device {

/// For work that is known only by its warp instructions.
double guessed_seconds(double instructions, double blocks);

class LaunchEstimates {
 public:
  explicit LaunchEstimates(const protocol::EstimatePlan& plan) : plan_(plan) {}

  /// The launch's warp instructions, if a sample tells.
  std::optional<double> foresee(const RegisteredKernel& kernel, const emulator::Launch& launch,
                                emulator::Device& device);
  void undo_samples() { overwritten_.restore(); }
  /// Of the launch that was last foreseen. If it has run, its `instructions` correct a sample that misled.
  double seconds_of(std::optional<std::uint64_t> instructions, bool& is_rough);

  /// The longest first.
  std::vector<protocol::KernelProfile> profiles() const;

 private:
  struct Sampled {
    const RegisteredKernel* kernel = nullptr;
    model::Sample sample;
    /// With L2 as it last found it.
    std::optional<model::Load> load;
    double seconds = 0;
    /// The launches that it has stood for, and those in multiples of its own work.
    std::uint64_t launches = 0;
    model::Multiples times;
  };

  struct KnownKernel {
    std::unique_ptr<model::MachineCode> code;
    /// By the bytes of the shape and the arguments, and of the shape alone.
    std::unordered_map<std::string, Sampled*> by_launch;
    Sampled* latest = nullptr;
    std::size_t samples = 0;
  };

  Sampled& take_sample(const RegisteredKernel& kernel, KnownKernel& known, const emulator::Launch& launch,
                       emulator::Device& device);

  protocol::EstimatePlan plan_;
  std::unordered_map<const RegisteredKernel*, KnownKernel> kernels_;
  std::deque<Sampled> sampled_;
  model::Overwritten overwritten_;
  model::Residents residents_;
  std::uint64_t sampling_cost_ = 0;
  /// Of all launches so far, whether or not they were run whole.
  double instructions_ = 0;
  // Of the launch that was last foreseen.
  Sampled* present_ = nullptr;
  bool is_its_own_sample_ = false;
  double blocks_ = 0;
};

}  // namespace cugrade::device
