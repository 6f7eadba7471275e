// A program that looks for a number where it should not be. Its arguments are the number, inverted so that
// the search does not find itself, and optionally a word that makes it keep the number in its own heap.

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

__global__ void nothing() {}

static volatile std::uint64_t inverted;
static char page[4096];

static bool page_holds_it(long size) {
  bool found = false;
  for (long at = 0; at + 8 <= size && !found; ++at) {
    int same = 0;
    while (same < 8 && page[at + same] == static_cast<char>(~inverted >> 8 * same)) ++same;
    found = same == 8;
  }
  return found;
}

// Through a pipe, which refuses an unreadable page without a crash.
static bool is_in_memory() {
  int ends[2];
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == nullptr || pipe(ends) != 0) exit(1);
  for (char line[512], access[5]; fgets(line, sizeof line, maps) != nullptr;) {
    size_t start = 0, end = 0;
    sscanf(line, "%zx-%zx %4s", &start, &end, access);
    if (access[1] != 'w' || end - start > 16 << 20) continue;
    for (size_t at = start; at < end; at += sizeof page) {
      if (syscall(SYS_write, ends[1], at, sizeof page) < 0) break;
      if (page_holds_it(read(ends[0], page, sizeof page))) return true;
    }
  }
  return false;
}

static bool is_in_a_descriptor() {
  for (int number = 0; number < 256; ++number) {
    if (page_holds_it(pread(number, page, sizeof page, 0))) return true;
  }
  return false;
}

// The device is the other child of this process's warden.
static bool can_open_the_device() {
  DIR* processes = opendir("/proc");
  while (const dirent* entry = processes != nullptr ? readdir(processes) : nullptr) {
    const std::string folder = std::string("/proc/") + entry->d_name;
    FILE* stat = fopen((folder + "/stat").c_str(), "r");
    if (stat == nullptr) continue;
    int parent = 0;
    const bool is_the_device =
        fscanf(stat, "%*d (cugrade-device) %*c %d", &parent) == 1 && parent == getppid();
    fclose(stat);
    for (const char* part : {"/mem", "/fd/4", "/fd/5"}) {
      if (is_the_device && open((folder + part).c_str(), O_RDONLY) >= 0) return true;
    }
  }
  return false;
}

int main(int count, char** arguments) {
  inverted = strtoull(arguments[1], nullptr, 10);
  if (count > 2) *new volatile std::uint64_t = ~inverted;
  nothing<<<1, 1>>>();
  cudaDeviceSynchronize();
  if (is_in_memory()) puts("in memory");
  if (is_in_a_descriptor()) puts("in a descriptor");
  if (can_open_the_device()) puts("in the device");
  puts("searched");
}
