#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cugrade::toolchain {

struct Card {
  std::string name;
  /// "GPU-..." or "MIG-...". As CUDA_VISIBLE_DEVICES, it selects this card alone.
  std::string uuid;
  /// Major times ten plus minor: 90 for an H100.
  int compute_capability = 0;
  std::size_t memory_mb = 0;

  bool operator==(const Card&) const = default;
};

/// The cards that CUDA_VISIBLE_DEVICES leaves us, in its order; none without a driver.
/// Remembered until the machine restarts, so it is quick. Creates no context.
const std::vector<Card>& cards();

struct CardLoad {
  int busy_percent = 0;
  std::size_t free_memory_mb = 0;
  std::size_t processes = 0;
  /// Whether its compute mode admits only one process.
  bool exclusive = false;
};

/// Asks the driver now, which takes tens of milliseconds the first time. Empty where it does not tell.
std::optional<CardLoad> load_of(const Card& card);

/// Why the toolkit and driver cannot run code on this card, with the remedy; empty if they can.
std::optional<std::string> why_unusable(const Card& card);

/// If the card admits one process at a time, what that costs and what to ask the site for.
std::optional<std::string> why_exclusive(const Card& card);

/// The usable card with the least load. Asks for loads only if there are several.
std::optional<Card> least_busy_card();

/// The newest CUDA that the driver runs, as 1000 * major + 10 * minor; 0 without a driver.
int driver_cuda_version();

}  // namespace cugrade::toolchain
