#pragma once

// What the device has the guest do in its own process.

#include "guest/host_stack.hpp"
#include "protocol/link.hpp"
#include "protocol/link_messages.hpp"

namespace cugrade::guest {

constexpr int halted_status = 125;

/// Throws protocol::Breach if it cannot be done.
void run_errand(const protocol::ToGuest& errand, protocol::Pipe& pipe, const LoadedObject& program);

/// The program has damaged the link, or closed its file. This ends it, and leaves the device a sign of that.
[[noreturn]] void give_up(protocol::Pipe& pipe);

/// Whether the process has pages for all of the range.
bool is_mapped(protocol::Address address, std::size_t size);

}  // namespace cugrade::guest
