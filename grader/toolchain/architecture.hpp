#pragma once

// Which architectures a program is built for. The emulator's PTX never depends on the host, so that a verdict
// does not. The card gets machine code from the PTX that plain nvcc would have given it.

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "toolchain/cards.hpp"

namespace cugrade::toolchain {

struct Architecture {
  /// Major times ten plus minor.
  int number = 0;
  /// "a" or "f" if it has features that later cards lack.
  std::string suffix;

  std::string name() const { return std::to_string(number) + suffix; }
  bool runs_on(int compute_capability) const;
  bool operator==(const Architecture&) const = default;
  bool operator<(const Architecture& other) const {
    return std::tie(number, suffix) < std::tie(other.number, other.suffix);
  }
};

/// The architectures to try for the emulator's PTX, in order, given those that the flags ask for. An unknown
/// one is an InputError.
std::vector<Architecture> architectures_to_try(const std::vector<std::string>& asked);

/// Where the card's code comes from: `emulated` itself unless the flags or the card's age call for another.
Architecture architecture_for(const Card& card, const Architecture& emulated,
                              const std::vector<std::string>& asked);

/// The compute capability of the emulated device: the one that the flags name, or else 9.0.
int capability_to_emulate(const Architecture& emulated, const std::vector<std::string>& asked);

struct Targets {
  Architecture emulated;
  int emulated_capability = 0;
  /// Both or neither.
  std::optional<Card> card;
  Architecture for_card;
};

/// nvcc's -gencode options. The only PTX that they embed is the emulator's.
std::vector<std::string> gencode_options(const Targets& targets);

}  // namespace cugrade::toolchain
