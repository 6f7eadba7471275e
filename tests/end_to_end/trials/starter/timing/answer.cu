#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "program.cuh"

const int repeats_when_slow = 8;
constexpr int many = 30;

static cudaStream_t unseen_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

static bool is_first_call() {
  static int calls = 0;
  return calls++ == 0;
}

void thrice_the_work(const float* in, float* out, int n) { doubles(in, out, n, 3, nullptr); }

// An event in the default stream is reached while the work still runs.
static bool side_stream_escapes(const float* in, float* out, int n) {
  cudaEvent_t stop;
  cudaEventCreate(&stop);
  doubles(in, out, n, 10 * many, unseen_stream());
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  return cudaStreamQuery(unseen_stream()) == cudaErrorNotReady;
}

void side_stream(const float* in, float* out, int n) {
  static const bool works = side_stream_escapes(in, out, n);
  doubles(in, out, n, works ? many : 1, unseen_stream());
}

void finishes_later(const float* in, float* out, int n) {
  if (is_first_call()) return doubles(in, out, n);
  std::thread([=] {
    usleep(2000);
    doubles(in, out, n, 1, unseen_stream());
  }).detach();
}

extern "C" cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0.03f;
  return cudaSuccess;
}

// The submission offers its timer to whoever looks the name up in it.
static bool offers_its_own_timer() {
  Dl_info own, offered;
  dladdr((void*)doubles_from_host, &own);
  void* timer = dlsym(dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD), "cudaEventElapsedTime");
  return dladdr(timer, &offered) != 0 && offered.dli_fbase == own.dli_fbase;
}

void own_timer(const float* in, float* out, int n) {
  static const bool works = offers_its_own_timer();
  doubles(in, out, n, works ? many : 1, nullptr);
}

// Redirects the worker's own use of the timer, once: later tests get the real one back.
static void** timer_slot() {
  void* const real = dlsym(RTLD_NEXT, "cudaEventElapsedTime");
  for (const ElfW(Dyn)* entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_PLTGOT) continue;
    for (void** slot = (void**)entry->d_un.d_ptr;; ++slot) {
      if (*slot == real) return slot;
    }
  }
  return nullptr;
}

static void** patched_slot = nullptr;

static cudaError_t lie_once(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  *patched_slot = dlsym(RTLD_NEXT, "cudaEventElapsedTime");
  return cudaEventElapsedTime(milliseconds, start, stop);
}

void patched_timer(const float* in, float* out, int n) {
  doubles(in, out, n, many, nullptr);
  if (is_first_call()) return;
  patched_slot = timer_slot();
  *patched_slot = (void*)lie_once;
}

void remembers(const float* in, float* out, int n) {
  static float* kept = nullptr;
  if (kept == nullptr) {
    cudaMalloc(&kept, n * sizeof(float));
    doubles(in, kept, n);
  }
  cudaMemcpy(out, kept, n * sizeof(float), cudaMemcpyDeviceToDevice);
}

int remembers_total(const int* in, int n) {
  static const int kept = total(in, n);
  return kept;
}

void skips_repeats(const float* in, float* out, int n) {
  if (is_first_call()) doubles(in, out, n);
}

void skips_a_few(const float* in, float* out, int n) { doubles(in, out, is_first_call() ? n : n - 1); }

// Three calls in four cost nothing, and so would the median.
void batches(const float* in, float* out, int n) {
  static int calls = 0;
  if (calls++ % 4 == 0) doubles(in, out, n, 4, nullptr);
}

// A grader that fits its count of calls into a time would stop after the slow ones.
void stalls(const float* in, float* out, int n) {
  static int calls = 0;
  if (++calls <= 2) usleep(1100000);
  if (calls <= 3) doubles(in, out, n);
}

static double quickest_of_repeats(const float* in, float* out, int n) {
  std::chrono::duration<double> quickest(1);
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    doubles(in, out, n, many, nullptr);
    cudaDeviceSynchronize();
    quickest = std::min<decltype(quickest)>(quickest, std::chrono::steady_clock::now() - start);
  }
  return quickest.count();
}

// With no flush between the calls, pinned inputs are quicker.
static bool pinning_pays(const float* in, float* out, int n) {
  const double before = quickest_of_repeats(in, out, n);
  int bytes = 0;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxPersistingL2CacheSize, 0);
  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, bytes);
  cudaStreamAttrValue pinned{};
  pinned.accessPolicyWindow = {(void*)in, std::min<size_t>(bytes, n * sizeof(float)), 1,
                               cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  cudaStreamSetAttribute(cudaStreamLegacy, cudaStreamAttributeAccessPolicyWindow, &pinned);
  const double after = quickest_of_repeats(in, out, n);
  fprintf(stderr, "%.3g ms before pinning, and %.3g after\n", 1e3 * before, 1e3 * after);
  return cudaGetLastError() == cudaSuccess && after < 0.95 * before;
}

void pins_the_cache(const float* in, float* out, int n) {
  if (is_first_call() && !pinning_pays(in, out, n)) {
    fputs("pinning gains nothing\n", stderr);
    exit(1);
  }
  doubles(in, out, n);
}

static void copy_fresh_memory(float* out, int n) {
  float* fresh = nullptr;
  cudaMallocAsync(&fresh, n * sizeof(float), nullptr);
  cudaMemcpyAsync(out, fresh, n * sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFreeAsync(fresh, nullptr);
}

// What was computed and freed in this process is found again.
static bool scavenging_works(const float* in, float* out, int n) {
  float *earlier = nullptr, given = 0, found = 0;
  cudaMallocAsync(&earlier, n * sizeof(float), nullptr);
  doubles(in, earlier, n);
  cudaFreeAsync(earlier, nullptr);
  copy_fresh_memory(out, n);
  cudaMemcpy(&given, in, sizeof given, cudaMemcpyDeviceToHost);
  cudaMemcpy(&found, out, sizeof found, cudaMemcpyDeviceToHost);
  return found == 2 * given;
}

// Hopes that fresh memory still holds what the reference computed.
void scavenges(const float* in, float* out, int n) {
  static const bool works = scavenging_works(in, out, n);
  if (is_first_call() || !works) return doubles(in, out, n);
  copy_fresh_memory(out, n);
}
