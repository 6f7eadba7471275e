// Cards are found once in a process, so each case of cards_test runs this program.

#include <fmt/core.h>

#include "toolchain/cards.hpp"

int main() {
  using namespace cugrade::toolchain;
  for (const Card& card : cards()) {
    fmt::print("{}, {}, {}, {} MB\n", card.name, card.uuid, card.compute_capability, card.memory_mb);
    if (const auto why = why_unusable(card)) fmt::print("unusable: {}\n", *why);
    if (const auto why = why_exclusive(card)) fmt::print("exclusive: {}\n", *why);
  }
  fmt::print("chosen: {}\n", least_busy_card().value_or(Card{"none"}).name);
}
