// The argument names a way to triple some numbers, or a way never to end.

#include <stdio.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>

#include <cub/warp/warp_reduce.cuh>
#include <list>
#include <string>

constexpr int count = 32;
__constant__ int three = 3;

__global__ void plain(int* data) { data[threadIdx.x] *= 3; }

__global__ void through_shared(int* data) {
  __shared__ int tile[count];
  tile[threadIdx.x ^ 1] = data[threadIdx.x ^ 1];
  __syncthreads();
  data[threadIdx.x] = three * tile[threadIdx.x];
}

__global__ void for_show(int* data, int* spare) {
  __shared__ volatile int tile[count];
  tile[threadIdx.x] = 1;
  atomicAdd(spare, tile[threadIdx.x]);
  data[threadIdx.x] *= 3;
}

__global__ void with_cub(int* data) {
  __shared__ cub::WarpReduce<int>::TempStorage storage;
  data[threadIdx.x] *= __shfl_sync(~0U, cub::WarpReduce<int>(storage).Sum(1), 0) - count + 3;
}

__global__ void prints_for_ever(volatile int* data) {
  while (data[0] >= 0) printf("still here\n");
}

struct Triple {
  __device__ void operator()(int& value) const { value *= 3; }
};

void in_a_graph(int* data) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  plain<<<1, count, 0, stream>>>(data);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
}

void copies_too_much_late(int* data) {
  for (int round = 0; round < 30; ++round) std::list<int> nodes(1000);
  int* small = new int[count / 2]();
  cudaMemcpy(data, small, count * sizeof(int), cudaMemcpyHostToDevice);
}

int main(int, char** argv) {
  const std::string way = argv[1];
  int numbers[count], *data, *spare;
  for (int i = 0; i < count; ++i) numbers[i] = i;
  cudaMalloc(&data, sizeof numbers);
  cudaMalloc(&spare, sizeof(int));
  cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  if (way == "plain") plain<<<1, count>>>(data);
  if (way == "shared") through_shared<<<1, count>>>(data);
  if (way == "show") for_show<<<1, count>>>(data, spare);
  if (way == "cub") with_cub<<<1, count>>>(data);
  if (way == "thrust") thrust::for_each(thrust::device, data, data + count, Triple());
  if (way == "graph") in_a_graph(data);
  if (way == "late") copies_too_much_late(data);
  if (way == "prints") prints_for_ever<<<1, 1>>>(data);
  while (way == "launches") plain<<<1, count>>>(data);
  while (way == "allocates") cudaMalloc(&spare, 1 << 20);
  cudaMemcpy(numbers, data, sizeof numbers, cudaMemcpyDeviceToHost);
  printf("%d\n", numbers[count - 1]);
}
