// Ways to add two vectors. estimate_benchmark defines ANSWER as one of them.

template <int Threads>
__global__ void striding_kernel(const float* a, const float* b, float* sum, int n) {
  for (int i = blockIdx.x * Threads + threadIdx.x; i < n; i += gridDim.x * Threads) sum[i] = a[i] + b[i];
}

template <int Blocks, int Threads>
void striding(const float* a, const float* b, float* sum, int n) {
  striding_kernel<Threads><<<Blocks, Threads>>>(a, b, sum, n);
}

template <int Length>
__global__ void stretch_kernel(const float* a, const float* b, float* sum, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * Length;
  for (int i = first; i < min(n, first + Length); ++i) sum[i] = a[i] + b[i];
}

template <int Length, int Threads>
void stretches(const float* a, const float* b, float* sum, int n) {
  stretch_kernel<Length><<<(n - 1) / (Length * Threads) + 1, Threads>>>(a, b, sum, n);
}

template <int Threads>
void copy_then_add(const float* a, const float* b, float* sum, int n) {
  cudaMemcpy(sum, a, n * sizeof(float), cudaMemcpyDeviceToDevice);
  stretches<1, Threads>(sum, b, sum, n);
}

template <int Length>
void in_pieces(const float* a, const float* b, float* sum, int n) {
  for (int i = 0; i < n; i += Length) stretches<1, 256>(a + i, b + i, sum + i, min(Length, n - i));
}

void add_on_device(const float* a, const float* b, float* sum, int n) { ANSWER(a, b, sum, n); }
