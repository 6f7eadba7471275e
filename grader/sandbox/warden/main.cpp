// cugrade-warden starts one process and watches it; sandbox/process.cpp has the design.

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iterator>

#include "sandbox/ledger.hpp"
#include "sandbox/warden/confine.hpp"
#include "sandbox/warden/usage.hpp"
#include "sandbox/warden/watch.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace cugrade::sandbox {
namespace {

void record_failure(Ledger& ledger, const std::exception& error) {
  std::snprintf(ledger.failure, sizeof ledger.failure, "%s", error.what());
}

// Whatever the grader or its shell left open stays out of the process's reach.
void close_descriptors_except(std::uint64_t kept) {
  for (const int number : numbers_in("/proc/self/fd")) {
    const bool keep =
        number < lifeline_descriptor ? (kept >> number & 1) != 0 : number == lifeline_descriptor;
    if (!keep) close(number);
  }
}

void block_only(std::initializer_list<int> signals) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : signals) sigaddset(&blocked, signal);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

[[noreturn]] void confine_and_execute(const Terms& terms, Plan& plan) {
  if (terms.confined) {
    // Some containers refuse this; addresses then vary, which harms nobody's files.
    if (terms.fixed_addresses) personality(ADDR_NO_RANDOMIZE);
    set_resource_limits(terms);
    if (terms.user != 0) become_user(terms.user);
    drop_privileges();
    if (terms.landlock_abi > 0) restrict_files(terms, plan);
    filter_system_calls(terms);
  }
  execve(plan.program.c_str(), pointers_to(plan.arguments).data(), pointers_to(plan.environment).data());
  throw_system_error("start " + plan.program);
}

[[noreturn]] void become_companion(const Plan& served, Ledger& ledger) {
  try {
    checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the companion to its warden");
    checked(chdir("/"), "leave the folder");
    std::uint64_t placed = 0;
    for (int number = 0; number < most_companion_descriptors; ++number) {
      if (dup2(companion_descriptors + number, number) >= 0) placed |= 1U << number;
    }
    close_descriptors_except(placed);
    close(lifeline_descriptor);
    Plan plan{.program = served.companion, .arguments = {served.companion}, .readable = served.readable};
    std::ranges::copy_if(served.environment, std::back_inserter(plan.environment),
                         [](const std::string& entry) { return entry.starts_with("LD_LIBRARY_PATH="); });
    // The process's limit on files must not cut the companion's own output short.
    constexpr std::size_t file_mb = 65;
    const Limits limits{.disk_mb = file_mb};
    confine_and_execute({.limits = limits,
                         .landlock_abi = ledger.terms.landlock_abi,
                         .user = ledger.terms.companion_user,
                         .confined = true,
                         .is_companion = true},
                        plan);
  } catch (const std::exception& error) {
    record_failure(ledger, error);
  }
  _exit(127);
}

/// 0 if there is none.
pid_t start_companion(const Plan& plan, Ledger& ledger) {
  if (plan.companion.empty()) return 0;
  block_only({SIGCHLD, SIGTERM});
  const pid_t companion = checked(fork(), "start a companion");
  if (companion == 0) become_companion(plan, ledger);
  return companion;
}

[[noreturn]] void become_program(Plan& plan, Ledger& ledger, int gate) {
  try {
    close(lifeline_descriptor);
    block_only({});
    checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the program to its warden");
    checked(chdir(plan.folder.c_str()), "enter " + plan.folder);
    char go = 0;
    if (read(gate, &go, 1) != 1) _exit(127);
    confine_and_execute(ledger.terms, plan);
  } catch (const std::exception& error) {
    record_failure(ledger, error);
  }
  _exit(127);
}

void start_and_watch(Plan& plan, Ledger& ledger) {
  const Terms& terms = ledger.terms;
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const pid_t companion = start_companion(plan, ledger);
  close_descriptors_except(terms.descriptors);
  block_only({SIGCHLD});
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  // A user's own working folder can be too large to keep measuring; only each file's size is then limited.
  constexpr std::size_t most_entries = 2000;
  const auto bytes_before =
      terms.confined ? folder_bytes(plan.folder, most_entries, terms.user) : std::nullopt;

  int gate[2];
  checked(pipe2(gate, O_CLOEXEC), "create a pipe");
  const pid_t child = checked(fork(), "start a process");
  if (child == 0) {
    close(gate[1]);
    become_program(plan, ledger, gate[0]);
  }
  checked(setpgid(child, child), "give the program a process group");
  if (terms.confined && !terms.child_processes) trace(child);
  // Landlock's rule for /proc/self lasts only while the kernel keeps that folder's entry.
  const Descriptor pinned(open(("/proc/" + std::to_string(child)).c_str(), O_PATH));
  if (terms.user != 0) see_files_as(terms.user);
  // Under bubblewrap the child can see our entries in /proc; this closes them to it.
  checked(prctl(PR_SET_DUMPABLE, 0), "protect the warden");
  write_all(gate[1], "!");
  for (int number = 3; number < lifeline_descriptor; ++number) {
    if ((terms.descriptors >> number & 1) != 0) close(number);
  }
  watch(child, companion, plan, bytes_before, ledger);
}

int run_warden() {
  const MappedLedger ledger(ledger_descriptor);
  Plan plan = read_plan(ledger_descriptor);
  try {
    start_and_watch(plan, *ledger);
  } catch (const std::exception& error) {
    record_failure(*ledger, error);
  }
  if (ledger->terms.owns_folder && ledger->ending == Ending::stopped && !ledger->stop_wanted) {
    if (ledger->terms.user != 0) see_files_as(0);
    std::error_code nobody_to_tell;
    std::filesystem::remove_all(plan.folder, nobody_to_tell);
  }
  return 0;
}

}  // namespace
}  // namespace cugrade::sandbox

int main() {
  try {
    return cugrade::sandbox::run_warden();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cugrade-warden is started by cugrade, not by hand: %s\n", error.what());
    return 2;
  }
}
