// Reads of memory that nothing wrote. Only a value that is used counts.

#include "cases.cuh"

__global__ void accumulate(const float* in, float* out) {
  out[threadIdx.x] += in[threadIdx.x];  // finds uninitialized-read in sum_into_fresh_memory
}
CASE(sum_into_fresh_memory) { accumulate<<<1, 64>>>(Numbers<float>(64), Unwritten<float>(64)); }
CASE(sum_into_zeros) { accumulate<<<1, 64>>>(Numbers<float>(64), Zeros<float>(64)); }

__global__ void count_threads(int* counter) {
  // clang-format off
  atomicAdd(counter, 1);  // finds uninitialized-read in atomic_on_fresh_memory, finds uninitialized-read in one_byte_set
  // clang-format on
}
CASE(atomic_on_fresh_memory) { count_threads<<<2, 64>>>(Unwritten<int>(1)); }
CASE(one_byte_set) {
  Unwritten<int> counter(1);
  cudaMemset(counter, 0, 1);  // finds uninitialized-read in one_byte_set
  count_threads<<<2, 64>>>(counter);
}
CASE(atomic_on_zero) { count_threads<<<2, 64>>>(Zeros<int>(1)); }

__global__ void exchange_first(int* slots) { atomicExch(&slots[threadIdx.x], 1); }
CASE(exchange_into_fresh_memory) { exchange_first<<<1, 32>>>(Unwritten<int>(32)); }

__global__ void copy_floats(const float* in, float* out) {
  const int i = threadIdx.x;
  out[i] =
      in[i];  // finds uninitialized-read in short_upload, finds uninitialized-read in copied_on_the_device
}
CASE(short_upload) {
  Unwritten<float> in(64);
  const float host[64] = {};
  constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
  cudaMemcpy(in, host, 64, up);  // finds uninitialized-read in short_upload
  copy_floats<<<1, 64>>>(in, Zeros<float>(64));
}
CASE(copied_on_the_device) {
  Zeros<float> in(64);
  cudaMemcpy(in, Unwritten<float>(64), 256, cudaMemcpyDeviceToDevice);
  copy_floats<<<1, 64>>>(in, Zeros<float>(64));
}
CASE(written_by_an_earlier_kernel) {
  Unwritten<float> middle(64);
  copy_floats<<<1, 64>>>(Numbers<float>(64), middle);
  copy_floats<<<1, 64>>>(middle, Unwritten<float>(64));
}
CASE(partly_written_copied_back) {
  Unwritten<float> out(64);
  copy_floats<<<1, 10>>>(Numbers<float>(64), out);
  float host[64];
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}
CASE(never_written_copied_back) {
  Unwritten<float> out(64);
  float host[64];
  constexpr cudaMemcpyKind back = cudaMemcpyDeviceToHost;
  cudaMemcpy(host, out, 256, back);  // notes uninitialized-read in never_written_copied_back
}

__global__ void smooth(const float* in, float* out, bool load_halo) {
  __shared__ float tile[66];
  const int t = threadIdx.x + 1;
  tile[t] = in[threadIdx.x];
  if (load_halo && t == 1) tile[0] = tile[65] = 0;
  __syncthreads();
  out[threadIdx.x] = tile[t - 1] + tile[t] + tile[t + 1];  // finds uninitialized-read in halo_not_loaded
}
CASE(halo_not_loaded) { smooth<<<1, 64>>>(Numbers<float>(64), Zeros<float>(64), false); }
CASE(halo_loaded) { smooth<<<1, 64>>>(Numbers<float>(64), Zeros<float>(64), true); }

__global__ void shared_bins(const int* in, int* out, bool clear) {
  __shared__ int bins[32];
  if (clear) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] % 32], 1);  // finds uninitialized-read in bins_not_cleared
  __syncthreads();
  out[threadIdx.x] = bins[in[threadIdx.x] % 32];
}
CASE(bins_not_cleared) { shared_bins<<<1, 32>>>(Numbers<int>(32), Zeros<int>(32), false); }
CASE(bins_cleared) { shared_bins<<<1, 32>>>(Numbers<int>(32), Zeros<int>(32), true); }

__global__ void sum_ragged(const float* in, float* out, int n) {
  __shared__ float partial[64];
  const int t = threadIdx.x;
  if (t < n) partial[t] = in[t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];  // finds uninitialized-read in sum_of_a_ragged_block
    __syncthreads();
  }
  if (t == 0) *out = partial[0];
}
CASE(sum_of_a_ragged_block) { sum_ragged<<<1, 64>>>(Numbers<float>(64), Zeros<float>(1), 50); }
CASE(sum_of_a_full_block) { sum_ragged<<<1, 64>>>(Numbers<float>(64), Zeros<float>(1), 64); }

// Garbage flows only towards higher elements, which are never stored.
__global__ void scan_ragged(const float* in, float* out, int n) {
  __shared__ float sums[64];
  const int t = threadIdx.x;
  if (t < n) sums[t] = in[t];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const float left = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += left;
  }
  if (t < n) out[t] = sums[t];
}
CASE(scan_of_a_ragged_block) { scan_ragged<<<1, 64>>>(Numbers<float>(50), Zeros<float>(50), 50); }

// Threads outside the matrix multiply garbage and throw the result away.
__global__ void multiply_ragged(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ float tile_a[8][8];
  __shared__ float tile_b[8][8];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int base = 0; base < depth; base += 8) {
    if (y < n) tile_a[y][x] = a[y * depth + base + x];
    if (x < n) tile_b[y][x] = b[(base + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  if (x < n && y < n) c[y * n + x] = sum;
}
CASE(product_of_ragged_tiles) {
  multiply_ragged<<<1, dim3(8, 8)>>>(Numbers<float>(80), Numbers<float>(80), Zeros<float>(25), 5, 16);
}

__global__ void select_written(const int* in, int* out, int written, int used) {
  __shared__ int values[32];
  const int t = threadIdx.x;
  if (t < written) values[t] = in[t];
  __syncthreads();
  const int value = *static_cast<volatile int*>(&values[t]);  // finds uninitialized-read in garbage_selected
  out[t] = t < used ? value : 0;
  out[32 + t] = value * (t < used);
  if (t < used && value > 100) out[64 + t] = 1;
}
CASE(garbage_selected) { select_written<<<1, 32>>>(Numbers<int>(32), Zeros<int>(96), 20, 21); }
CASE(garbage_discarded) { select_written<<<1, 32>>>(Numbers<int>(32), Zeros<int>(96), 20, 20); }

__global__ void branch_on(const int* flags, int* out) {
  if (flags[threadIdx.x] > 0) out[threadIdx.x] = 1;  // finds uninitialized-read in branch_on_garbage
}
CASE(branch_on_garbage) { branch_on<<<1, 32>>>(Unwritten<int>(32), Zeros<int>(32)); }

__global__ void print_first(const int* in) {
  printf("%d\n", *in & 1);  // finds uninitialized-read in garbage_printed
}
CASE(garbage_printed) { print_first<<<1, 1>>>(Unwritten<int>(1)); }

struct Padded {
  char tag;
  double value;
  int count;
};
struct alignas(16) Point {
  float x, y, z;
};
__global__ void make_records(Padded* records, Point* points) {
  records[threadIdx.x].tag = 'a';
  records[threadIdx.x].value = threadIdx.x;
  records[threadIdx.x].count = 1;
  points[threadIdx.x].x = points[threadIdx.x].y = points[threadIdx.x].z = 1;
}
__global__ void copy_records(const Padded* records, Padded* copies, const Point* points, Point* moved) {
  __shared__ Padded staged[32];
  staged[threadIdx.x] = records[threadIdx.x];
  __syncthreads();
  copies[threadIdx.x] = staged[31 - threadIdx.x];
  Point point = points[threadIdx.x];
  point.x += point.y * point.z;
  moved[threadIdx.x] = point;
}
CASE(structs_with_padding) {
  Unwritten<Padded> records(32), copies(32);
  Unwritten<Point> points(32), moved(32);
  make_records<<<1, 32>>>(records, points);
  copy_records<<<1, 32>>>(records, copies, points, moved);
  copy_records<<<1, 32>>>(copies, records, moved, points);
}

__global__ void sum_vectors(const float4* in, float* out, int n) {
  const float4 v = in[threadIdx.x];  // finds uninitialized-read in vector_tail_used
  const int left = n - 4 * threadIdx.x;
  out[threadIdx.x] = v.x + (left > 1 ? v.y : 0) + (left > 2 ? v.z : 0) + (left > 3 ? v.w : 0);
}
static void sum_thirty(int n) {
  Unwritten<float4> in(8);
  cudaMemset(in, 0, 30 * sizeof(float));
  sum_vectors<<<1, 8>>>(in, Zeros<float>(8), n);
}
CASE(vector_tail_used) { sum_thirty(32); }
CASE(vector_tail_ignored) { sum_thirty(30); }

__global__ void sum_warp(const float* in, float* out, int n, bool guard) {
  const int lane = threadIdx.x;
  const unsigned mask = __ballot_sync(~0u, lane < n);
  if (lane >= n) return;
  float sum = in[lane];
  for (int step = 16; step > 0; step /= 2) {
    const float other = __shfl_down_sync(mask, sum, step);  // finds uninitialized-read in absent_lane_used
    if (!guard || lane + step < n) sum += other;
  }
  if (lane == 0) *out = sum;
}
CASE(absent_lane_used) { sum_warp<<<1, 32>>>(Numbers<float>(32), Zeros<float>(1), 20, false); }
CASE(absent_lane_discarded) { sum_warp<<<1, 32>>>(Numbers<float>(32), Zeros<float>(1), 20, true); }

// Lane 0 depends on the first four slots only.
__global__ void sum_four_warps(const float* in, float* out) {
  __shared__ float slots[32];
  if (threadIdx.x < 4) slots[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = slots[threadIdx.x];
  for (int step = 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) *out = sum;
}
CASE(garbage_shuffled_away) { sum_four_warps<<<1, 32>>>(Numbers<float>(4), Zeros<float>(1)); }

__global__ void add_coordinates(const float3* points, float* out) {
  out[threadIdx.x] = points[threadIdx.x].x + points[threadIdx.x].y + points[threadIdx.x].z;
}
CASE(copied_twelve_bytes_at_a_time) {
  const Unwritten<float3> points(16);
  const float3 point{1, 2, 3};
  for (int i = 0; i < 16; ++i) cudaMemcpy(points + i, &point, sizeof point, cudaMemcpyHostToDevice);
  add_coordinates<<<1, 16>>>(points, Zeros<float>(16));
}

__global__ void sum_doubles(double* out, int filled) {
  __shared__ double partial[32];
  if (threadIdx.x < filled) partial[threadIdx.x] = 1;
  __syncthreads();
  double sum = partial[threadIdx.x];  // finds uninitialized-read in doubles_half_filled
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) *out = sum;
}
CASE(doubles_half_filled) { sum_doubles<<<1, 32>>>(Zeros<double>(1), 16); }
CASE(doubles_all_filled) { sum_doubles<<<1, 32>>>(Zeros<double>(1), 32); }
