#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace cugrade::submission {

/// What all the archives of one submission have expanded to so far.
struct Expansion {
  std::size_t bytes = 0;
  std::size_t entries = 0;
};

/// The regular files of a zip, tar or 7z. They stay in memory, so no path or link can lead anywhere.
/// `name` is for messages. Throws RejectSubmission.
FileSet files_in_archive(std::string_view bytes, const std::string& name, Expansion& expansion);

}  // namespace cugrade::submission
