#pragma once

// How much of a machine a class run takes.

#include <optional>
#include <vector>

#include "classroom/intake/class_folder.hpp"
#include "support/thread_budget.hpp"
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

/// How many submissions to grade at once: one for each of the machine's polite threads, and no more than the
/// cards have memory for.
std::size_t polite_jobs(const Machine& machine, const std::vector<CardState>& cards);

}  // namespace cugrade::classroom
