// Ways to add up an array. estimate_benchmark defines ANSWER as one of them.

using Total = unsigned long long;

enum Tree { modulo, strided, halving };

template <Tree Shape, int Threads>
__global__ void tree_kernel(const unsigned* values, Total* total, int n) {
  __shared__ Total partial[Threads];
  const unsigned me = threadIdx.x, i = blockIdx.x * Threads + me;
  partial[me] = i < n ? values[i] : 0;
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (Shape == modulo && me % (2 * step) == 0) partial[me] += partial[me + step];
    if (Shape == strided && 2 * step * me < Threads) partial[2 * step * me] += partial[2 * step * me + step];
    if (const unsigned half = Threads >> __ffs(step); Shape == halving && me < half)
      partial[me] += partial[me + half];
    __syncthreads();
  }
  if (me == 0) atomicAdd(total, partial[0]);
}

template <Tree Shape, int Threads>
void tree(const unsigned* values, Total* total, int n) {
  tree_kernel<Shape, Threads><<<(n - 1) / Threads + 1, Threads>>>(values, total, n);
}

template <bool Shuffles>
__global__ void striding_kernel(const unsigned* values, Total* total, int n) {
  Total mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += values[i];
  for (int distance = 16; Shuffles && distance > 0; distance /= 2)
    mine += __shfl_xor_sync(0xffffffff, mine, distance);
  if (!Shuffles || threadIdx.x % 32 == 0) atomicAdd(total, mine);
}

template <bool Shuffles, int Blocks, int Threads>
void striding(const unsigned* values, Total* total, int n) {
  striding_kernel<Shuffles><<<Blocks, Threads>>>(values, total, n);
}

template <int Length>
__global__ void stretch_kernel(const unsigned* values, Total* total, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * Length;
  Total mine = 0;
  for (int i = first; i < min(n, first + Length); ++i) mine += values[i];
  atomicAdd(total, mine);
}

template <int Length>
void stretches(const unsigned* values, Total* total, int n) {
  stretch_kernel<Length><<<(n - 1) / (Length * 128) + 1, 128>>>(values, total, n);
}

void sum(const unsigned* values, Total* total, int n) {
  cudaMemset(total, 0, sizeof(Total));
  ANSWER(values, total, n);
}
