// Bounds, alignment, stale and host pointers, bad copies and leaks.

#include <cstdlib>

#include "cases.cuh"

__global__ void fill_unguarded(float* out) {
  out[global_index()] = 1;  // finds out-of-bounds in global_overrun
}
CASE(global_overrun) { fill_unguarded<<<4, 256>>>(Unwritten<float>(1000)); }
CASE(global_exact_fit) { fill_unguarded<<<4, 256>>>(Unwritten<float>(1024)); }

__global__ void difference(const float* in, float* out, int first) {
  const int i = global_index();
  if (i >= first) out[i] = in[i] - in[i - 1];  // finds out-of-bounds in global_underrun
}
CASE(global_underrun) { difference<<<2, 64>>>(Numbers<float>(128), Zeros<float>(128), 0); }
CASE(global_guarded_edge) { difference<<<2, 64>>>(Numbers<float>(128), Zeros<float>(128), 1); }

__device__ __forceinline__ void put(float* out, int i) {
  out[i] = 2;  // finds out-of-bounds in overrun_in_helper
}
__global__ void fill_through_helper(float* out) { put(out, threadIdx.x); }
CASE(overrun_in_helper) { fill_through_helper<<<1, 32>>>(Unwritten<float>(31)); }

__global__ void count_values(const int* in, int* bins) {
  atomicAdd(&bins[in[threadIdx.x]], 1);  // finds out-of-bounds in atomic_overrun
}
CASE(atomic_overrun) { count_values<<<1, 256>>>(Numbers<int>(256), Zeros<int>(251)); }
CASE(atomic_in_bounds) { count_values<<<1, 256>>>(Numbers<int>(256), Zeros<int>(252)); }

__global__ void fill_far(float* out, long long index) {
  out[index] = 1;  // finds out-of-bounds in far_overrun, finds out-of-bounds in null_pointer
}
CASE(far_overrun) { fill_far<<<1, 1>>>(Unwritten<float>(16), 1LL << 31); }
CASE(null_pointer) { fill_far<<<1, 1>>>(nullptr, 3); }

__global__ void copy_vectors(const float* in, float* out) {
  const float4* vectors = reinterpret_cast<const float4*>(in);
  const float4 v =
      vectors[threadIdx.x];  // finds out-of-bounds in vector_tail, finds misaligned in odd_vector
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
CASE(vector_tail) { copy_vectors<<<1, 8>>>(Numbers<float>(30), Zeros<float>(8)); }
CASE(odd_vector) { copy_vectors<<<1, 8>>>(Numbers<float>(40) + 1, Zeros<float>(8)); }
CASE(aligned_vector) { copy_vectors<<<1, 8>>>(Numbers<float>(40) + 4, Zeros<float>(8)); }

__global__ void two_tiles(float* out, int shift) {
  __shared__ float first[64];
  __shared__ float second[64];
  first[threadIdx.x] = threadIdx.x;
  second[threadIdx.x] = 1;
  __syncthreads();
  const float value = first[threadIdx.x + shift];  // finds out-of-bounds in shared_into_neighbour
  out[threadIdx.x] = value + second[63 - threadIdx.x];
}
CASE(shared_into_neighbour) { two_tiles<<<1, 64>>>(Zeros<float>(64), 1); }
CASE(shared_in_bounds) { two_tiles<<<1, 64>>>(Zeros<float>(64), 0); }

__global__ void reverse_dynamic(float* data) {
  extern __shared__ float dynamic[];
  dynamic[threadIdx.x] = data[threadIdx.x];  // finds out-of-bounds in dynamic_shared_in_elements
  __syncthreads();
  data[threadIdx.x] = dynamic[threadIdx.x / 4];
}
CASE(dynamic_shared_in_elements) { reverse_dynamic<<<1, 512, 512>>>(Numbers<float>(512)); }
CASE(dynamic_shared_in_bytes) { reverse_dynamic<<<1, 512, 512 * sizeof(float)>>>(Numbers<float>(512)); }

__global__ void swap_buffers(int* out, int rounds) {
  __shared__ int ping[32];
  __shared__ int pong[32];
  int* from = ping;
  int* to = pong;
  from[threadIdx.x] = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[31 - threadIdx.x] + 1;
    int* const held = from;
    from = to;
    to = held;
  }
  out[threadIdx.x] = from[threadIdx.x];
}
CASE(shared_pointer_swap) { swap_buffers<<<1, 32>>>(Zeros<int>(32), 5); }

__global__ void shared_at_byte(int* out, int byte) {
  __shared__ __align__(4) char bytes[64];
  bytes[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<int*>(bytes + byte);  // finds misaligned in odd_shared
}
CASE(odd_shared) { shared_at_byte<<<1, 64>>>(Zeros<int>(64), 2); }
CASE(aligned_shared) { shared_at_byte<<<1, 64>>>(Zeros<int>(64), 8); }

__global__ void local_table(int* out, int last) {
  int table[16];
  for (int i = 0; i < 16; ++i) table[i] = out[i] * i;
  out[16 + threadIdx.x] = table[last - threadIdx.x];  // finds out-of-bounds in local_overrun
}
CASE(local_overrun) { local_table<<<1, 8>>>(Numbers<int>(32), 16); }
CASE(local_in_bounds) { local_table<<<1, 8>>>(Numbers<int>(32), 15); }

__constant__ float weights[5] = {1, 2, 3, 2, 1};
__global__ void weigh(float* out) {
  out[threadIdx.x] = weights[threadIdx.x];  // finds out-of-bounds in constant_overrun
}
CASE(constant_overrun) { weigh<<<1, 6>>>(Zeros<float>(6)); }
CASE(constant_in_bounds) { weigh<<<1, 5>>>(Zeros<float>(6)); }

__device__ int totals[8];
__global__ void fill_totals() {
  totals[threadIdx.x] += 1;  // finds out-of-bounds in variable_overrun
}
CASE(variable_overrun) { fill_totals<<<1, 9>>>(); }
CASE(variable_in_bounds) { fill_totals<<<1, 8>>>(); }

__global__ void set_one(float* out) {
  out[threadIdx.x] = 1;  // finds use-after-free in kernel_after_free, finds host-pointer in host_array
}
CASE(kernel_after_free) {
  float* data;
  cudaMalloc(&data, 128);
  cudaFree(data);
  set_one<<<1, 32>>>(data);
}
CASE(host_array) {
  std::vector<float> host(32);
  set_one<<<1, 32>>>(host.data());
  cudaDeviceSynchronize();
}
CASE(pinned_and_managed) {
  float *pinned, *managed;
  cudaMallocHost(&pinned, 128);
  cudaMallocManaged(&managed, 128);
  for (int i = 0; i < 32; ++i) pinned[i] = managed[i] = i;
  difference<<<1, 32>>>(pinned, managed, 1);
  difference<<<1, 32>>>(managed, pinned, 1);
  cudaDeviceSynchronize();
  cudaFreeHost(pinned);
  cudaFree(managed);
}

__global__ void use_heap(int* out, int count, bool stale) {
  int* block = static_cast<int*>(malloc(4 * sizeof(int)));
  for (int i = 0; i < count; ++i) block[i] = i;  // finds out-of-bounds in heap_overrun
  *out = block[count / 2];
  free(block);
  if (stale) *out = *static_cast<volatile int*>(block);  // finds use-after-free in heap_after_free
}
CASE(heap_overrun) { use_heap<<<1, 1>>>(Zeros<int>(1), 5, false); }
CASE(heap_after_free) { use_heap<<<1, 1>>>(Zeros<int>(1), 4, true); }
CASE(heap_in_bounds) { use_heap<<<1, 1>>>(Zeros<int>(1), 4, false); }

static float host_floats[200];
CASE(copy_too_long) {
  Zeros<float> data(100);
  cudaMemcpy(data, host_floats, 404, cudaMemcpyHostToDevice);  // finds out-of-bounds in copy_too_long
}
CASE(copy_back_too_long) {
  Zeros<float> data(100);
  constexpr cudaMemcpyKind back = cudaMemcpyDeviceToHost;
  cudaMemcpy(host_floats, data + 1, 400, back);  // finds out-of-bounds in copy_back_too_long
}
CASE(set_too_long) {
  Zeros<float> data(100);
  cudaMemset(data, 0, 800);  // finds out-of-bounds in set_too_long
}
CASE(copy_after_free) {
  float* data;
  cudaMalloc(&data, 400);
  cudaFree(data);
  cudaMemcpy(data, host_floats, 400, cudaMemcpyHostToDevice);  // finds use-after-free in copy_after_free
}
CASE(copy_of_the_end) {
  Zeros<float> data(100);
  cudaMemcpy(host_floats, data + 99, 4, cudaMemcpyDeviceToHost);
  cudaMemcpy(host_floats, data + 100, 0, cudaMemcpyDeviceToHost);
}

CASE(double_free) {
  float* data;
  cudaMalloc(&data, 400);
  cudaFree(data);
  cudaFree(data);  // finds use-after-free in double_free
}
CASE(free_of_host_memory) {
  cudaFree(host_floats);  // finds host-pointer in free_of_host_memory
}
CASE(free_of_null) { cudaFree(nullptr); }

CASE(leak_in_a_loop) {
  float* data = nullptr;
  for (int i = 0; i < 3; ++i) cudaMalloc(&data, 400);  // finds leak in leak_in_a_loop
  cudaFree(data);
}
CASE(pinned_leak) {
  float* data;
  cudaMallocHost(&data, 400);  // finds leak in pinned_leak
}
CASE(freed_by_a_static) { static Zeros<float> kept(100); }
CASE(kept_in_a_static_pointer) {
  static float* scratch = nullptr;
  if (scratch == nullptr) cudaMalloc(&scratch, 400);  // notes leak in kept_in_a_static_pointer
}
CASE(freed_by_reset) {
  float* data;
  cudaMalloc(&data, 400);
  cudaDeviceReset();
}
CASE(exit_on_an_error) {
  float* data;
  cudaMalloc(&data, 400);
  std::exit(1);
}

__global__ void resample(const float* in, float* out, int n, int m) {
  const int i = 42'930 + threadIdx.x;
  out[threadIdx.x] = in[i * n / m];  // finds out-of-bounds in product_overflows
}
CASE(product_overflows) { resample<<<1, 32>>>(Zeros<float>(50000), Zeros<float>(32), 50000, 60000); }

__global__ void read_at(int* data, int index) {
  data[0] = data[index];  // finds out-of-bounds in far_below_the_first_buffer
}
CASE(far_below_the_first_buffer) { read_at<<<1, 1>>>(Zeros<int>(1), -2'000'000'000); }

// The threads beyond a row's end also write to the next row.
__global__ void number_cells(int* cells, int columns) {
  cells[threadIdx.y * columns + threadIdx.x] = threadIdx.x;  // finds out-of-bounds in no_test_of_the_column
}
CASE(no_test_of_the_column) { number_cells<<<1, dim3(32, 4)>>>(Zeros<int>(80), 20); }

struct Shape {
  __host__ __device__ virtual int sides() const { return 4; }
};
__global__ void count_sides(const Shape* shape, int* out) {
  *out = shape->sides();  // finds host-pointer in object_from_the_host
}
CASE(object_from_the_host) {
  const Shape shape;
  Unwritten<Shape> copy(1);
  cudaMemcpy(copy, &shape, sizeof shape, cudaMemcpyHostToDevice);
  count_sides<<<1, 1>>>(copy, Zeros<int>(1));
}

__global__ void use_the_heap(size_t bytes) {
  *static_cast<volatile int*>(malloc(bytes)) = 1;  // finds out-of-bounds in heap_is_full
}
CASE(heap_is_full) { use_the_heap<<<1, 1>>>(16 << 20); }

__global__ void fill_rows(float* image, size_t pitch) {
  image[blockIdx.x * pitch + threadIdx.x] = 7;  // finds out-of-bounds in pitch_as_elements
}
CASE(pitch_as_elements) {
  float* image;
  size_t pitch;
  cudaMallocPitch(&image, &pitch, 96 * sizeof(float), 8);
  fill_rows<<<8, 96>>>(image, pitch);
  cudaFree(image);
}
