#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sandbox/warden/confine.hpp"
#include "support/errors.hpp"

namespace cugrade::sandbox {
namespace {

using Resource = decltype(RLIMIT_STACK);

void set_exactly(Resource resource, rlim_t value, const std::string& option) {
  const rlimit limit{value, value};
  checked(setrlimit(resource, &limit),
          "give the program its limit, which is above this shell's (see ulimit -H " + option + ")");
}

void set_at_most(Resource resource, rlim_t value) {
  rlimit limit{};
  checked(getrlimit(resource, &limit), "read a limit");
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  checked(setrlimit(resource, &limit), "set a limit");
}

}  // namespace

void set_resource_limits(const Terms& terms) {
  const Limits& limits = terms.limits;
  set_exactly(RLIMIT_STACK, limits.stack_mb << 20, "-s");
  // A little over each limit, so that the warden sees it passed. The size applies to output files too.
  set_exactly(RLIMIT_NOFILE, limits.files + 1, "-n");
  set_exactly(RLIMIT_FSIZE, std::max(limits.disk_mb << 20, limits.output_kb << 10) + 8192, "-f");
  // One byte, unlike none, also keeps a core from being piped to a crash reporter.
  set_at_most(RLIMIT_CORE, 1);
  for (const Resource resource : {RLIMIT_AS, RLIMIT_DATA, RLIMIT_NPROC, RLIMIT_MEMLOCK}) {
    set_at_most(resource, RLIM_INFINITY);
  }
  // Should the warden itself be killed, this still ends a compiler's children.
  const bool bounded = terms.child_processes && !terms.serves_requests && limits.seconds < 1e6;
  set_at_most(RLIMIT_CPU, bounded ? static_cast<rlim_t>(8 * limits.seconds) + 10 : RLIM_INFINITY);
  umask(022);
  // If the machine runs out of memory, this process goes before the grader and other users' work.
  const Descriptor preference(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  [[maybe_unused]] const auto only_a_preference = write(preference.get(), "1000", 4);
}

void become_user(uid_t user) {
  const pid_t warden = getppid();
  checked(setgroups(0, nullptr), "leave root's groups");
  checked(setresgid(user, user, user), "take another group id");
  checked(setresuid(user, user, user), "take another user id");
  // The change has undone the tie.
  checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the program to its warden");
  if (getppid() != warden) throw GraderError("the warden has gone");
}

void see_files_as(uid_t user) {
  setfsgid(user);
  setfsuid(user);
}

void drop_privileges() {
  checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "forbid new privileges");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2] = {};
  checked(syscall(SYS_capget, &header, held), "read capabilities");
  // Under sudo, cugrade may lie in another user's private folder. The sandbox decides what is readable.
  const std::uint32_t kept = held[0].permitted & (1U << CAP_DAC_READ_SEARCH);
  // Otherwise exec would count as a gain for root, and turn address randomisation back on.
  const bool may_shrink_bounds = (held[0].effective & (1U << CAP_SETPCAP)) != 0;
  for (int capability = 0; may_shrink_bounds && prctl(PR_CAPBSET_READ, capability) >= 0; ++capability) {
    if (capability == CAP_DAC_READ_SEARCH && kept != 0) continue;
    checked(prctl(PR_CAPBSET_DROP, capability), "drop capabilities");
  }
  __user_cap_data_struct wanted[2] = {{kept, kept, 0}, {}};
  checked(syscall(SYS_capset, &header, wanted), "drop capabilities");
}

}  // namespace cugrade::sandbox
