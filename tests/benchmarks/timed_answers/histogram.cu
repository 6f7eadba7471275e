// Ways to count bytes. estimate_benchmark defines ANSWER as one of them.

constexpr int bins = 256;

/// With `Length` above 0, each thread takes that many neighbours. Otherwise it strides over the grid.
template <int Length>
__global__ void private_kernel(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned mine[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) mine[bin] = 0;
  __syncthreads();
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (Length > 0) {
    for (int i = thread * Length; i < min(n, (thread + 1) * Length); ++i) atomicAdd(&mine[bytes[i]], 1);
  } else {
    for (int i = thread; i < n; i += gridDim.x * blockDim.x) atomicAdd(&mine[bytes[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&counts[bin], mine[bin]);
}

template <int Blocks, int Threads>
void striding(const unsigned char* bytes, unsigned* counts, int n) {
  private_kernel<0><<<Blocks, Threads>>>(bytes, counts, n);
}

template <int Length, int Threads>
void stretches(const unsigned char* bytes, unsigned* counts, int n) {
  private_kernel<Length><<<(n - 1) / (Length * Threads) + 1, Threads>>>(bytes, counts, n);
}

template <int Copies>
__device__ unsigned copied_counts[Copies][bins];

template <int Copies>
__global__ void copies_kernel(const unsigned char* bytes, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&copied_counts<Copies>[blockIdx.x % Copies][bytes[i]], 1);
}

template <int Copies>
__global__ void merge_kernel(unsigned* counts) {
  atomicAdd(&counts[threadIdx.x], copied_counts<Copies>[blockIdx.x][threadIdx.x]);
  copied_counts<Copies>[blockIdx.x][threadIdx.x] = 0;
}

template <int Copies>
void global_copies(const unsigned char* bytes, unsigned* counts, int n) {
  copies_kernel<Copies><<<2048, 256>>>(bytes, n);
  merge_kernel<Copies><<<Copies, bins>>>(counts);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, bins * sizeof(unsigned));
  ANSWER(bytes, counts, n);
}
