#pragma once

// The card that the emulator plays: it has the compute capability that the program was built for, the limits
// that all current cards share, and the size of a T4.

#include <driver_types.h>

#include <map>
#include <optional>

#include "protocol/experiment.hpp"

namespace cugrade::device {

class DeviceFacts {
 public:
  explicit DeviceFacts(const protocol::Experiment& experiment, int architecture = 80);

  const cudaDeviceProp& properties() const { return card_; }
  /// Empty if the toolkit has no such attribute.
  std::optional<int> attribute(int which) const;

 private:
  /// Gives a fact its value under both of its names.
  template <class Field>
  void set(Field& property, cudaDeviceAttr which, int value) {
    property = value;
    attributes_[which] = value;
  }

  void set_limits();
  void set_hardware(int architecture);
  void set_features();
  void disguise();
  void set_cuda_12_fields();

  cudaDeviceProp card_;
  std::map<int, int> attributes_;
};

}  // namespace cugrade::device
