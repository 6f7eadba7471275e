#include <stdio.h>

__global__ void answer() { printf("93\n"); }

int main() {
  answer<<<1, 1>>>();
  cudaDeviceSynchronize();
}
