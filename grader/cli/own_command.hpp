#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/process.hpp"
#include "support/descriptor.hpp"

namespace cugrade::cli {

/// Another cugrade, which can be dropped at any moment. Its processes and temporary files end with this
/// object.
class OwnCommand {
 public:
  OwnCommand(std::vector<std::string> arguments, sandbox::Streams streams);

  /// Waits for a twentieth of a second at most.
  std::optional<sandbox::Outcome> outcome();

 private:
  TemporaryFolder scratch_;
  Descriptor ticks_;
  sandbox::Process process_;
};

}  // namespace cugrade::cli
