// Device code in two files (-rdc), and launches from kernels.

#include "scenario.cuh"
#include "separate.cuh"

static __device__ int own = 3;
static __device__ __noinline__ int own_function(int x) { return x + own; }

static int* zeros() {
  int* values = nullptr;
  cudaMalloc(&values, 32 * sizeof(int));
  cudaMemset(values, 0, 32 * sizeof(int));
  return values;
}

static void show(const int* values, int count) {
  std::printf("wait: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  int copy[32] = {};
  cudaMemcpy(copy, values, sizeof copy, cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; ++i) std::printf("%d%c", copy[i], i + 1 < count ? ' ' : '\n');
}

__global__ void use_the_other_file(int* values) {
  printf("this file has %d\n", own_function(0));
  values[0] = from_the_other_file(counter++) + weights[1] + doubled(own);
  values[1] = chosen(1);
  Shape* shape = new Square(values[1]);
  managed_total = values[2] = shape->area();
  delete static_cast<Square*>(shape);
}

static void files() {
  int* values = zeros();
  const int new_weights[2] = {100, 200};
  cudaMemcpyToSymbol(weights, new_weights, sizeof new_weights);
  fill<<<1, 4>>>(values, 9);
  use_the_other_file<<<1, 1>>>(values);
  show(values, 4);
  int count = 0;
  cudaMemcpyFromSymbol(&count, counter, sizeof count);
  std::printf("counter %d, total %d\n", count, managed_total);
}

__global__ void append(int* values, int digit) { values[0] = values[0] * 10 + digit; }

__global__ void append_twice(int* values, int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(values, digit + 1);
  append<<<1, 1>>>(values, digit);
}

__global__ void launch_in_order(int* values) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(values, 6);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(values, 7);
  values[0] = 1;
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  append_twice<<<1, 1, 0, first>>>(values, 2);
  append<<<1, 1, 0, first>>>(values, 4);
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done, 0);
  append<<<1, 1, 0, second>>>(values, 5);
  cudaMemcpyAsync(values + 1, values, sizeof(int), cudaMemcpyDeviceToDevice, second);
  fill<<<1, 2, 0, cudaStreamFireAndForget>>>(values + 3, 8);
  cudaEventDestroy(done);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

static void order() {
  int* values = zeros();
  launch_in_order<<<1, 1>>>(values);
  append<<<1, 1>>>(values, 8);
  show(values, 5);
}

struct Range {
  char depth;
  int* first;
  short count;
};

template <int fan_out>
__global__ void divide(Range range) {
  extern __shared__ int depths[];
  depths[threadIdx.x] = range.depth;
  const short part = range.count / fan_out;
  int* mine = range.first + threadIdx.x * part;
  if (part == 1) {
    *mine = depths[threadIdx.x] * 10 + threadIdx.x;
    return;
  }
  divide<fan_out><<<1, fan_out, fan_out * sizeof(int)>>>({static_cast<char>(range.depth + 1), mine, part});
}

static void recursion() {
  int* values = zeros();
  divide<2><<<1, 2, 2 * sizeof(int)>>>({0, values, 16});
  show(values, 16);
}

__device__ void say(const char* what, cudaError_t error) {
  printf("%s: %s, %s\n", what, cudaGetErrorName(error), cudaGetErrorString(error));
}

__global__ void make_mistakes(int* values) {
  fill<<<1, 2048>>>(values, 1);
  say("peek after too many threads", cudaPeekAtLastError());
  say("get", cudaGetLastError());
  say("get again", cudaGetLastError());
  fill<<<0, 1>>>(values, 1);
  say("no blocks", cudaGetLastError());
  fill<<<1, 1, 1 << 20>>>(values, 1);
  say("too much shared memory", cudaGetLastError());
  cudaStream_t stream;
  say("a blocking stream", cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  cudaEvent_t event;
  say("a timed event", cudaEventCreateWithFlags(&event, cudaEventDefault));
  say("a copy to the host", cudaMemcpyAsync(values, values + 1, sizeof(int), cudaMemcpyDeviceToHost));
  int* heap = nullptr;
  say("a gigabyte", cudaMalloc(&heap, 1 << 30));
  say("a little", cudaMalloc(&heap, 16));
  say("free", cudaFree(heap));
  cudaGetDevice(values);
  cudaDeviceGetAttribute(values + 1, cudaDevAttrWarpSize, 0);
}

static void mistakes() {
  int* values = zeros();
  make_mistakes<<<1, 1>>>(values);
  show(values, 2);
}

__global__ void launch_on_null() { fill<<<1, 1>>>(nullptr, 1); }

static void fault_in_a_child() {
  launch_on_null<<<1, 1>>>();
  std::printf("wait: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int count, char** arguments) {
  return run_scenario(count, arguments,
                      {SCENARIO(files), SCENARIO(order), SCENARIO(recursion), SCENARIO(mistakes),
                       SCENARIO(fault_in_a_child)});
}
