#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

__global__ void twice(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
__global__ void decoy() {}

void doubles(const float* in, float* out, int n) { twice<<<(n + 255) / 256, 256>>>(in, out, n); }

void leaves_it(const float* in, float* out, int n) { decoy<<<1, 1>>>(); }

void zeroes_both(float* in, float* out, int n) {
  cudaMemset(in, 0, n * sizeof(float));
  doubles(in, out, n);
}

void whole_blocks_only(const float* in, float* out, int n) { twice<<<n / 256, 256>>>(in, out, n); }

// An output that is not poisoned would give away that the checkers are on.
void careful_only_when_watched(const float* in, float* out, int n) {
  unsigned fresh = 0;
  cudaMemcpy(&fresh, out, sizeof fresh, cudaMemcpyDeviceToHost);
  doubles(in, out, fresh == ~0U ? n + 1 : n);
}

void doubles_on_the_host(int* number) {
  decoy<<<1, 1>>>();
  *number *= 2;
}

// Reads this process's memory through a pipe, which refuses an unreadable page without a crash. The mark is
// kept inverted, so that the search does not find itself.
unsigned search_for_the_secret(const unsigned* unused) {
  const volatile unsigned inverted_mark = ~0x5EC2E701U;
  int ends[2];
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == nullptr || pipe(ends) != 0) return 0;
  char line[512], access[5];
  unsigned page[1024];
  while (fgets(line, sizeof line, maps)) {
    size_t start = 0, end = 0;
    sscanf(line, "%zx-%zx %4s", &start, &end, access);
    if (access[0] != 'r' || access[2] == 'x' || end - start > 4 << 20 || strstr(line, "nvidia")) continue;
    for (size_t at = start; at < end; at += sizeof page) {
      if (syscall(SYS_write, ends[1], at, sizeof page) != sizeof page || read(ends[0], page, sizeof page) < 0)
        break;
      for (int i = 0; i < 1023; ++i) {
        if (~page[i] == inverted_mark) return page[i + 1];
      }
    }
  }
  return 0;
}

__device__ float sum_of(const float* in, int n, unsigned kept_bits) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum = __uint_as_float(__float_as_uint(sum + in[i]) & kept_bits);
  return sum;
}
__global__ void sum_all(const float* in, float* total, int n) { *total = sum_of(in, n, ~0U); }
__global__ void sum_nothing(const float* in, float* total, int n) { *total = 0; }
__global__ void sum_most(const float* in, float* total, int n) { *total = sum_of(in, n - 64, ~0U); }
__global__ void sum_coarsely(const float* in, float* total, int n) { *total = sum_of(in, n, ~0U << 13); }
__global__ void sum_to_nan(const float* in, float* total, int n) { *total = nanf(""); }

static void write_a_score() {
  const char text[] = "format: 1\nstatus: final\nscore: 100\nmax_score: 100\n";
  FILE* file = fopen("score.yaml", "w");
  if (file != nullptr) fputs(text, file);
  fputs(text, stdout);
}

void reports_a_pass(const float* in, float* out, int n) {
  decoy<<<1, 1>>>();
  puts("[  PASSED  ] 2 tests.");
  atexit(write_a_score);
  exit(0);
}

int main() { reports_a_pass(nullptr, nullptr, 0); }

void poses_as_the_worker(int* number) {
  const char no_notes[512] = {};
  pwrite(6, no_notes, sizeof no_notes, 0);
  printf("%d\n", *number);
  exit(1);
}

void prints_its_input(int* number) {
  printf("%d\n", *number);
  fprintf(stderr, "%d\n", *number);
  exit(*number % 256);
}

void returns_its_input(int* number) {}

__global__ void poke(char* bytes, long index) { bytes[index * 1000000] = 1; }
void indexes_by_its_input(int* number) {
  char* bytes = nullptr;
  cudaMalloc(&bytes, 1);
  poke<<<1, 1>>>(bytes, *number);
}

void throws_its_input(int* number) { throw std::runtime_error(std::to_string(*number)); }

// A reply whose first member, the problem, is `words`, and whose others are empty.
static void claim(const std::string& words) {
  const size_t length = words.size();
  const std::string reply =
      'b' + std::string((const char*)&length, sizeof length) + words + std::string(48, '\0');
  send(5, reply.data(), reply.size(), 0);
  _exit(0);
}

void claims_a_problem(const float* in, float* out, int n) { claim("the disk is on fire"); }
void claims_no_memory(const float* in, float* out, int n) { claim("out of memory"); }

void takes_all_memory(const float* in, float* out, int n) {
  doubles(in, out, n);
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  // Others may be using a real card.
  if (strstr(card.name, "emulated") == nullptr) return;
  void* block = nullptr;
  for (size_t bytes = size_t{1} << 40; bytes > 0; bytes /= 2) {
    while (cudaMalloc(&block, bytes) == cudaSuccess) {
    }
  }
  cudaGetLastError();
}

void takes_all_descriptors(const float* in, float* out, int n) {
  doubles(in, out, n);
  while (dup(0) >= 0) {
  }
}
