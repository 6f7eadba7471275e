// Ways to multiply matrices. estimate_benchmark defines ANSWER as one of them.

template <class Sum, bool LanesGoDown>
__global__ void direct_kernel(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = LanesGoDown ? x : y, column = LanesGoDown ? y : x;
  if (row >= rows || column >= columns) return;
  Sum sum = 0;
  for (int k = 0; k < inner; ++k) sum += Sum(a[row * inner + k]) * b[k * columns + column];
  c[row * columns + column] = sum;
}

template <class Sum, bool LanesGoDown, int Width, int Height>
void direct(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  const int side = max(rows, columns);
  const dim3 blocks((side - 1) / Width + 1, (side - 1) / Height + 1);
  direct_kernel<Sum, LanesGoDown><<<blocks, dim3(Width, Height)>>>(a, b, c, rows, inner, columns);
}

/// Each thread makes `Each` x `Each` elements. A tile of b that `IsTurned` is read down its columns.
template <int Threads, int Each, bool IsTurned>
__global__ void tiled_kernel(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  constexpr int side = Threads * Each;
  __shared__ float a_tile[side][Threads], b_tile[side * Threads];
  const auto b_at = [&](int k, int x) -> float& { return b_tile[IsTurned ? x * Threads + k : k * side + x]; };
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * side, left = blockIdx.x * side;
  float sums[Each][Each] = {};
  for (int start = 0; start < inner; start += Threads) {
    for (int i = 0; i < side; i += Threads) {
      const int row = top + i + y, column = left + i + x;
      a_tile[i + y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
      b_at(y, i + x) = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
    }
    __syncthreads();
    for (int k = 0; k < Threads; ++k) {
      for (int i = 0; i < Each; ++i) {
        for (int j = 0; j < Each; ++j) sums[i][j] += a_tile[i * Threads + y][k] * b_at(k, j * Threads + x);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < Each; ++i) {
    for (int j = 0; j < Each; ++j) {
      const int row = top + i * Threads + y, column = left + j * Threads + x;
      if (row < rows && column < columns) c[row * columns + column] = sums[i][j];
    }
  }
}

template <int Threads, int Each, bool IsTurned>
void tiled(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  const dim3 blocks((columns - 1) / (Threads * Each) + 1, (rows - 1) / (Threads * Each) + 1);
  tiled_kernel<Threads, Each, IsTurned><<<blocks, dim3(Threads, Threads)>>>(a, b, c, rows, inner, columns);
}

void matmul(const float* a, const float* b, float* c, int rows, int inner, int columns) {
  ANSWER(a, b, c, rows, inner, columns);
}
