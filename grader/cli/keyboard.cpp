#include "cli/keyboard.hpp"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "cli/interruption.hpp"

namespace cugrade::cli {
namespace {

/// Shared with the thread that takes signals.
struct TerminalModes {
  std::mutex mutex;
  std::optional<termios> original;
  bool is_given_back = false;
} terminal_modes;

/// A job in the background would be stopped for touching the terminal.
bool is_in_the_foreground() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

/// Again before each key, because a shell sets its own modes after Ctrl-Z.
bool take_terminal() {
  const std::lock_guard lock(terminal_modes.mutex);
  termios modes{};
  if (terminal_modes.is_given_back || !is_in_the_foreground() || tcgetattr(STDIN_FILENO, &modes) != 0)
    return false;
  if (terminal_modes.original && (modes.c_lflag & ICANON) == 0) return true;
  terminal_modes.original = modes;
  modes.c_lflag &= ~(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  // Ctrl-\ would end us with no chance to give the terminal back.
  modes.c_cc[VQUIT] = _POSIX_VDISABLE;
  return tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
}

void give_terminal_back() {
  const std::lock_guard lock(terminal_modes.mutex);
  terminal_modes.is_given_back = true;
  if (terminal_modes.original && is_in_the_foreground())
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &*terminal_modes.original);
}

}  // namespace

Keyboard::Keyboard() {
  call_when_interrupted(give_terminal_back);
  take_terminal();
}

Keyboard::~Keyboard() { give_terminal_back(); }

bool Keyboard::is_there() { return isatty(STDIN_FILENO) != 0; }

std::optional<char> Keyboard::next_key(std::chrono::milliseconds patience) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (take_terminal()) {
    if (poll(&input, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
    // An arrow key or the mouse's wheel comes as an escape and some letters, which are no keys of ours.
    std::array<char, 64> typed{};
    const ssize_t count = is_in_the_foreground() ? read(STDIN_FILENO, typed.data(), typed.size()) : 0;
    if (count > 0 && std::ranges::count(typed, '\x1b') == 0) return typed[count - 1];
  }
  std::this_thread::sleep_for(patience);
  return std::nullopt;
}

}  // namespace cugrade::cli
