// Host code beside queued work, on pinned and managed memory.

#include <signal.h>
#include <sys/stat.h>

#include <atomic>
#include <cassert>
#include <fstream>
#include <thread>

#include "cases.cuh"

constexpr int n = 256;
constexpr size_t bytes = n * sizeof(int);

/// `count` times the number 1, in memory that both sides reach.
template <bool is_managed>
struct Shared {
  explicit Shared(int count = n) {
    is_managed ? cudaMallocManaged(&data, count * sizeof(int)) : cudaMallocHost(&data, count * sizeof(int));
    for (int i = 0; i < count; ++i) data[i] = 1;
  }
  Shared(const Shared&) = delete;
  ~Shared() { is_managed ? cudaFree(data) : cudaFreeHost(data); }
  operator int*() const { return data; }

  int* data;
};
using Managed = Shared<true>;
using Pinned = Shared<false>;

static cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

__global__ void twice(const int* in, int* out) { out[global_index()] = 2 * in[global_index()]; }
__global__ void add_up(const int* in, int* total) { atomicAdd(total, in[threadIdx.x]); }

CASE(early_read) {
  Managed data;
  twice<<<1, n>>>(data, data);  // finds missing-wait in early_read
  printf("%d\n", data[n - 1]);  // finds missing-wait in early_read
}
CASE(early_total) {
  Managed data(n + 1);
  add_up<<<1, n>>>(data, data + n);     // finds missing-wait in early_total
  printf("%d %d\n", data[0], data[1]);  // The inputs are on the same page.
  printf("%d\n", data[n]);              // finds missing-wait in early_total
}
CASE(early_after_repeats) {
  Managed data;
  for (int round = 0; round < 3; ++round) {
    cudaDeviceSynchronize();
    twice<<<1, n>>>(data, data);  // finds missing-wait in early_after_repeats
  }
  printf("%d\n", data[0]);  // finds missing-wait in early_after_repeats
}
CASE(early_memcpy) {
  Managed data;
  static int copy[n];
  volatile size_t size = bytes;
  twice<<<1, n>>>(data, data);  // finds missing-wait in early_memcpy
  memcpy(copy, data, size);     // finds missing-wait in early_memcpy
  printf("%d\n", copy[0]);
}
CASE(early_fwrite) {
  Managed data(64 * n);
  FILE* file = fopen("out", "w");
  twice<<<1, n>>>(data, data + 40 * n);                // finds missing-wait in early_fwrite
  const size_t count = fwrite(data, bytes, 64, file);  // finds missing-wait in early_fwrite
  assert(count == 64);
}
CASE(sleep_for_a_wait) {
  Managed data;
  twice<<<1, n>>>(data, data);  // finds missing-wait in sleep_for_a_wait
  usleep(1000);
  printf("%d\n", data[0]);  // finds missing-wait in sleep_for_a_wait
}
CASE(upload_for_a_wait) {
  Managed data;
  const cudaStream_t stream = new_stream();
  twice<<<1, n, 0, stream>>>(data, data);  // finds missing-wait in upload_for_a_wait
  Numbers<int> other(n);
  printf("%d\n", data[0]);  // finds missing-wait in upload_for_a_wait
}
CASE(early_download) {
  Numbers<int> source(n);
  Pinned host;
  cudaMemcpyAsync(host, source, bytes, cudaMemcpyDefault);  // finds missing-wait in early_download
  printf("%d\n", host[5]);                                  // finds missing-wait in early_download
}
CASE(other_stream_awaited) {
  Zeros<int> source(n);
  Pinned host;
  cudaDeviceSynchronize();
  const cudaStream_t first = new_stream(), second = new_stream();
  cudaMemcpyAsync(host, source, 4, cudaMemcpyDefault, first);  // finds missing-wait in other_stream_awaited
  cudaMemcpyAsync(host + 1, source, 4, cudaMemcpyDefault, second);
  cudaStreamSynchronize(second);
  printf("%d\n", host[1]);
  printf("%d\n", host[0]);  // finds missing-wait in other_stream_awaited
}

/// Uploads three rounds through one pinned buffer.
template <class Between>
static void stage(int step, Between between) {
  Unwritten<int> target(3 * n);
  Pinned host;
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < n; ++i) host[i] = i + round * step;  // finds missing-wait in early_refill
    int* const part = target + round * n;
    cudaMemcpyAsync(part, host, bytes, cudaMemcpyDefault);  // finds missing-wait in early_refill
    between();
  }
}
CASE(early_refill) {
  stage(1, [] {});
}
CASE(refill_after_a_wait) {
  stage(1, [] { cudaStreamSynchronize(nullptr); });
}
CASE(refill_with_the_same_values) {
  stage(0, [] {});
}

__managed__ int counter;
__global__ void count() { atomicAdd(&counter, 1); }
CASE(early_variable) {
  count<<<1, n>>>();        // finds missing-wait in early_variable
  printf("%d\n", counter);  // finds missing-wait in early_variable
}
CASE(early_registered) {
  std::vector<int> host(16 * n, -1);
  Zeros<int> source(16 * n);
  cudaHostRegister(host.data(), 16 * bytes, 0);
  cudaMemcpyAsync(&host[0], source, 16 * bytes, cudaMemcpyDefault);  // finds missing-wait in early_registered
  printf("%d\n", host[8 * n]);                                       // finds missing-wait in early_registered
  cudaHostUnregister(host.data());
}

__global__ void greet() { printf("hello\n"); }
CASE(exit_before_the_output) {
  greet<<<1, 1>>>();  // finds missing-wait in exit_before_the_output
  exit(0);
}
CASE(exit_on_an_error) {
  greet<<<1, 1>>>();
  exit(1);
}
CASE(host_prints_first) {
  greet<<<1, 1>>>();
  puts("launched");
}

template <class Between>
static void free_elsewhere(Between between) {
  const cudaStream_t first = new_stream(), second = new_stream();
  int* data;
  cudaMallocAsync(&data, bytes, first);
  cudaMemsetAsync(data, 0, bytes, first);
  twice<<<1, n, 0, first>>>(data, data);  // finds missing-wait in early_free
  between(first, second);
  cudaFreeAsync(data, second);  // finds missing-wait in early_free
}
CASE(early_free) {
  free_elsewhere([](cudaStream_t, cudaStream_t) {});
}
CASE(free_after_an_event) {
  free_elsewhere([](cudaStream_t first, cudaStream_t second) {
    cudaEvent_t done;
    cudaEventCreate(&done);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
  });
}

CASE(allocation_for_a_wait) {
  Numbers<int> data(n);
  cudaDeviceSynchronize();
  const cudaStream_t first = new_stream(), second = new_stream();
  twice<<<1, n, 0, first>>>(data, data);  // finds race in allocation_for_a_wait
  Unwritten<int> spare(1);
  twice<<<1, n, 0, second>>>(data, data);  // finds race in allocation_for_a_wait
}
template <class Host>
static void upload_and_launch(const Host& host, cudaStream_t stream) {
  Unwritten<int> data(n);
  cudaMemcpy(data, &host[0], bytes, cudaMemcpyHostToDevice);  // finds race in upload_still_on_its_way
  twice<<<1, n, 0, stream>>>(data, data);                     // finds race in upload_still_on_its_way
}
CASE(upload_still_on_its_way) { upload_and_launch(std::vector<int>(n, 1), new_stream()); }
CASE(pinned_upload_has_arrived) { upload_and_launch(Pinned(), new_stream()); }
CASE(blocking_stream_follows_an_upload) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  upload_and_launch(std::vector<int>(n, 1), stream);
}

/// The host reads a kernel's result after `wait`.
template <class Wait>
static void read_after(Wait wait) {
  Managed data;
  twice<<<1, n>>>(data, data);
  wait();
  assert(data[7] == 2);
}
CASE(blocking_upload_waits) {
  read_after([] { Numbers<int> other(n); });
}
CASE(query_waits) {
  read_after([] {
    while (cudaStreamQuery(nullptr) != cudaSuccess) {
    }
  });
}
CASE(host_function_signals) {
  read_after([] {
    static std::atomic<bool> is_done;
    cudaLaunchHostFunc(
        nullptr, [](void*) { is_done = true; }, nullptr);
    while (!is_done) usleep(100);
  });
}
CASE(host_function_reads) {
  Managed data;
  twice<<<1, n>>>(data, data);
  cudaLaunchHostFunc(
      nullptr, [](void* result) { assert(*static_cast<int*>(result) == 2); }, data);
}

CASE(halves_of_one_page) {
  Managed data(2 * n);
  twice<<<1, n>>>(data, data);
  for (int i = n; i < 2 * n; ++i) data[i] += i;
  assert(data[n] == n + 1 && data[2 * n - 1] == 2 * n);
}
CASE(inputs_read_by_both) {
  Managed in, out;
  twice<<<1, n>>>(in, out);
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i];
  assert(sum == n);
}
CASE(threads_with_their_own_data) {
  const auto work = [] {
    const cudaStream_t stream = new_stream();
    Managed data;
    for (int round = 1; round < 10; ++round) {
      for (int i = 0; i < n; ++i) data[i] = round;
      twice<<<1, n, 0, stream>>>(data, data);
      cudaStreamSynchronize(stream);
      assert(data[n - 1] == 2 * round);
    }
  };
  std::thread other(work);
  work();
  other.join();
}
CASE(files_through_the_idle_half) {
  constexpr int half = 16 * n;
  Pinned host(2 * half);
  Unwritten<int> target(half);
  const auto upload = [&] { cudaMemcpyAsync(target, host, half * sizeof(int), cudaMemcpyDefault); };
  char* const idle = reinterpret_cast<char*>(host + half);
  upload();
  assert(std::ofstream("half").write(idle, half * sizeof(int)).flush());
  upload();
  assert(std::ifstream("half").read(idle, half * sizeof(int)));
  upload();
  assert(fread(idle, sizeof(int), half, fopen("half", "r")) == half);
  memset(idle, 'x', half * sizeof(int));
  idle[half * sizeof(int) - 1] = 0;
  upload();
  assert(fputs(idle, fopen("text", "w")) >= 0);
}
CASE(own_signal_handler) {
  Managed in, out;
  for (int round = 0; round < 2; ++round) {
    signal(SIGSEGV, [](int) { abort(); });
    twice<<<1, n>>>(in, out);
    assert(in[round] == 1);
    cudaDeviceSynchronize();
  }
}

/// The host polls a flag that `set` raises after the kernel, and then reads the result.
template <class Set>
static void poll_for(Set set, bool naps_first = false) {
  Pinned data, flag(1);
  twice<<<1, n>>>(data, data);
  set(flag.data);
  if (naps_first) usleep(100);
  while (*static_cast<volatile int*>(flag.data) == 1) usleep(100);
  assert(data[3] == 2);
}
template <class Flag>
__global__ void lower(Flag* flag) {
  __threadfence_system();
  *flag = 0;
}
__global__ void count_down(int* flag) { atomicSub(flag, 1); }
CASE(volatile_flag) {
  poll_for([](int* flag) { lower<volatile int><<<1, 1>>>(flag); });
}
CASE(atomic_flag) {
  poll_for([](int* flag) { count_down<<<1, 1>>>(flag); });
}
CASE(flag_from_a_memset) {
  poll_for([](int* flag) { cudaMemsetAsync(flag, 0, sizeof(int)); });
}
CASE(plain_flag_at_the_first_look) {
  poll_for([](int* flag) { lower<int><<<1, 1>>>(flag); }, true);
}

__global__ void twice_when_told(volatile int* flag, int* data) {
  while (*flag == 1) {
  }
  __threadfence_system();
  data[threadIdx.x] *= 2;
}
CASE(kernel_waits_for_the_host) {
  Pinned data, flag(1);
  twice_when_told<<<1, n>>>(flag, data);
  data[0] = 5;
  __atomic_store_n(flag.data, 0, __ATOMIC_RELEASE);
}
__global__ void count_with_the_host(int* total) { atomicAdd_system(total, 1); }
CASE(atomics_of_both_sides) {
  Managed total(1);
  count_with_the_host<<<1, n>>>(total);
  __atomic_fetch_add(total.data, 1, __ATOMIC_RELAXED);
}
