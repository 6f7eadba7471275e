#pragma once

// Shows a test what a program's `main` uploads and downloads, and gives it the test's inputs.
//
// An input is written into the program's own host array just before the upload, and the call then goes ahead
// as it was made. So a card and the emulator's checkers meet the very calls that the student wrote, and host
// code that goes on to use the array sees what the device does.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <optional>

#include "protocol/transfers.hpp"
#include "support/descriptor.hpp"

namespace cugrade::guest {

/// Until this is called, the hooks only pass calls on. The files hold a TransferLog and Replacements.
void watch_transfers(const Descriptor& log, const Descriptor& replacements);
bool watches_transfers();
bool marks_downloads();
/// Call it once before each launch. Returns whether to leave that launch out.
bool skips_launch_of(const void* kernel);

struct Transfer {
  bool is_upload = false;
  const void* host = nullptr;
  /// Or the symbol or array, plus an offset.
  const void* device = nullptr;
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t host_pitch = 0;
  std::size_t device_pitch = 0;
  /// Where it takes its turn, if it is not over when the call returns.
  std::optional<cudaStream_t> stream;
  protocol::Route route = protocol::Route::copy;
  /// As in the log.
  std::size_t room = 0;
  bool is_pageable = false;
  /// Where marks can be written in place of `device`. Null if there is no such place or no need.
  void* device_memory = nullptr;
};

struct WatchedTransfer {
  bool is_replaced = false;
  /// Of its first row. Null if the log is full.
  protocol::TransferLog::Entry* entry = nullptr;
};

/// Calls `perform`, which makes the transfer and says whether it succeeded.
WatchedTransfer make_watched(const Transfer& transfer, const std::function<bool()>& perform);

bool is_capturing(cudaStream_t stream);

}  // namespace cugrade::guest
