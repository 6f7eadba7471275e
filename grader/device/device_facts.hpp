#pragma once

// The card that the emulator plays: it has the limits of one compute capability, and the size of a T4.

#include <driver_types.h>

#include <map>
#include <optional>
#include <utility>

#include "device/card_profile.hpp"
#include "protocol/experiment.hpp"

namespace cugrade::device {

class DeviceFacts {
 public:
  explicit DeviceFacts(const protocol::Experiment& experiment, int compute_capability = 90);

  /// What the program is told.
  const cudaDeviceProp& properties() const { return card_; }
  /// What holds, even in disguise.
  const cudaDeviceProp& limits() const { return limits_; }
  /// Empty if the toolkit has no such attribute.
  std::optional<int> attribute(int which) const;

 private:
  /// Gives a fact its value under both of its names.
  template <class Field>
  void set(Field& property, cudaDeviceAttr which, int value) {
    property = value;
    attributes_[which] = value;
  }

  /// For a limit with one attribute for each of its dimensions.
  void set_each(int* limits, std::initializer_list<std::pair<cudaDeviceAttr, int>> dimensions);

  void set_limits();
  void set_profile(const CardProfile& profile);
  void set_texture_limits();
  void set_hardware(int compute_capability);
  void set_features();
  void disguise();
  void set_cuda_12_fields();

  cudaDeviceProp card_;
  cudaDeviceProp limits_;
  std::map<int, int> attributes_;
};

}  // namespace cugrade::device
