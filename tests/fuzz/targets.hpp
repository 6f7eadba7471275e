#pragma once

// All that parses untrusted bytes. Each may refuse them, but must not crash, hang or break its bounds.
// libFuzzer and the seeded tests both call these.

#include <string>
#include <string_view>

#include "protocol/experiment.hpp"

namespace cugrade::fuzz {

/// Whether the bytes are a worker's reply.
bool read_reply(std::string_view bytes);

/// How many events, facts and counts the bytes hold, as the runtime's report.
std::size_t read_report(std::string_view bytes);

/// A report of three items, to start from.
std::string sample_report();

/// Gives the bytes to a device as all that its guest sends, under an experiment that their length picks.
/// Returns why it stopped the guest.
protocol::Stop serve_commands(std::string_view bytes);

/// Loads the text as PTX and launches each kernel. Returns how many ran, or -1 if it is refused.
int run_ptx(std::string_view text);

}  // namespace cugrade::fuzz
