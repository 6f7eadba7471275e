#pragma once

#include <fmt/color.h>

#include <cstddef>
#include <string>
#include <vector>

#include "feedback/causes.hpp"
#include "score/score.hpp"

namespace cugrade::report {

struct TerminalStyle {
  bool colour = false;
  /// Sentences are wrapped to fit; with 0, each stays on one line.
  std::size_t columns = 0;

  /// Colour and wrapping only on a terminal, and no colour under NO_COLOR.
  static TerminalStyle for_descriptor(int descriptor);
};

std::string painted(std::string_view text, const fmt::text_style& look, TerminalStyle style);

/// The sentence and a newline. It starts at `column`, and its further lines at `indent`.
std::string wrapped(std::string_view sentence, std::size_t column, std::size_t indent, TerminalStyle style);

std::string for_terminal(const Score& score, TerminalStyle style);

/// Each cause as a compiler would: `file:line: kind: message`, the source line and the hint; then its
/// effects.
std::string for_terminal(const std::vector<feedback::Cause>& causes, TerminalStyle style);
std::string for_terminal(const std::vector<Finding>& findings, TerminalStyle style);

std::string for_terminal(const std::vector<Timer>& timers);

}  // namespace cugrade::report
