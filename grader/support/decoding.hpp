#pragma once

#include <string>
#include <string_view>

namespace cugrade {

/// A text file as UTF-8, with no byte-order mark. It may have been saved as UTF-8, as UTF-16 or UTF-32 with a
/// mark, or as Windows-1252. Bytes that hold no such text come back as they are. Not for data files.
std::string decoded_text(std::string_view bytes);

}  // namespace cugrade
