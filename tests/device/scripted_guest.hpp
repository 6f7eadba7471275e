#pragma once

// Runs a device against a guest that is only a string of bytes.

#include <string>
#include <string_view>
#include <vector>

#include "protocol/link_messages.hpp"

namespace cugrade::device {

struct Served {
  /// All that the device sent.
  std::string replies;
  protocol::RuntimeReport report;
};

Served serve_script(std::string_view script, const protocol::Experiment& experiment);

/// One message, as it crosses the link.
std::string framed(protocol::ToDevice::Body body);

/// The messages of an honest program that uses every command. Each has the bytes that the device then asks
/// for.
std::vector<std::string> honest_script(bool is_traced);

}  // namespace cugrade::device
