#pragma once

// What the device and the guest share with the source that describe_toolkit writes, which cannot include
// CUDA's headers.

namespace cugrade::device {

struct ErrorText {
  const char* name;
  const char* description;
};

/// In the toolkit's own words.
ErrorText error_text(int code);

}  // namespace cugrade::device
