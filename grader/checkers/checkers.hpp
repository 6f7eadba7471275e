#pragma once

// The safety checkers and the efficiency counter, as one observer of a device.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checkers/casebook.hpp"
#include "checkers/stream_races.hpp"
#include "checkers/written_bytes.hpp"
#include "protocol/experiment.hpp"

namespace cugrade::emulator {

class Checkers : public Observer {
 public:
  /// Attach the result before the device's first allocation.
  static std::unique_ptr<Checkers> make(const Memory& memory, bool check_safety, bool count_efficiency);

  /// How facts and counts name the kernels launched from now on.
  virtual void name_kernel(const std::string& name) = 0;

  /// What has been found in the launches that ended since the last call. A cause is found once.
  virtual std::vector<TaggedFact> take_facts() = 0;
  virtual std::vector<protocol::LineCounts> take_counts() = 0;

  virtual bool was_never_written(const Allocation& allocation) const = 0;
  /// The first of a range's elements, within one live allocation, of which nothing has written a byte.
  virtual std::optional<Address> first_unwritten(Address address, std::size_t size,
                                                 std::size_t element_size) const = 0;
  /// Of a live allocation. Only the runtime can tell what the host has written to memory that it shares.
  virtual WrittenBytes& written_bytes(const Allocation& allocation) = 0;

  /// Only the runtime knows of streams. Kernels' accesses reach this checker while it is watching.
  virtual StreamRaceChecker& stream_races() = 0;
};

}  // namespace cugrade::emulator
