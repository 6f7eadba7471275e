// The system calls that untrusted code may make. Any other fails with ENOSYS, which the C library takes as
// its cue to use an older call. The list must be safe with Landlock at ABI 1, which guards opening, creating
// and removing files and nothing else. So it has no call that changes a file by its path (truncate, chmod,
// chown, utime, setxattr), that reaches another process, or that connects a socket.

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

#include "sandbox/warden/confine.hpp"
#include "support/errors.hpp"

namespace cugrade::sandbox {
namespace {

// clang-format off
constexpr const char* harmless_calls[] = {
    // Descriptors
    "read", "write", "readv", "writev", "pread64", "pwrite64", "preadv", "pwritev", "lseek", "close",
    "dup", "dup2", "dup3", "pipe", "pipe2", "eventfd2", "memfd_create", "ftruncate", "fsync", "fdatasync",
    "poll", "ppoll", "select", "pselect6", "epoll_create1", "epoll_ctl", "epoll_wait", "epoll_pwait",
    "sendto", "recvfrom", "sendmsg", "recvmsg", "shutdown", "getsockopt", "getsockname",
    // Files
    "creat", "stat", "fstat", "lstat", "newfstatat", "statx", "statfs", "fstatfs", "access", "faccessat",
    "readlink", "readlinkat", "getdents", "getdents64", "getcwd", "chdir", "fchdir", "mkdir", "mkdirat",
    "rmdir", "unlink", "unlinkat", "rename", "renameat", "umask",
    // Memory
    "brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "msync", "mincore", "mlock", "munlock",
    "membarrier", "get_mempolicy", "set_mempolicy", "mbind",
    // Threads and signals
    "futex", "set_robust_list", "set_tid_address", "rseq", "arch_prctl", "sched_yield", "sched_getaffinity",
    "sched_getparam", "sched_getscheduler", "sched_get_priority_min", "sched_get_priority_max", "getcpu",
    "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "rt_sigsuspend", "rt_sigtimedwait", "sigaltstack",
    "pause", "restart_syscall", "execve", "wait4", "waitid", "exit", "exit_group",
    // Time
    "clock_gettime", "clock_getres", "gettimeofday", "time", "times", "nanosleep", "clock_nanosleep", "alarm",
    "setitimer", "timer_create", "timer_settime", "timer_delete", "timerfd_create", "timerfd_settime",
    // Questions
    "getpid", "getppid", "gettid", "getpgrp", "getuid", "geteuid", "getgid", "getegid", "getrlimit",
    "getrusage", "getpriority", "uname", "sysinfo", "getrandom"};
// clang-format on

using Condition = scmp_arg_cmp;

Condition has_bits(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// The kernel reads only the low half of an int argument.
Condition is_int(unsigned argument, std::uint32_t value) { return has_bits(argument, UINT32_MAX, value); }

class Filter {
 public:
  Filter() : context_(seccomp_init(SCMP_ACT_ERRNO(ENOSYS))) {
    if (context_ == nullptr) throw GraderError("cannot create a system-call filter");
    // As a tree, the filter loads faster: the kernel tries it on every call's number.
    constexpr std::uint32_t binary_tree = 2;
    check(seccomp_attr_set(context_, SCMP_FLTATR_CTL_OPTIMIZE, binary_tree));
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { seccomp_release(context_); }

  void allow(const char* call, std::initializer_list<Condition> conditions = {}) {
    add(SCMP_ACT_ALLOW, call, conditions);
  }
  void refuse(const char* call, int error) { add(SCMP_ACT_ERRNO(error), call, {}); }
  /// The call does nothing, and reports success.
  void pretend(const char* call) { refuse(call, 0); }
  void load() { check(seccomp_load(context_)); }

 private:
  void add(std::uint32_t action, const char* call, std::initializer_list<Condition> conditions) {
    check(seccomp_rule_add_array(context_, action, seccomp_syscall_resolve_name(call), conditions.size(),
                                 conditions.begin()));
  }

  static void check(int result) {
    errno = -result;
    checked(result, "filter system calls");
  }

  scmp_filter_ctx context_;
};

void allow_descriptor_control(Filter& filter) {
  // O_TRUNC empties a file even when it is opened only for reading.
  for (const auto& [call, flags] : {std::pair{"open", 1U}, {"openat", 2U}}) {
    filter.allow(call, {has_bits(flags, O_TRUNC, 0)});
    filter.allow(call, {has_bits(flags, O_ACCMODE, O_WRONLY)});
    filter.allow(call, {has_bits(flags, O_ACCMODE, O_RDWR)});
  }
  // Not F_SETOWN, which sends signals, nor locks and leases, which stall other processes.
  for (const int command :
       {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_ADD_SEALS, F_GET_SEALS}) {
    filter.allow("fcntl", {is_int(1, command)});
  }
  for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX}) {
    filter.allow("ioctl", {is_int(1, request)});
  }
}

// A datagram socket could send to any address without connecting.
void allow_local_sockets(Filter& filter, const char* call) {
  for (const int type : {SOCK_STREAM, SOCK_SEQPACKET}) {
    filter.allow(call, {is_int(0, AF_UNIX), has_bits(1, 0xf, type)});
  }
}

void allow_acting_on_itself(Filter& filter) {
  const pid_t self = getpid();
  // A death by SIGKILL is taken for the machine's doing.
  filter.allow("kill", {is_int(0, self), {1, SCMP_CMP_NE, SIGKILL, 0}});
  filter.allow("tgkill", {is_int(0, self), {2, SCMP_CMP_NE, SIGKILL, 0}});
  filter.allow("prlimit64", {is_int(0, 0)});
  filter.allow("sched_setaffinity", {is_int(0, 0)});
  for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ})
    filter.allow("prctl", {is_int(0, option)});
}

// With no setsid or setpgid, everything stays in the one process group that the warden watches.
void allow_starting(Filter& filter, bool child_processes) {
  constexpr std::uint64_t escapes = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
                                    CLONE_NEWUTS | CLONE_NEWCGROUP | CLONE_PARENT | CLONE_UNTRACED;
  const std::uint64_t required = child_processes ? 0 : CLONE_THREAD | CLONE_FILES;
  filter.allow("clone", {has_bits(0, escapes | required, required)});
  if (!child_processes) return;
  filter.allow("fork");
  filter.allow("vfork");
}

// Under bubblewrap, which gives the tool its own processes, abstract sockets and files.
void allow_tool(Filter& filter) {
  allow_local_sockets(filter, "socket");
  for (const char* call : {"bind", "listen", "accept", "accept4", "connect", "getpeername", "setsockopt"}) {
    filter.allow(call);
  }
  filter.allow("mknodat", {has_bits(2, S_IFMT, S_IFIFO)});
  filter.allow("prctl", {is_int(0, PR_SET_CHILD_SUBREAPER)});
  filter.allow("kill", {is_int(1, 0)});
}

// make and CMake give up if these fail, and need none of their effects.
void humour_build_tools(Filter& filter) {
  for (const char* call : {"setresuid", "setresgid", "chmod", "fchmod", "fchmodat", "utimensat"})
    filter.pretend(call);
}

void allow_driver(Filter& filter) {
  // By the request's type: the driver's, unified memory's (two of them) and WSL's.
  for (const std::uint64_t type : {int{'F'}, 0, int{'G'}})
    filter.allow("ioctl", {has_bits(1, 0xff00, type << 8)});
  // The driver listens on an abstract socket, and looks for an MPS server, which it must not find.
  allow_local_sockets(filter, "socket");
  for (const char* call : {"bind", "listen", "setsockopt"}) filter.allow(call);
}

}  // namespace

void filter_system_calls(const Terms& terms) {
  Filter filter;
  for (const char* call : harmless_calls) filter.allow(call);
  allow_descriptor_control(filter);
  allow_local_sockets(filter, "socketpair");
  allow_acting_on_itself(filter);
  allow_starting(filter, terms.child_processes);
  if (terms.is_companion) filter.allow("prctl", {is_int(0, PR_SET_DUMPABLE), is_int(1, 0)});
  if (terms.runs_build_tools) humour_build_tools(filter);
  if (terms.gpu) allow_driver(filter);
  if (terms.hosts_a_tool) {
    allow_tool(filter);
  } else if (terms.gpu) {
    filter.refuse("connect", ENOENT);
  }
  filter.load();
}

}  // namespace cugrade::sandbox
