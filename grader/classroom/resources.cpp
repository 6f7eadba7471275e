#include "classroom/resources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"

namespace cugrade::classroom {
namespace {

constexpr int idle_below_percent = 10;
constexpr std::size_t card_mb_per_job = 1024;

std::size_t free_mb(const CardState& state) {
  return state.load ? state.load->free_memory_mb : state.card.memory_mb;
}

int busy_percent(const CardState& state) { return state.load ? state.load->busy_percent : 0; }

bool is_idle(const CardState& state) {
  return busy_percent(state) < idle_below_percent && 2 * free_mb(state) >= state.card.memory_mb;
}

}  // namespace

std::vector<CardState> choose_cards(std::vector<CardState> usable, const ClassFolder& folder,
                                    bool measures_speed) {
  if (usable.empty()) return usable;
  const auto rank = [](const CardState& state) {
    return std::tuple(!is_idle(state), free_mb(state) < card_mb_per_job, busy_percent(state));
  };
  std::stable_sort(usable.begin(), usable.end(),
                   [&](const CardState& left, const CardState& right) { return rank(left) < rank(right); });
  if (measures_speed) {
    const std::string best = usable.front().card.name;
    const std::string model = folder.claim_card_model(best);
    std::erase_if(usable, [&](const CardState& state) { return state.card.name != model; });
    if (usable.empty()) {
      throw InputError(
          fmt::format("this class is timed on {}, and the card here is {}; use that model, or --change-card "
                      "to time everyone again",
                      model, best));
    }
  }
  usable.erase(std::find_if_not(usable.begin() + 1, usable.end(), is_idle), usable.end());
  return usable;
}

std::size_t polite_jobs(const Machine& machine, const std::vector<CardState>& cards) {
  const std::size_t jobs = machine.polite_threads();
  if (cards.empty()) return jobs;
  std::size_t room = 0;
  for (const CardState& state : cards) room += free_mb(state) / card_mb_per_job;
  return std::clamp<std::size_t>(room, 1, jobs);
}

}  // namespace cugrade::classroom
