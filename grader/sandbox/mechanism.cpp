#include "sandbox/mechanism.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox/bubblewrap.hpp"
#include "sandbox/landlock_abi.hpp"
#include "sandbox/locations.hpp"
#include "sandbox/process.hpp"
#include "sandbox/user_id.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::sandbox {
namespace {

struct Availability {
  Mechanism mechanism = Mechanism::none;
  int landlock_abi = 0;
  std::string why_none;
};

// Some kernels grant the namespace and then refuse its mounts, so only the whole sequence tells.
Availability try_bubblewrap() {
  std::string reason;
  try {
    const TemporaryFolder folder;
    Command probe{.arguments = bubblewrap_command({.folder = folder.path(), .readable = system_paths()})};
    probe.arguments.back() = "/bin/true";
    const Outcome outcome = run_trusted(probe, 10);
    if (outcome.succeeded()) return {Mechanism::bubblewrap};
    reason = fmt::format("bubblewrap does not work ({})", trimmed(outcome.errors));
  } catch (const GraderError& error) {
    reason = error.what();
  }
  return {.why_none = "this kernel has no Landlock; " + reason};
}

Availability try_landlock_and_bubblewrap() {
  const std::string held_to = environment_variable("CUGRADE_SANDBOX");
  if (held_to == "none" || held_to == "user-id") return {.why_none = "CUGRADE_SANDBOX is " + held_to};
  if (held_to == "bubblewrap") return try_bubblewrap();
  if (!held_to.empty() && held_to != "landlock-1") {
    throw InputError(
        fmt::format("CUGRADE_SANDBOX is '{}', not landlock-1, bubblewrap, user-id or none", held_to));
  }
  const int abi = syscall(landlock::create_ruleset, nullptr, 0, landlock::ask_version);
  if (abi < 1) return try_bubblewrap();
  return {Mechanism::landlock, held_to.empty() ? abi : 1};
}

const Availability& without_user_ids() {
  static const Availability found = try_landlock_and_bubblewrap();
  return found;
}

bool needs_user_ids() {
  const std::string held_to = environment_variable("CUGRADE_SANDBOX");
  return without_user_ids().mechanism == Mechanism::none && held_to != "none" && held_to != "bubblewrap";
}

Availability try_user_ids() {
  const std::string obstacle = obstacle_to_user_ids();
  if (obstacle.empty()) return {Mechanism::user_id};
  return {.why_none = fmt::format("{}; and {}", without_user_ids().why_none, obstacle)};
}

const Availability& availability() {
  static const Availability found = needs_user_ids() ? try_user_ids() : without_user_ids();
  return found;
}

}  // namespace

Mechanism mechanism() { return availability().mechanism; }

int landlock_abi() { return availability().landlock_abi; }

bool can_host_tools() {
  static const bool works =
      without_user_ids().mechanism != Mechanism::none && try_bubblewrap().mechanism == Mechanism::bubblewrap;
  return works;
}

void require_mechanism() {
  if (mechanism() != Mechanism::none) return;
  throw GraderError(
      fmt::format("refusing to run other people's code with no sandbox: {}. Use a machine with Landlock "
                  "(Linux 5.13 or later), or install bubblewrap and allow user namespaces",
                  availability().why_none));
}

void require_hidden(const std::vector<Path>& secrets) {
  if (mechanism() != Mechanism::user_id) return;
  for (const Path& secret : secrets) {
    if (secret.empty() || !is_open_to_all(secret)) continue;
    throw GraderError(
        fmt::format("programs run as another user here, and could read {}. Close it with `chmod o= {}`",
                    secret.string(), shell_quoted(secret.string())));
  }
}

SoleUse::SoleUse() : closed_(needs_user_ids() ? open_shared_folders() : std::vector<Path>()) {
  namespace fs = std::filesystem;
  std::error_code named_when_the_mechanism_is_required;
  for (const Path& folder : closed_)
    permissions(folder, fs::perms::others_write, fs::perm_options::remove,
                named_when_the_mechanism_is_required);
}

SoleUse::~SoleUse() {
  namespace fs = std::filesystem;
  std::error_code was_never_closed;
  for (const Path& folder : closed_)
    permissions(folder, fs::perms::others_write, fs::perm_options::add, was_never_closed);
}

}  // namespace cugrade::sandbox
