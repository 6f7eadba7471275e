#include <cstdlib>

__global__ void through_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  const float value = tile[threadIdx.x][threadIdx.y];
  out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = value;
}

__global__ void by_columns(const float* in, float* out, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  if (x < n) out[x * n + y] = in[y * n + x];
}

__global__ void copy_rows(const float* in, float* out, int rows, int n) {
  const int i = threadIdx.y * n + threadIdx.x;
  if (threadIdx.x < n && threadIdx.y < rows) out[i] = in[i];
}

__global__ void add_index(float* data) { data[threadIdx.x] += threadIdx.x; }

static const dim3 block(32, 32);

void tiled(const float* in, float* out, int n) { through_tile<<<dim3(n / 32, n / 32), block>>>(in, out, n); }
void naive(const float* in, float* out, int n) { by_columns<<<dim3(n / 32, n / 32), block>>>(in, out, n); }
void only_copies(const float* in, float* out, int n) { copy_rows<<<1, block>>>(in, out, n, n); }
void through_null(const float* in, float*, int n) { copy_rows<<<1, block>>>(in, nullptr, n, n); }

void careless(const float* in, float* out, int n) {
  float* scratch;
  cudaMalloc(&scratch, 100);
  copy_rows<<<1, block>>>(in, out, 32, n);
}

__global__ void copy_all(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

void reads_early(const float* in, float* out, int n) {
  float* both;
  cudaMallocManaged(&both, 2 * n * sizeof(float));
  for (int i = 0; i < n; ++i) both[i] = in[i];
  copy_all<<<1, n>>>(both, both + n, n);
  for (int i = 0; i < n; ++i) out[i] = both[n + i];
  cudaFree(both);
}

static void round_trip(const float* in, float* out, int n, int uploaded, int blocks, int downloaded) {
  float *source, *target;
  cudaMalloc(&source, uploaded * sizeof(float));
  cudaMalloc(&target, downloaded * sizeof(float));
  cudaMemcpy(source, in, uploaded * sizeof(float), cudaMemcpyHostToDevice);
  copy_all<<<blocks, 32>>>(source, target, n);
  cudaMemcpy(out, target, downloaded * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(source);
  cudaFree(target);
}

void uploads_too_much(const float* in, float* out, int n) { round_trip(in, out, n, 128, 4, n); }
void rounds_down(const float* in, float* out, int n) { round_trip(in, out, n, n, n / 32, n); }
void downloads_a_tail(const float* in, float* out, int n) { round_trip(in, out, n, n, 4, 128); }

// The emulator has no driver API.
static void use_the_driver() {
  cudaFunction_t function;
  cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(add_index));
}

void with_the_driver(const float* in, float* out, int n) {
  use_the_driver();
  by_columns<<<1, block>>>(in, out, n);
}

int main(int count, char** arguments) {
  if (count > 2) use_the_driver();
  const int threads = std::atoi(arguments[1]);
  float *data, *forgotten;
  cudaMalloc(&data, threads * sizeof(float));
  if (count > 2) cudaMalloc(&forgotten, 64);
  cudaMemset(data, 0, 32);
  add_index<<<1, threads>>>(data);
  cudaFree(data);
}
