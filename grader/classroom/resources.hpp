#pragma once

// How much of a machine a class run takes.

#include <optional>
#include <vector>

#include "classroom/intake/class_folder.hpp"
#include "toolchain/cards.hpp"

namespace cugrade::classroom {

struct CardState {
  toolchain::Card card;
  std::optional<toolchain::CardLoad> load;
};

/// The idle cards, or else the least busy one. If the assignment measures speed they are all of the class's
/// model, which the first run claims; having none of that model is an InputError.
std::vector<CardState> choose_cards(std::vector<CardState> usable, const ClassFolder& folder,
                                    bool measures_speed);

struct Machine {
  /// Those that this process may use.
  std::size_t cores = 1;
  /// The cores are ours alone, as in a Slurm job.
  bool is_allocated = false;
  double load_average = 0;

  static Machine here();
};

/// How many submissions to grade at once: all allocated cores, or on a shared node some of the idle ones, and
/// no more than the cards have memory for.
std::size_t polite_jobs(const Machine& machine, const std::vector<CardState>& cards);

}  // namespace cugrade::classroom
