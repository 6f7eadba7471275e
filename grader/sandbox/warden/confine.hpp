#pragma once

// The steps that the warden's child takes before it becomes the untrusted program. Each throws on failure.

#include "sandbox/ledger.hpp"

namespace cugrade::sandbox {

void set_resource_limits(const Terms& terms);

/// Takes that user and group id, and no other group.
void become_user(uid_t user);

/// For the warden: lets it see that user's processes in /proc, which root in a container may not.
void see_files_as(uid_t user);

/// Leaves root with no power over other users, and lets no program gain any.
void drop_privileges();

void restrict_files(const Terms& terms, const Plan& plan);

void filter_system_calls(const Terms& terms);

}  // namespace cugrade::sandbox
