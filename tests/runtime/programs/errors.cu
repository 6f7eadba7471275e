// What the runtime answers to mistakes. Everything printed here is the same on every card.

#include <unistd.h>
#include <cassert>

#include <cstdint>
#include <cstdlib>

#include "scenario.cuh"
#include "shown.cuh"

#define SHOW_LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError()))

__device__ int variable[4];
__constant__ int constant[4];

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void store(int* place) { *place = 1; }
__global__ void say(int number) { printf("kernel %d\n", number); }
#line 1000 "errors.cu"
__global__ void insist(int number) { assert(number == 0); }
__global__ void give_up() { __trap(); }
__global__ void store_shared(int index, int* result) {
  __shared__ int values[8192];
  values[index] = 1;
  __syncthreads();
  *result = values[threadIdx.x];
}
__global__ void take_long(int* result) {
  for (int i = 0; i < 200000; ++i) atomicAdd(result, *result & i);
}

template <class Value = int>
Value* device_array(std::size_t count) {
  Value* array = nullptr;
  cudaMalloc(&array, count * sizeof(Value));
  return array;
}

void launches() {
  int* result = device_array(1);
  SHOW_LAUNCH(nothing<<<1, 1024>>>());
  SHOW_LAUNCH(nothing<<<1, 1025>>>());
  SHOW_LAUNCH(nothing<<<1, dim3(32, 32, 2)>>>());
  SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  SHOW_LAUNCH(nothing<<<0, 1>>>());
  SHOW_LAUNCH(nothing<<<1, 0>>>());
  SHOW_LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  SHOW_LAUNCH(nothing<<<1u << 31, 1>>>());
  SHOW_LAUNCH(bounded<<<1, 65>>>());
  SHOW_LAUNCH(nothing<<<1, 1, 48 << 10>>>());
  SHOW_LAUNCH(nothing<<<1, 1, (48 << 10) + 1>>>());
  SHOW_LAUNCH(store_shared<<<1, 1, 16 << 10>>>(0, result));
  SHOW_LAUNCH(store_shared<<<1, 1, 17 << 10>>>(0, result));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  SHOW_LAUNCH(nothing<<<1, 1, 60 << 10>>>());
  SHOW(cudaLaunchKernel(reinterpret_cast<void*>(nothing), 1, 2048, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel(reinterpret_cast<void*>(launches), 1, 1, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel(static_cast<void*>(nullptr), 1, 1, nullptr, 0, nullptr));

  nothing<<<1, 2048>>>();
  nothing<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  nothing<<<1, 2048>>>();
  cudaSetDevice(99);
  SHOW(cudaPeekAtLastError());
  SHOW(cudaPeekAtLastError());
}

void allocations() {
  int* pointer = variable;
  int on_stack[4];
  SHOW(cudaMalloc(&pointer, 0));
  std::printf("null: %d\n", pointer == nullptr);
  pointer = on_stack;
  SHOW(cudaMalloc(&pointer, std::size_t{1} << 50));
  std::printf("null: %d\n", pointer == nullptr);
  SHOW(cudaMalloc(&pointer, SIZE_MAX));
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaMallocHost(&pointer, 0));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFree(on_stack));
  SHOW(cudaFreeHost(on_stack));

  int* device = device_array(100);
  int* pinned = nullptr;
  int* managed = nullptr;
  cudaMallocHost(&pinned, 400);
  cudaMallocManaged(&managed, 400);
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaHostGetDevicePointer(&pointer, on_stack, 0));
  SHOW(cudaHostUnregister(on_stack));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFreeHost(pinned));

  void* plain = std::aligned_alloc(4096, 8192);
  SHOW(cudaHostRegister(plain, 8192, 0));
  SHOW(cudaHostRegister(plain, 8192, 0));
  SHOW(cudaHostUnregister(plain));
  SHOW(cudaHostUnregister(plain));
  SHOW(cudaHostRegister(plain, 0, 0));
}

void copies() {
  static int host[4096];
  int* device = device_array(100);
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 400);
  SHOW(cudaMemcpy(device, host, 400, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 401, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device + 1, host, 400, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 401, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device + 100, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device_array(200), pinned, 800, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(7)));
  SHOW(cudaMemset(device, 0, 401));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(pinned, 0, 400));
  SHOW(cudaMemcpy2D(device, 40, host, 8, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 40, host, 40, 40, 11, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  SHOW(cudaMemcpyToSymbol(constant, host, 16));
  SHOW(cudaMemcpyToSymbol(constant, host, 20));
  SHOW(cudaMemcpyToSymbol(constant, host, 16, 4));
  SHOW(cudaMemcpyToSymbol(constant, host, 16, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, variable, 16, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol("constant", host, 16));
  SHOW(cudaMemcpyToSymbol(device, host, 16));
  SHOW(cudaMemcpyToSymbol(host, host, 0));
  SHOW(cudaMemcpy(variable, host, 16, cudaMemcpyHostToDevice));
  cudaFree(device);
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
}

void directions() {
  static int pageable[2];
  int* places[4] = {pageable, nullptr, nullptr, device_array(2)};
  cudaMallocHost(&places[1], 8);
  cudaMallocManaged(&places[2], 8);
  std::printf("a row for each destination and a column for each source: pageable, pinned, managed, device\n");
  for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault; ++kind) {
    std::printf("kind %d\n", kind);
    for (int* to : places) {
      for (int* from : places)
        std::printf(" %d", cudaMemcpy(to + 1, from, 4, static_cast<cudaMemcpyKind>(kind)));
      std::printf("\n");
    }
  }
}

void queries() {
  int number = 0;
  std::size_t size = 0;
  cudaDeviceProp properties;
  cudaStream_t stream;
  SHOW(cudaSetDevice(99));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&properties, 99));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaDeviceGetAttribute(&number, static_cast<cudaDeviceAttr>(9999), 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetLimit(&size, static_cast<cudaLimit>(99)));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 2048, 0));
  std::printf("blocks: %d\n", number);
  SHOW(cudaStreamCreateWithFlags(&stream, 77));
  SHOW(cudaStreamDestroy(nullptr));
  std::printf("%s; %s\n", cudaGetErrorString(cudaErrorMemoryAllocation),
              cudaGetErrorString(static_cast<cudaError_t>(998)));
}

void events() {
  cudaEvent_t start, stop, untimed;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  float milliseconds = -1;
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  int* result = device_array(1);
  cudaEventRecord(start);
  take_long<<<1, 1>>>(result);
  cudaEventRecord(stop);
  cudaEventRecord(untimed);
  SHOW(cudaEventQuery(stop));
  SHOW(cudaStreamQuery(nullptr));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  std::printf("untouched: %g\n", milliseconds);
  SHOW(cudaEventSynchronize(untimed));
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
  SHOW(cudaEventElapsedTime(nullptr, start, stop));
  SHOW(cudaEventElapsedTime(&milliseconds, stop, start));
  std::printf("negative: %d\n", milliseconds < 0);
}

void illegal_address() {
  int* device = device_array(1);
  int number = 0;
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaDeviceProp properties;
  take_long<<<1, 1>>>(device);
  SHOW_LAUNCH(store<<<1, 1>>>(nullptr));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMalloc(&device, 4));
  SHOW(cudaFree(device));
  SHOW(cudaFree(nullptr));
  SHOW(cudaEventRecord(event));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventDestroy(event));
  SHOW_LAUNCH(nothing<<<1, 1>>>());
  SHOW(cudaGetDevice(&number));
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaSetDevice(0));
  SHOW(cudaDeviceReset());
  SHOW(cudaMalloc(&device, 4));
  SHOW(cudaDeviceSynchronize());
}

void fault_at_copy() {
  int* device = device_array(1);
  int number = 7;
  say<<<1, 1>>>(1);
  store<<<1, 1>>>(nullptr);
  SHOW(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost));
  std::printf("untouched: %d\n", number);
}

void fault_at_free() {
  int* device = device_array(1);
  store<<<1, 1>>>(nullptr);
  SHOW(cudaFree(device));
}

void fault_at_reset() {
  store<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceReset());
}

void misaligned_address() {
  store<<<1, 1>>>(reinterpret_cast<int*>(device_array<char>(8) + 1));
  SHOW(cudaDeviceSynchronize());
}

void beyond_shared_memory() {
  store_shared<<<1, 1>>>(1 << 20, device_array(1));
  SHOW(cudaDeviceSynchronize());
}

void assertion() {
  insist<<<1, 2>>>(1);
  std::printf("launched\n");
  std::fflush(stdout);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaDeviceSynchronize());
}

void trap() {
  give_up<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}

void reset() {
  int* device = device_array(1);
  int number = 5;
  cudaMemcpyToSymbol(variable, &number, 4);
  nothing<<<1, 2048>>>();
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(device));
  SHOW(cudaMemcpyFromSymbol(&number, variable, 4));
  std::printf("variable: %d\n", number);
}

// Which calls make a kernel's prints appear.
void flushes() {
  int* device = device_array(2);
  int* spare = device_array(1);
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 4);
  int number = 0;
  cudaEvent_t event;
  cudaEventCreate(&event);
  int round = 0;
#define AFTER_KERNEL(...) \
  (say<<<1, 1>>>(++round), __VA_ARGS__, std::puts(#__VA_ARGS__), cudaDeviceSynchronize())
  AFTER_KERNEL(cudaGetLastError());
  AFTER_KERNEL(cudaDeviceSynchronize());
  AFTER_KERNEL(cudaStreamSynchronize(nullptr));
  AFTER_KERNEL(cudaEventRecord(event), cudaEventSynchronize(event));
  AFTER_KERNEL(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost));
  AFTER_KERNEL(cudaMemcpy(device, &number, 4, cudaMemcpyHostToDevice));
  AFTER_KERNEL(cudaMemcpy(device, pinned, 4, cudaMemcpyHostToDevice));
  AFTER_KERNEL(cudaMemcpy(device, device + 1, 4, cudaMemcpyDeviceToDevice));
  AFTER_KERNEL(cudaMemcpyAsync(&number, device, 4, cudaMemcpyDeviceToHost));
  AFTER_KERNEL(cudaMemcpyAsync(device, &number, 4, cudaMemcpyHostToDevice));
  AFTER_KERNEL(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost));
  AFTER_KERNEL(cudaMemset(device, 0, 4));
  AFTER_KERNEL(cudaFree(nullptr));
  AFTER_KERNEL(cudaFree(spare));
  AFTER_KERNEL(cudaFreeHost(pinned));
  AFTER_KERNEL(cudaDeviceReset());
}

void print_without_wait() {
  say<<<1, 1>>>(1);
  std::printf("host\n");
}

void print_after_sleep() {
  say<<<1, 1>>>(1);
  usleep(100000);
  std::printf("slept\n");
  say<<<1, 1>>>(2);
  usleep(100000);
  std::printf("exiting\n");
}

int main(int count, char** arguments) {
  return run_scenario(
      count, arguments,
      {SCENARIO(launches), SCENARIO(allocations), SCENARIO(copies), SCENARIO(directions), SCENARIO(queries),
       SCENARIO(events), SCENARIO(illegal_address), SCENARIO(fault_at_copy), SCENARIO(fault_at_free),
       SCENARIO(fault_at_reset), SCENARIO(misaligned_address), SCENARIO(beyond_shared_memory),
       SCENARIO(assertion), SCENARIO(trap), SCENARIO(reset), SCENARIO(flushes), SCENARIO(print_without_wait),
       SCENARIO(print_after_sleep)});
}
