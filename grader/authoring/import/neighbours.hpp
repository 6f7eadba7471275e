#pragma once

// A course often keeps headers and a library beside its homeworks, as ../common. A starter must be whole, so
// it gets a copy of their code.

#include <optional>

#include "authoring/import/targets.hpp"

namespace cugrade::authoring {

class Neighbours {
 public:
  /// What is copied goes into both `starter` and `code`.
  Neighbours(Path place, FileSet& starter, FileSet& code, Doubts& doubts)
      : place_(std::move(place)), starter_(starter), code_(code), doubts_(doubts) {}

  /// Leaves the target with paths inside the starter alone, and with an -I for each header that needs one.
  void bring_in(Target& target);

 private:
  /// The folder's name in the starter. Empty if there is no such folder, or it is the system's.
  std::optional<Path> inner_name_of(const Path& folder);
  void settle_include_folders(Target& target);
  void settle_sources(Target& target);
  void follow_include(const std::string& includer, const Path& name, Target& target);
  void settle_libraries(Target& target);
  bool has_sources_in(const Path& folder) const;
  void doubt(const std::string& sentence);

  Path place_;
  FileSet& starter_;
  FileSet& code_;
  Doubts& doubts_;
};

}  // namespace cugrade::authoring
