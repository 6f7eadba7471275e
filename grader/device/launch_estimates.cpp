#include "device/launch_estimates.hpp"

#include <algorithm>

#include "checkers/casebook.hpp"
#include "model/hopper.hpp"

namespace cugrade::device {
namespace {

// In warp instructions. Sampling may cost the first, and a share of all the launches' work.
constexpr std::uint64_t free_sampling = 1'000'000;
constexpr std::uint64_t run_for_each_sampled = 100;
/// Unless a program's timers are waiting for it.
constexpr std::uint64_t most_sampling = 3'000'000;
constexpr std::uint64_t least_cost_of_a_sample = 5'000;
constexpr std::size_t samples_of_a_kernel_in_any_case = 2;
// These keep the estimate within one part of the record.
constexpr std::size_t most_profiled_kernels = 12;
constexpr std::size_t most_profiled_lines = 40;

template <class Value>
void append_bytes(std::string& key, const Value& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void find_buffer(protocol::WarpAccess& access, const emulator::Casebook& casebook) {
  const emulator::Address address = access.offsets[std::countr_zero(access.lanes)];
  const fact::Element first =
      casebook
          .locate(access.is_shared ? emulator::Space::shared : emulator::Space::global, address, access.bytes)
          .element;
  access.buffer = first.buffer;
  for (std::uint64_t& offset : access.offsets) offset += first.offset - address;
}

}  // namespace

double guessed_seconds(double instructions, double blocks) {
  constexpr double instructions_per_cycle = 2;
  return instructions / instructions_per_cycle / std::min<double>(blocks, model::hopper::multiprocessors) /
         model::hopper::cycles_per_second;
}

LaunchEstimates::Sampled& LaunchEstimates::take_sample(const RegisteredKernel& kernel, KnownKernel& known,
                                                       const emulator::Launch& launch,
                                                       emulator::Device& device) {
  Sampled& sampled = sampled_.emplace_back(
      Sampled{&kernel, model::sample_launch(device, *kernel.code, *known.code, launch, overwritten_)});
  sampling_cost_ += std::max(sampled.sample.instructions_sampled, least_cost_of_a_sample);
  ++known.samples;
  known.latest = &sampled;
  if (!plan_.explains) return sampled;
  emulator::Casebook casebook(device.memory());
  casebook.launch_started(*kernel.code, launch, kernel.name);
  for (auto& [where, line] : sampled.sample.lines) {
    for (auto* access : {&line.counts.global_access, &line.counts.shared_access}) {
      if (*access) find_buffer(**access, casebook);
    }
  }
  return sampled;
}

std::optional<double> LaunchEstimates::foresee(const RegisteredKernel& kernel, const emulator::Launch& launch,
                                               emulator::Device& device) {
  overwritten_ = {};
  KnownKernel& known = kernels_[&kernel];
  if (!known.code) known.code = std::make_unique<model::MachineCode>(*kernel.code);
  std::string shape;
  append_bytes(shape, launch.grid);
  append_bytes(shape, launch.block);
  append_bytes(shape, launch.dynamic_shared_bytes);
  std::string whole = shape + '(';
  for (std::size_t i = 0; i < kernel.code->parameters.size(); ++i)
    whole.append(static_cast<const char*>(launch.arguments[i]), kernel.code->parameters[i].size);

  blocks_ = static_cast<double>(launch.grid.volume());
  double allowance = free_sampling + instructions_ / run_for_each_sampled;
  if (plan_.purpose != protocol::EstimatePlan::Purpose::timers)
    allowance = std::min<double>(allowance, most_sampling);
  const bool can_afford =
      known.samples < samples_of_a_kernel_in_any_case || static_cast<double>(sampling_cost_) < allowance;
  // A host that watches memory must not see what a sample writes.
  const bool may_sample = can_afford && known.code->can_be_sampled() && !launch.host_may_look;
  is_its_own_sample_ = known.by_launch.contains(whole);
  if (!is_its_own_sample_ && may_sample) {
    known.by_launch[shape] = known.by_launch[whole] = &take_sample(kernel, known, launch, device);
    is_its_own_sample_ = true;
  }
  const auto found = known.by_launch.find(is_its_own_sample_ ? whole : shape);
  present_ = found != known.by_launch.end() ? found->second : known.latest;
  if (present_ == nullptr || present_->sample.ending != emulator::Ending::finished) return std::nullopt;
  return present_->sample.warp_instructions * blocks_ / static_cast<double>(present_->sample.shape.blocks);
}

double LaunchEstimates::seconds_of(std::optional<std::uint64_t> instructions, bool& is_rough) {
  if (present_ == nullptr || present_->sample.warp_instructions == 0) {
    is_rough = true;
    return guessed_seconds(static_cast<double>(instructions.value_or(0)), blocks_);
  }
  Sampled& sampled = *present_;
  const model::Sample& sample = sampled.sample;
  // After a few repeats, L2 holds what it is going to.
  constexpr std::uint64_t repeats_priced_afresh = 4;
  if (is_its_own_sample_ && sampled.launches < repeats_priced_afresh) {
    if (plan_.purpose == protocol::EstimatePlan::Purpose::kernels) residents_.clear();
    sampled.seconds = sampled.load.emplace(sample, residents_).seconds();
  }
  if (is_its_own_sample_) residents_.add(sample.buffers);
  double times = blocks_ / static_cast<double>(sample.shape.blocks);
  if (instructions) {
    constexpr double misleading = 1.25;
    const double more = static_cast<double>(*instructions) / (times * sample.warp_instructions);
    if (more > misleading || more < 1 / misleading) times *= more;
  }
  is_rough |= sample.ending != emulator::Ending::finished;
  instructions_ += times * sample.warp_instructions;
  ++sampled.launches;
  sampled.times.of_work += times;
  // Blocks that work more than the sampled ones do so within the same buffers. Other arguments may not.
  sampled.times.of_dram += is_its_own_sample_ ? std::min(times, 1.0) : times;
  return times * sampled.seconds;
}

std::vector<protocol::KernelProfile> LaunchEstimates::profiles() const {
  using protocol::KernelProfile;
  std::vector<const Sampled*> ranked;
  for (const Sampled& sampled : sampled_) {
    if (sampled.load) ranked.push_back(&sampled);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Sampled::seconds);
  std::vector<KernelProfile> profiles;
  for (const Sampled* sampled : ranked) {
    auto profile = std::ranges::find(profiles, sampled->kernel->name, &KernelProfile::name);
    if (profile == profiles.end()) profile = profiles.insert(profile, {sampled->kernel->name});
    profile->launches += sampled->launches;
    profile->seconds += static_cast<double>(sampled->launches) * model::hopper::calls::gap;
    model::explain(sampled->sample, *sampled->load, sampled->times, *profile);
  }
  std::ranges::stable_sort(profiles, std::greater(), &KernelProfile::seconds);
  profiles.resize(std::min(profiles.size(), most_profiled_kernels));
  for (KernelProfile& profile : profiles) {
    std::ranges::sort(profile.lines,
                      [](const protocol::LineProfile& one, const protocol::LineProfile& other) {
                        return std::tie(other.seconds, one.where.file, one.where.line) <
                               std::tie(one.seconds, other.where.file, other.where.line);
                      });
    profile.lines.resize(std::min(profile.lines.size(), most_profiled_lines));
  }
  return profiles;
}

}  // namespace cugrade::device
