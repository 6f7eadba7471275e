// Ten thousand small launches. With an argument, the host waits after each.

#include <cstdio>

__global__ void count(int* total) { ++*total; }

int main(int words, char**) {
  int* total_d = nullptr;
  cudaMalloc(&total_d, sizeof(int));
  cudaMemset(total_d, 0, sizeof(int));
  for (int i = 0; i < 10000; ++i) {
    count<<<1, 1>>>(total_d);
    if (words > 1) cudaDeviceSynchronize();
  }
  int total = 0;
  cudaMemcpy(&total, total_d, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(total_d);
  std::printf("%d\n", total);
}
