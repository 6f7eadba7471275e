// What a launch may use. resources.txt is what this printed on a card of compute capability 9.0.

#include <cstdio>

template <int values>
__global__ void hold(float* data, int rounds) {
  float held[values];
#pragma unroll
  for (int i = 0; i < values; ++i) held[i] = data[i];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < values; ++i) held[i] = held[i] * 0.5f + held[(i + 1) % values];
  }
  if (rounds == 0) return;
#pragma unroll
  for (int i = 0; i < values; ++i) data[i] = held[i];
}

template <int bytes>
__global__ void keep(float* data, int count) {
  volatile char kept[bytes];
  for (int i = 0; i < count; ++i) kept[i] = 1;
  if (count > 0) *data = kept[count / 2];
}

using Kernel = void (*)(float*, int);

float* data;

const char* launch(Kernel kernel, int threads, int shared_bytes = 0) {
  kernel<<<1, threads, shared_bytes>>>(data, 0);
  return cudaGetErrorName(cudaGetLastError());
}

int occupancy(Kernel kernel, int threads, int shared_bytes = 0) {
  int blocks = -1;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes);
  return blocks;
}

void show_registers(Kernel kernel) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  const int most = attributes.maxThreadsPerBlock;
  std::printf("%d threads: %s; one more: %s; blocks of 128: %d\n", most, launch(kernel, most),
              launch(kernel, most + 1), occupancy(kernel, 128));
}

int main() {
  cudaMalloc(&data, 1024);
  cudaMemset(data, 0, 1024);
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  std::printf("%d.%d: %d threads, %d blocks, %zu shared bytes, %zu for a block\n", card.major, card.minor,
              card.maxThreadsPerMultiProcessor, card.maxBlocksPerMultiProcessor,
              card.sharedMemPerMultiprocessor, card.sharedMemPerBlockOptin);
  show_registers(hold<108>);
  show_registers(hold<200>);

  const Kernel small = hold<2>;
  for (const int threads : {32, 100, 768}) {
    std::printf("blocks of %d: %d, %d, %d\n", threads, occupancy(small, threads),
                occupancy(small, threads, 19 << 10), occupancy(small, threads, 49 << 10));
  }
  for (const int kb : {64, 99, 163, 227, 228}) {
    cudaFuncSetAttribute(small, cudaFuncAttributeMaxDynamicSharedMemorySize, kb << 10);
    cudaGetLastError();
    std::printf("%d KB: %s\n", kb, launch(small, 32, kb << 10));
  }

  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, keep<4000>);
  std::printf("a frame of %zu bytes: %s\n", attributes.localSizeBytes, launch(keep<4000>, 32));
  std::printf("a frame of a megabyte: %s\n", launch(keep<1 << 20>, 32));
  cudaFree(data);
}
