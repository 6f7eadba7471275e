#pragma once

#include <vector>

#include "support/files.hpp"
#include "support/names.hpp"

namespace cugrade::sandbox {

/// What hides files from a confined process. Limits and the system-call filter apply with each.
enum class Mechanism { landlock, bubblewrap, user_id, none };

inline Names names_of(Mechanism /*tag*/) {
  static constexpr std::string_view names[] = {"landlock", "bubblewrap", "user-id", "none"};
  return names;
}

/// The best that this machine offers. CUGRADE_SANDBOX can hold it to `landlock-1`, or to another by its name.
Mechanism mechanism();

/// The version of Landlock in use; 0 with another mechanism.
int landlock_abi();

/// Whether bubblewrap works here, even if Landlock is in use.
bool can_host_tools();

/// Throws a GraderError, with the reason and the remedy, if other people's code cannot be confined here.
void require_mechanism();

/// Likewise if other people's code could read one of these, which only user ids allow.
void require_hidden(const std::vector<Path>& secrets);

/// For a container that is ours alone. Where only user ids can confine, this closes /tmp and its like to
/// other users while it lasts. Make it before anything asks for the mechanism.
class SoleUse {
 public:
  SoleUse();
  SoleUse(const SoleUse&) = delete;
  SoleUse& operator=(const SoleUse&) = delete;
  ~SoleUse();

 private:
  std::vector<Path> closed_;
};

}  // namespace cugrade::sandbox
