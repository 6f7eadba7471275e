#pragma once

#include <chrono>
#include <optional>

namespace cugrade::cli {

/// Reads single keys from a terminal on standard input, which is as before once this ends or a signal ends
/// the command. With no terminal there are no keys. There can be one at a time.
class Keyboard {
 public:
  Keyboard();
  Keyboard(const Keyboard&) = delete;
  ~Keyboard();

  static bool is_there();
  /// Waits that long at most.
  std::optional<char> next_key(std::chrono::milliseconds patience);
};

}  // namespace cugrade::cli
