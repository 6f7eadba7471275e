__global__ void through_padded_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * n + left + threadIdx.x];
  __syncthreads();
  out[(left + threadIdx.y) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

void tiled(const float* in, float* out, int n) {
  through_padded_tile<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(in, out, n);
}
void naive(const float* in, float* out, int n) { tiled(in, out, n); }
void never_written(const float* in, float* out, int n) { tiled(in, out, n); }
