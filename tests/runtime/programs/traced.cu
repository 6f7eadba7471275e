// Programs for the tests of experiments. A time is printed as "label seconds", after all have been taken.

#include <omp.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <iostream>
#include <random>
#include <thread>

#include "scenario.cuh"

extern "C" [[gnu::weak]] void cugrade_host_work(std::size_t size);

constexpr int bytes = 1000;
char host[bytes];

__global__ void mark(char* place) { *place = 1; }
__global__ void other() {}
__global__ void endless(volatile char* place) {
  while (*place != 1) *place = 0;
}

namespace space {
template <class Value, int count>
__global__ void fill(Value* values, long offset) {
  values[offset] = count;  // stray write
}
}  // namespace space

struct Reading {
  const char* label;
  double seconds;
};
Reading readings[32];
int reading_count = 0;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Work>
void on_host_clock(const char* label, Work work) {
  const double start = now();
  work();
  readings[reading_count++] = {label, now() - start};
}

template <class Work>
void between_events(const char* label, Work work, cudaStream_t stream = nullptr) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start, stream);
  work();
  cudaEventRecord(stop, stream);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  readings[reading_count++] = {label, milliseconds / 1000.0};
}

#define TIME(label, ...) on_host_clock(label, [&] { __VA_ARGS__; })
#define TIME_BY_EVENTS(label, ...) between_events(label, [&] { __VA_ARGS__; })

char* device_bytes() {
  char* device = nullptr;
  cudaMalloc(&device, bytes);
  return device;
}

void phases() {
  int count = 0;
  cudaDeviceProp properties;
  char* device = nullptr;
  TIME("queries", cudaGetDeviceCount(&count), cudaGetDeviceProperties(&properties, 0), cudaGetDevice(&count));
  TIME("free_nothing", cudaFree(nullptr));
  TIME("allocate", cudaMalloc(&device, bytes));
  TIME("upload", cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  TIME("cold_launch", mark<<<1, 1>>>(device));
  TIME("after_unwaited_warm_up", mark<<<1, 1>>>(device), cudaDeviceSynchronize());
  TIME("launch", mark<<<1, 1>>>(device));
  TIME("download", cudaMemcpy(host, device, bytes / 2, cudaMemcpyDefault));
  TIME("launch_and_wait", mark<<<1, 1>>>(device), cudaDeviceSynchronize());
  TIME("print", std::cerr << '\n');
  TIME("cold_work", cugrade_host_work(10));
  TIME("warm_work", cugrade_host_work(10), cugrade_host_work(5));
  TIME("larger_work", cugrade_host_work(11));
  TIME("launch_and_free", mark<<<1, 1>>>(device), cudaFree(device));
  cudaDeviceReset();
  TIME("after_reset", cudaSetDevice(0));
}

void events() {
  char* device = device_bytes();
  mark<<<1, 1>>>(device);
  TIME_BY_EVENTS("after_unwaited_warm_up", mark<<<1, 1>>>(device));
  TIME_BY_EVENTS("cold_launch", other<<<1, 1>>>());
  TIME_BY_EVENTS("copies", cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice),
                 cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
  TIME_BY_EVENTS("work", cugrade_host_work(1));
  TIME_BY_EVENTS("print", std::puts(""));
}

void streams() {
  char* device = device_bytes();
  char* pinned = nullptr;
  cudaMallocHost(&pinned, bytes);
  cudaStream_t one, two, apart;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t event;
  cudaEventCreate(&event);
  const auto launch = [](cudaStream_t stream) { other<<<1, 1, 0, stream>>>(); };
  launch(nullptr);
#define TIME_FROM_IDLE(...) (cudaDeviceSynchronize(), TIME(__VA_ARGS__))
  TIME_FROM_IDLE("side_by_side", launch(one), launch(two), cudaDeviceSynchronize());
  TIME_FROM_IDLE("default_between", launch(one), launch(nullptr), launch(two), cudaStreamSynchronize(two));
  TIME_FROM_IDLE("other_stream", launch(one), cudaStreamSynchronize(two));
  TIME_FROM_IDLE("non_blocking", launch(apart), cudaStreamSynchronize(nullptr));
  TIME_FROM_IDLE("joined", launch(one), cudaEventRecord(event, one), cudaStreamWaitEvent(apart, event),
                 launch(apart), cudaStreamSynchronize(apart));
  TIME_FROM_IDLE("pinned", cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, one));
  TIME_FROM_IDLE("pinned_and_wait", cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, one),
                 cudaStreamSynchronize(one));
  TIME_FROM_IDLE("pageable", cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, one));
  TIME_FROM_IDLE("within_device", launch(nullptr),
                 cudaMemcpy(device, device + 1, 1, cudaMemcpyDeviceToDevice), cudaMemset(device, 0, 1));
  TIME_FROM_IDLE("asked_once", launch(one), cudaStreamQuery(one));
  TIME_FROM_IDLE("polled", launch(one), cudaEventRecord(event, one);
                 while (cudaEventQuery(event) != cudaSuccess){});
  TIME_FROM_IDLE("polled_with_naps", launch(one); while (cudaStreamQuery(one) != cudaSuccess) usleep(1000));
}

template <class Clock>
void read_around_kernel(const char* label, Clock clock) {
  const double start = clock();
  other<<<1, 1>>>();
  cudaDeviceSynchronize();
  readings[reading_count++] = {label, clock() - start};
}

void clocks() {
  read_around_kernel("chrono", now);
  read_around_kernel("system_clock",
                     [] { return std::chrono::system_clock::now().time_since_epoch().count() / 1e9; });
  read_around_kernel("clock", [] { return static_cast<double>(clock()) / CLOCKS_PER_SEC; });
  read_around_kernel("time", [] { return static_cast<double>(time(nullptr)); });
  read_around_kernel("openmp", omp_get_wtime);
  read_around_kernel("gettimeofday", [] {
    timeval time;
    gettimeofday(&time, nullptr);
    return time.tv_sec + time.tv_usec / 1e6;
  });
  read_around_kernel("process_clock", [] {
    timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
  });
  read_around_kernel("getrusage", [] {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6;
  });
}

void waits() {
  using namespace std::chrono;
  TIME("sleeps", sleep(1000), usleep(500000), std::this_thread::sleep_for(seconds(2000)));
  TIME("until", std::this_thread::sleep_until(steady_clock::now() + seconds(500)));
  TIME("spin", for (const double end = now() + 20; now() < end;){});
  const clock_t before = clock();
  sleep(100);
  readings[reading_count++] = {"processor", static_cast<double>(clock() - before) / CLOCKS_PER_SEC};
}

void entropy() {
  char* device = device_bytes();
  unsigned words[3] = {};
  cudaMemcpy(words, device, 4, cudaMemcpyDeviceToHost);
  if (getrandom(words + 1, 4, 0) != 4 || getentropy(words + 2, 4) != 0) return;
  std::printf("%u\n%u\n%u\n%u\n%ld\n%d\n", words[0], words[1], words[2], std::random_device()(),
              time(nullptr), getpid());
  std::printf("%lld\n", static_cast<long long>(std::chrono::system_clock::now().time_since_epoch().count()));
  std::printf("%p\n", device);
}

void prints() {
  std::ios::sync_with_stdio(false);
  char text[8];
  std::snprintf(text, sizeof text, "%d", 1);
  std::printf("%s", text);
  std::fprintf(stderr, "%d", 22);
  std::cout << "333";
  std::fputs("4444", stdout);
  std::clog << '5';
  if (write(1, "66", 2) != 2) return;
  std::fputs("elsewhere", std::fopen("/dev/null", "w"));
  errno = EDOM;
  std::putchar('7');
  cudaFree(nullptr);
  std::printf("%d", errno == EDOM);
}

void many_events() {
  for (int i = 0; i < 60000; ++i) cudaGetLastError();
  TIME("late", other<<<1, 1>>>(), cudaDeviceSynchronize());
}

void sites() {
  for (int i = 0; i < 2; ++i) device_bytes();
  char* device = device_bytes();
  space::fill<char, 3><<<1, 1>>>(device, 0);  // traced launch
}

// Every class of call, with nothing printed that depends on their results but the kernel's.
void every_class() {
  int count = 0;
  cudaEvent_t event;
  char* device = nullptr;
  TIME("all", {
    cudaGetDeviceCount(&count);
    cudaEventCreate(&event);
    for (int i = 0; i < 2; ++i) cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    mark<<<1, 1>>>(device);
    cudaDeviceSynchronize();
    cudaMemcpy(host, device, 1, cudaMemcpyDeviceToHost);
    cudaFree(device);
  });
  cudaPeekAtLastError();
  cudaGetLastError();
  cudaGetLastError();
  std::printf("count %d\nmarked %d\n", count, host[0]);
}

void missing_wait() {
  char* managed = nullptr;
  char* pinned = nullptr;
  cudaMallocManaged(&managed, 1);
  cudaMallocHost(&pinned, 1);
  *managed = *pinned = 0;
  mark<<<1, 1>>>(managed);
  cudaMemcpyAsync(pinned, managed, 1, cudaMemcpyDefault);
  std::printf("before %d %d\n", *managed, *pinned);
  cudaStreamSynchronize(nullptr);
  std::printf("after %d %d\n", *managed, *pinned);
}

// Built before the runtime's own state, so it is destroyed after that would be.
struct LastWords {
  char* device = nullptr;
  ~LastWords() {
    if (device == nullptr) return;
    mark<<<1, 1>>>(device);
    const cudaError_t result = cudaMemcpy(host, device, 1, cudaMemcpyDeviceToHost);
    std::printf("%s %d\n", cudaGetErrorName(result), host[0]);
  }
} last_words;

void calls_at_exit() {
  last_words.device = device_bytes();
  other<<<1, 1>>>();
  cudaDeviceSynchronize();
}

void refused() {
  for (int i = 0; i < 3; ++i) other<<<1, 2048>>>();                     // refused launch
  cudaMemcpy(device_bytes(), host, bytes + 1, cudaMemcpyHostToDevice);  // refused copy
}

void stray() {
  space::fill<char, 3><<<1, 1>>>(device_bytes(), 1 << 17);
  cudaDeviceSynchronize();
  cudaFree(nullptr);
}

void missing() {
  cudaFunction_t function;
  std::printf("before\n");
  cudaGetFuncBySymbol(&function, nullptr);  // missing function
  std::printf("after\n");
}

void never_ends() {
  char* device = device_bytes();
  cudaMemset(device, 0, 1);
  endless<<<1, 1>>>(device);
  cudaDeviceSynchronize();
}

void ends_abruptly() {
  char* device = device_bytes();
  for (int i = 0; i < 3000; ++i) mark<<<1, 1>>>(device);
  cudaDeviceSynchronize();
  other<<<1, 1>>>();
  _exit(0);
}

__global__ void add_one(int** cells, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) ++*cells[i];
}

// More than Linux gives a process mappings. Each thousandth is long, so that some lie across a slab's end.
void many_cells() {
  constexpr int count = 70'000;
  int** cells = nullptr;
  cudaMallocManaged(&cells, count * sizeof(int*));
  for (int i = 0; i < count; ++i) {
    const std::size_t size = i % 1000 == 0 ? 1 << 20 : sizeof(int);
    if ((i % 2 == 0 ? cudaMallocManaged(&cells[i], size) : cudaMallocHost(&cells[i], size)) != cudaSuccess)
      return;
    cells[i][size / sizeof(int) - 1] = *cells[i] = i;
  }
  add_one<<<count / 256 + 1, 256>>>(cells, count);
  cudaDeviceSynchronize();
  int right = 0;
  for (int i = 0; i < count; i += 2) right += *cells[i] == i + 1 && cudaFree(cells[i]) == cudaSuccess;
  for (int i = 1; i < count; i += 2) right += *cells[i] == i + 1 && cudaFreeHost(cells[i]) == cudaSuccess;
  std::printf("%d right\n", right);
}

void endless_allocating() {
  for (int* cell = nullptr;; *cell = 1) cudaMallocManaged(&cell, sizeof *cell);
}

void endless_registering() {
  cudaError_t error = cudaSuccess;
  while (error == cudaSuccess)
    error = cudaHostRegister(std::malloc(2 * getpagesize()), 4, cudaHostRegisterDefault);
  std::printf("%s\n", cudaGetErrorName(error));
}

int main(int count, char** arguments) {
  const int status = run_scenario(count, arguments,
                                  {SCENARIO(phases),
                                   SCENARIO(events),
                                   SCENARIO(streams),
                                   SCENARIO(clocks),
                                   SCENARIO(waits),
                                   SCENARIO(entropy),
                                   SCENARIO(prints),
                                   SCENARIO(many_events),
                                   SCENARIO(sites),
                                   SCENARIO(every_class),
                                   SCENARIO(missing_wait),
                                   SCENARIO(calls_at_exit),
                                   SCENARIO(refused),
                                   SCENARIO(stray),
                                   SCENARIO(missing),
                                   SCENARIO(never_ends),
                                   SCENARIO(ends_abruptly),
                                   SCENARIO(many_cells),
                                   SCENARIO(endless_allocating),
                                   SCENARIO(endless_registering)});
  for (int i = 0; i < reading_count; ++i) std::printf("%s %.9f\n", readings[i].label, readings[i].seconds);
  return status;
}
