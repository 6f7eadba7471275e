// probe ACTION [ARGUMENT]: exits with 0 if the action worked, and with 1 if it was refused.
// With no arguments, it reads them from descriptor 3.

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace {

using Actions = std::map<std::string, std::function<bool()>>;

const char* text = "";
int number = 0;
volatile bool forever = true;

bool reach_port(int type) {
  sockaddr_in address{AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
  return connect(socket(AF_INET, type, 0), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

// A leading @ stands for the abstract namespace.
sockaddr_un local_address() {
  sockaddr_un address{AF_UNIX};
  std::strncpy(address.sun_path, text, sizeof address.sun_path - 1);
  if (text[0] == '@') address.sun_path[0] = '\0';
  return address;
}

bool reach_socket() {
  sockaddr_un address = local_address();
  return connect(socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

bool send_datagram() {
  int pair[2];
  sockaddr_un address = local_address();
  return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 &&
         sendto(pair[0], "x", 1, 0, reinterpret_cast<sockaddr*>(&address), sizeof address) == 1;
}

int recurse() {
  volatile char frame[256] = {};
  return forever ? recurse() + frame[0] : 0;
}

int use_huge_frame() {
  volatile char frame[40 << 20];
  frame[0] = 1;
  return frame[0];
}

bool write_megabytes(int file, int count) {
  const std::string megabyte(1 << 20, 'x');
  for (int i = 0; i < count; ++i) {
    if (write(file, megabyte.data(), megabyte.size()) < 0) return false;
  }
  return true;
}

bool repeat(const std::function<void(int)>& step) {
  for (int i = 0; i < number; ++i) step(i);
  return true;
}

bool rest() {
  while (forever) pause();
  return true;
}

// Answers each byte on descriptor 5: p prints 600 bytes, s spins, c crashes, h hangs up.
bool serve() {
  for (char request = 0; read(5, &request, 1) == 1; std::fflush(stdout), send(5, &request, 1, 0)) {
    if (request == 'p') std::printf("%600s", "printed");
    if (request == 'c') std::abort();
    if (request == 'h' && close(5) == 0) rest();
    while (request == 's' && forever) {
    }
  }
  return true;
}

const Actions on_files = {{"read", [] { return open(text, O_RDONLY) >= 0; }},
                          {"list", [] { return opendir(text) != nullptr; }},
                          {"write", [] { return write(open(text, O_WRONLY | O_CREAT, 0600), "x", 1) == 1; }},
                          {"truncate", [] { return truncate(text, 0) == 0; }},
                          {"open-truncating", [] { return open(text, O_RDONLY | O_TRUNC) >= 0; }},
                          {"chmod", [] { return chmod(text, 0777) == 0; }},
                          {"fchmod", [] { return fchmod(open(text, O_RDONLY), 0777) == 0; }},
                          {"chown", [] { return chown(text, getuid(), getgid()) == 0; }},
                          {"touch", [] { return utimensat(AT_FDCWD, text, nullptr, 0) == 0; }},
                          {"lock", [] { return lockf(open(text, O_RDWR), F_TLOCK, 0) == 0; }},
                          {"link", [] { return link(text, "link") == 0; }},
                          {"symlink", [] { return symlink(text, "link") == 0; }},
                          {"move", [] { return rename(text, "moved") == 0; }},
                          {"remove", [] { return unlink(text) == 0; }},
                          {"descriptor", [] { return fcntl(number, F_GETFD) >= 0; }}};

const Actions on_others = {
    {"signal", [] { return kill(number, SIGCONT) == 0; }},
    {"signal-parent", [] { return kill(getppid(), SIGCONT) == 0; }},
    {"own-signals", [] { return fcntl(0, F_SETOWN, number) == 0; }},
    {"trace", [] { return ptrace(PTRACE_SEIZE, number, nullptr, 0) == 0; }},
    {"peek", [] { return process_vm_readv(number, nullptr, 0, nullptr, 0, 0) == 0; }},
    {"renice", [] { return setpriority(PRIO_PROCESS, number, 19) == 0; }},
    {"limit", [] { return prlimit(number, RLIMIT_CORE, nullptr, nullptr) == 0; }},
    {"read-parent",
     [] { return open(("/proc/" + std::to_string(getppid()) + "/mem").c_str(), O_RDONLY) >= 0; }},
    {"tcp", [] { return reach_port(SOCK_STREAM); }},
    {"udp", [] { return reach_port(SOCK_DGRAM); }},
    {"unix", reach_socket},
    {"datagram", send_datagram},
    {"system", [] { return std::system("true") == 0; }},
    {"leave-group", [] { return setpgid(0, 0) == 0 || setsid() > 0; }},
    {"untie", [] { return prctl(PR_SET_PDEATHSIG, 0) == 0; }}};

const Actions on_resources = {
    {"spin",
     [] {
       return repeat([](int) {
                std::thread([] {
                  while (forever) {
                  }
                }).detach();
              }) &&
              rest();
     }},
    {"rest", rest},
    {"await-end",
     [] {
       sigset_t end;
       sigemptyset(&end);
       sigaddset(&end, SIGTERM);
       return sigwaitinfo(&end, nullptr) == SIGTERM && usleep(50'000) == 0 && std::puts("ended") >= 0;
     }},
    {"allocate", [] { return repeat([](int) { std::memset(std::malloc(1 << 20), 1, 1 << 20); }); }},
    {"reserve",
     [] { return mmap(nullptr, 1UL << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED; }},
    {"memory-files", [] { return repeat([](int) { write_megabytes(memfd_create("x", 0), 1); }); }},
    {"recurse", [] { return recurse() == 0; }},
    {"recurse-in-thread", [] { return std::thread(recurse).join(), true; }},
    {"huge-frame", [] { return use_huge_frame() == 1; }},
    {"overrun-stack",
     [] {
       for (volatile char at = 0, *next = &at; forever;) at = *next++;
       return true;
     }},
    {"raise", [] { return std::raise(number) == 0; }},
    {"threads", [] { return repeat([](int) { std::thread(rest).detach(); }); }},
    {"threads-in-turn", [] { return repeat([](int) { std::thread([] {}).join(); }); }},
    {"forks",
     [] {
       return repeat([](int) {
                if (fork() == 0) rest();
              }) &&
              rest();
     }},
    {"open", [] { return repeat([](int) { open("/dev/null", O_RDONLY); }); }},
    {"big-file", [] { return write_megabytes(creat("big", 0600), number); }},
    {"small-files", [] { return repeat([](int i) { close(creat(std::to_string(i).c_str(), 0600)); }); }},
    {"unlinked-files", [] { return repeat([](int) { write_megabytes(creat("x", 0600), 1), unlink("x"); }); }},
    {"print", [] { return repeat([](int i) { std::fputc('x', i % 2 == 0 ? stdout : stderr); }); }},
    {"address", [] { return std::printf("%p %p", &text, __builtin_frame_address(0)) > 0; }},
    {"serve", serve}};

}  // namespace

int main(int count, char** arguments) {
  static char ordered[2][256];
  if (count == 1 && std::fscanf(fdopen(3, "r"), "%255s %255s", ordered[0], ordered[1]) < 1) return 2;
  if (count != 2) text = count == 1 ? ordered[1] : arguments[2];
  number = std::atoi(text);
  for (const Actions* actions : {&on_files, &on_others, &on_resources}) {
    if (const auto action = actions->find(count == 1 ? ordered[0] : arguments[1]); action != actions->end())
      return action->second() ? 0 : 1;
  }
  return 2;
}
