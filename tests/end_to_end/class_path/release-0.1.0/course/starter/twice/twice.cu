#include <cstdio>
__global__ void twice(int* value) {  }
int main() {
  int* value;
  cudaMallocManaged(&value, sizeof(int));
  if (scanf("%d", value) != 1) return 1;
  twice<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  printf("%d\n", *value);
}
