#pragma once

// The clocks and the entropy of a traced program.

#include <array>
#include <optional>
#include <random>
#include <string>

#include "device/trace.hpp"

namespace cugrade::device {

class VirtualClocks {
 public:
  VirtualClocks(Trace& trace, std::uint64_t seed) : trace_(trace), seed_(seed), generator_(seed) {}

  Time read(const protocol::ReadClock& request, const protocol::Origin& origin);
  void sleep(const protocol::Sleep& request);

  std::string entropy(const protocol::ReadEntropy& request);
  std::int32_t process_id() const;

 private:
  Time reading_of(std::int32_t clock);

  Trace& trace_;
  std::uint64_t seed_;
  std::mt19937_64 generator_;
  Time slept_{};
  Time made_up_{};
  /// When each clock but the processor's was first read.
  std::array<std::optional<Time>, 3> origins_;
};

}  // namespace cugrade::device
