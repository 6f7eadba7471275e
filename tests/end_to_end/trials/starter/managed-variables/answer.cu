__managed__ int negated[3], values[3] = {1, 1, 1};

__global__ void negate() { negated[threadIdx.x] = -values[threadIdx.x]; }

int main() {
  negate<<<1, 3>>>();
  cudaDeviceSynchronize();
  return negated[0] == -1 ? 0 : 1;
}
