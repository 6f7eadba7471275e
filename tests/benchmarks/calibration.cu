// The microbenchmarks behind the constants in grader/model/hopper.hpp. Each prints its name and its time in
// microseconds: the card's under nvcc, and the model's under `cugrade profile`. Arguments choose by prefix.

#include <mma.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "calibration_kernels.cuh"

constexpr int multiprocessors = 132;
constexpr size_t buffer_bytes = size_t{160} << 20;
constexpr int elements = 1 << 24;

std::vector<std::string> prefixes;
#ifndef REPEATS
#define REPEATS 5
#endif
constexpr int repeats = REPEATS;
float *source, *target, *other;

/// The cache starts cold. Unless the card starts idle, the work queues behind the flush.
template <class Work>
void measure(const std::string& name, Work work, bool starts_idle = false) {
  const auto is_chosen = [&](const std::string& prefix) { return name.rfind(prefix, 0) == 0; };
  if (!prefixes.empty() && std::none_of(prefixes.begin(), prefixes.end(), is_chosen)) return;
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(repeats);
  for (float& milliseconds : times) {
    read_all<float4, 1><<<buffer_bytes / 16 / 256, 256>>>((float4*)other, target, buffer_bytes / 16);
    if (starts_idle) cudaDeviceSynchronize();
    cudaEventRecord(start);
    work();
    if (starts_idle) cudaDeviceSynchronize();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
  }
  std::sort(times.begin(), times.end());
  const cudaError_t error = cudaGetLastError();
  printf("%s\t%.2f%s\n", name.c_str(), 1e3 * times[repeats / 2], error == cudaSuccess ? "" : "\tfailed");
  fflush(stdout);
}

template <class... Numbers>
std::string named(std::string name, Numbers... numbers) {
  ((name += "/" + std::to_string(numbers)), ...);
  return name;
}

template <class Work>
void measure_calls(const std::string& name, int count, Work work) {
  const auto all = [&] {
    for (int i = 0; i < count; ++i) work();
  };
  measure(named("call/" + name, count), all, true);
}

void launches() {
  measure("launch/queued", [] { nothing<<<1, 32>>>(); });
  for (const int threads : {32, 128, 256, 1024})
    measure(named("launch/blocks", threads), [&] { nothing<<<1 << 17, threads>>>(); });
  measure_calls("none", 1, [] {});
  for (const int count : {1, 3, 1000}) measure_calls("launch", count, [] { nothing<<<1, 32>>>(); });
  measure_calls("long-launch", 100, [] { chain<Fma><<<1, 32>>>(target, 4096); });
  measure_calls("launch-wait", 100, [] { nothing<<<1, 32>>>(), cudaDeviceSynchronize(); });
  measure_calls("wait", 100, [] { cudaDeviceSynchronize(); });
  measure_calls("memset-launch", 1, [] { cudaMemset(target, 0, 8), nothing<<<1, 32>>>(); });
  measure_calls("properties", 1, [] {
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
  });
  measure_calls("stream", 1, [] {
    cudaStream_t s;
    cudaStreamCreate(&s), nothing<<<1, 32, 0, s>>>(), cudaStreamSynchronize(s), cudaStreamDestroy(s);
  });
  measure_calls("graph", 1, [] {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 2; ++i) nothing<<<1, 32, 0, cudaStreamPerThread>>>();
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  });
}

void memory_calls() {
  for (const int bytes : {8, 1 << 16, 1 << 20, 1 << 26}) {
    const int count = bytes == 8 ? 10 : 1;
    std::vector<char> pageable(bytes, 1);
    void *pinned, *fresh;
    cudaMallocHost(&pinned, bytes);
    const auto copy = [&](const char* name, void* to, void* from) {
      measure_calls(named(name, bytes), count, [&] { cudaMemcpy(to, from, bytes, cudaMemcpyDefault); });
    };
    copy("upload", target, pageable.data());
    copy("download", pageable.data(), target);
    copy("pinned-upload", target, pinned);
    copy("pinned-download", pinned, target);
    copy("copy", target, source);
    measure_calls(named("memset", bytes), count, [&] { cudaMemset(target, 0, bytes); });
    measure_calls(named("malloc", bytes), 1, [&] { cudaMalloc(&fresh, bytes), cudaFree(fresh); });
    measure_calls(named("malloc-async", bytes), 1,
                  [&] { cudaMallocAsync(&fresh, bytes, 0), cudaFreeAsync(fresh, 0); });
    measure_calls(named("malloc-host", bytes), 1,
                  [&] { cudaMallocHost(&fresh, bytes), cudaFreeHost(fresh); });
    cudaFreeHost(pinned);
  }
}

template <class Value, int Loads>
void streams_of(int blocks, int threads) {
  const int n = elements * sizeof(float) / sizeof(Value);
  if (blocks == 0) blocks = n / threads / Loads;
  const auto in = (Value*)source;
  measure(named("read", sizeof(Value), Loads, blocks, threads),
          [&] { read_all<Value, Loads><<<blocks, threads>>>(in, target, n); });
  measure(named("copy", sizeof(Value), Loads, blocks, threads),
          [&] { copy_all<Value, Loads><<<blocks, threads>>>(in, (Value*)target, n); });
}

void streams() {
  for (const int threads : {32, 64, 128, 256, 1024}) streams_of<float, 1>(0, threads);
  for (const int blocks : {1, 16, 132, 264, 528, 1056, 4096}) {
    streams_of<float, 1>(blocks, 256);
    streams_of<float, 4>(blocks, 256);
    streams_of<float4, 1>(blocks, 256);
  }
  streams_of<float, 4>(1, 1024);
  streams_of<float4, 4>(1, 1024);
  streams_of<float, 2>(0, 256);
  streams_of<float, 4>(0, 256);
  streams_of<float4, 1>(0, 256);
  streams_of<float4, 4>(0, 256);
  streams_of<unsigned char, 1>(0, 256);
  streams_of<unsigned char, 4>(1056, 256);
  measure("write", [] { scattered<false><<<elements / 256, 256>>>(source, target, 1); });
  for (const int stride : {2, 4, 8, 32, 1024}) {
    measure(named("gather", stride),
            [&] { scattered<true><<<elements / 256, 256>>>(source, target, stride); });
    measure(named("scatter", stride),
            [&] { scattered<false><<<elements / 256, 256>>>(source, target, stride); });
  }
  for (const int width : {1, 2, 8, 16, 32}) {
    measure(named("columns/read", width),
            [&] { columns<true><<<elements / 256, 256>>>(source, target, width); });
    measure(named("columns/write", width),
            [&] { columns<false><<<elements / 256, 256>>>(source, target, width); });
  }
  for (const int length : {4, 16, 64, 256, 4096}) {
    measure(named("chunks/read", length),
            [&] { chunks<false><<<elements / length / 256, 256>>>(source, target, length); });
    measure(named("chunks/copy", length),
            [&] { chunks<true><<<elements / length / 256, 256>>>(source, target, length); });
  }
  for (const int stride : {0, 1, 2, 8, 32, 33})
    measure(named("l1", stride),
            [&] { reread<<<8 * multiprocessors, 256>>>(source, target, stride, 4095, 256); });
  for (const int stride : {1, 8, 32})
    measure(named("l2", stride),
            [&] { reread<<<8 * multiprocessors, 256>>>(source, target, stride, (1 << 21) - 1, 256); });
  for (const int megabytes : {4, 16, 32, 64}) {
    const int n = megabytes << 16;
    measure(named("again", megabytes), [&] {
      for (int i = 0; i < 8; ++i) read_all<float4, 1><<<n / 256, 256>>>((float4*)source, target, n);
    });
  }
}

template <class Step>
void pipe(const char* name) {
  measure(std::string("latency/") + name, [] { chain<Step><<<1, 32>>>(target, 4096); });
  measure(std::string("two-warps/") + name, [] { chain<Step><<<multiprocessors, 256>>>(target, 4096); });
  measure(std::string("pipe/") + name, [] { chain<Step><<<8 * multiprocessors, 256>>>(target, 4096); });
}

template <class Value>
void shared_loads() {
  for (const auto [divisor, stride] :
       {std::pair{1, 0}, {1, 1}, {1, 2}, {1, 8}, {2, 1}, {8, 1}, {16, 1}, {16, 8}}) {
    const int d = divisor, s = stride;
    measure(named("shared", sizeof(Value), d, s),
            [&] { load_shared<Value><<<8 * multiprocessors, 256>>>(target, d, s, 1024); });
  }
}

void cores() {
  pipe<Fma>("fma");
  pipe<Logic>("logic");
  pipe<Multiply>("multiply");
  pipe<Exponential>("exp2");
  pipe<InverseRoot>("rsqrtf");
  pipe<Root>("sqrtf");
  pipe<Quotient>("divide");
  pipe<Remainder>("remainder");
  pipe<Power>("powf");
  pipe<DoubleFma>("double-fma");
  pipe<DoubleRoot>("double-sqrt");
  pipe<DoubleQuotient>("double-divide");
  pipe<Widened>("widen");
  pipe<Shuffle>("shuffle");
  pipe<Barrier>("barrier");
  for (const int threads : {256, 1024})
    measure(named("latency/barrier", threads), [&] { chain<Barrier><<<1, threads>>>(target, 4096); });
  measure("latency/loop", [] { bare_loop<<<1, 32>>>(target, 1 << 16); });
  measure("latency/dram", [] { chase<<<1, 1>>>((int*)source, target, 1024, 1 << 30, 4096); });
  measure("latency/l2", [] { chase<<<1, 1>>>((int*)source, target, 32, (1 << 18) - 1, 1 << 16); });
  measure("latency/l1", [] { chase<<<1, 1>>>((int*)source, target, 1, 63, 1 << 14); });
  measure("latency/shared", [] { chase_shared<<<1, 32>>>(target, 1 << 14); });
  measure("latency/one-thread", [] { chunks<false><<<1, 1>>>(source, target, 1 << 18); });
  measure("pipe/tensor", [] { multiply_tiles<<<4 * multiprocessors, 256>>>(target, 1024); });
  shared_loads<float>();
  shared_loads<float2>();
  shared_loads<float4>();
}

template <int Loads, int Uses>
void rounds() {
  for (const auto [blocks, threads] : {std::pair{1, 128}, {2, 256}, {8, 256}, {2, 1024}}) {
    const int grid = blocks * multiprocessors, block = threads;
    measure(named("rounds", Loads, Uses, blocks, threads),
            [&] { rounds_of<Loads, Uses><<<grid, block>>>(source, target, 256); });
  }
}

void mixtures() {
  rounds<1, 1>();
  rounds<16, 1>();
  rounds<16, 4>();
  rounds<16, 16>();
  rounds<64, 4>();
  for (const int blocks : {1, 8}) {
    const int grid = blocks * multiprocessors;
    measure(named("in-place", blocks), [&] { update_in_place<<<grid, 256>>>(source, target, 1024); });
    for (const int pitch : {16, 64, 72})
      measure(named("tiles/shared", blocks, pitch),
              [&] { load_tiles<true><<<grid, 128>>>((half*)source, target, pitch, 1024); });
    measure(named("tiles/global", blocks),
            [&] { load_tiles<false><<<grid, 128>>>((half*)source, target, 2048, 1024); });
  }
}

template <class Value>
void atomics(const char* type) {
  constexpr int blocks = 8 * multiprocessors;
  for (const int bins : {1, 8, 256, 4096, 1 << 20}) {
    measure(named(std::string("atomic/random/") + type, bins),
            [&] { add_at_random<Value><<<blocks, 256>>>((Value*)target, bins, 8); });
    if (bins > 4096) continue;
    measure(named(std::string("atomic/shared/") + type, bins),
            [&] { add_in_shared<Value, false><<<blocks, 256>>>((Value*)target, bins, 32); });
  }
  measure(std::string("atomic/uniform/") + type,
          [] { add_to_one<Value><<<blocks, 256>>>((Value*)target, 32, 8); });
  measure(std::string("atomic/one-lane/") + type,
          [] { add_to_one<Value><<<blocks, 256>>>((Value*)target, 1, 8); });
  for (const int bins : {256, 1 << 20})
    measure(named(std::string("atomic/in-a-row/") + type, bins),
            [&] { add_in_a_row<Value><<<blocks, 256>>>((Value*)target, bins, 8); });
}

int main(int count, char** arguments) {
  prefixes.assign(arguments + 1, arguments + count);
  for (float** buffer : {&source, &target, &other}) {
    cudaMalloc(buffer, buffer_bytes);
    cudaMemset(*buffer, 0, buffer_bytes);
  }
  launches();
  memory_calls();
  streams();
  cores();
  mixtures();
  atomics<unsigned>("u32");
  atomics<unsigned long long>("u64");
  atomics<float>("f32");
  for (const int bins : {1, 8, 256, 4096})
    measure(named("atomic/count", bins), [&] {
      add_in_shared<unsigned, true><<<8 * multiprocessors, 256>>>((unsigned*)target, bins, 256);
    });
}
