// Ways to add up pulls. estimate_benchmark defines ANSWER as one of them.

enum Arithmetic { quick, dividing, power, doubles, double_power };

template <Arithmetic Way>
__device__ void add_pull(float3& total, float4 body, float4 other, float softening) {
  const float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
  const float squared = dx * dx + dy * dy + dz * dz + softening * softening;
  const float scale = Way == quick      ? other.w * rsqrtf(squared * squared * squared)
                      : Way == dividing ? other.w / (squared * sqrtf(squared))
                      : Way == power    ? other.w * powf(squared, -1.5f)
                      : Way == doubles  ? float(other.w / (squared * sqrt(double(squared))))
                                        : float(other.w / pow(double(squared), 1.5));
  total = {total.x + scale * dx, total.y + scale * dy, total.z + scale * dz};
}

template <Arithmetic Way, int Threads, bool HasTiles>
__global__ void pull_kernel(const float4* bodies, float3* accelerations, int n, float softening) {
  __shared__ float4 tile[Threads];
  const int i = blockIdx.x * Threads + threadIdx.x;
  const float4 body = bodies[min(i, n - 1)];
  float3 total = {};
  for (int j = 0; !HasTiles && j < n; ++j) add_pull<Way>(total, body, bodies[j], softening);
  for (int start = 0; HasTiles && start < n; start += Threads) {
    tile[threadIdx.x] = start + threadIdx.x < n ? bodies[start + threadIdx.x] : float4{};
    __syncthreads();
    for (int k = 0; k < Threads; ++k) add_pull<Way>(total, body, tile[k], softening);
    __syncthreads();
  }
  if (i < n) accelerations[i] = total;
}

template <Arithmetic Way, int Threads, bool HasTiles>
void a_thread_each(const float4* bodies, float3* accelerations, int n, float softening) {
  pull_kernel<Way, Threads, HasTiles>
      <<<(n - 1) / Threads + 1, Threads>>>(bodies, accelerations, n, softening);
}

template <Arithmetic Way>
__global__ void warp_kernel(const float4* bodies, float3* accelerations, int n, float softening) {
  const int i = blockIdx.x * blockDim.y + threadIdx.y;
  if (i >= n) return;
  float3 total = {};
  for (int j = threadIdx.x; j < n; j += 32) add_pull<Way>(total, bodies[i], bodies[j], softening);
  for (int distance = 16; distance > 0; distance /= 2) {
    total.x += __shfl_down_sync(0xffffffff, total.x, distance);
    total.y += __shfl_down_sync(0xffffffff, total.y, distance);
    total.z += __shfl_down_sync(0xffffffff, total.z, distance);
  }
  if (threadIdx.x == 0) accelerations[i] = total;
}

template <Arithmetic Way>
void a_warp_each(const float4* bodies, float3* accelerations, int n, float softening) {
  warp_kernel<Way><<<(n - 1) / 8 + 1, dim3(32, 8)>>>(bodies, accelerations, n, softening);
}

void gravity(const float4* bodies, float3* accelerations, int n, float softening) {
  ANSWER(bodies, accelerations, n, softening);
}
