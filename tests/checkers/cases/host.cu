// The host's side of copies, fills and frees, and the values that it leaves unset or takes unwritten.

#include <array>
#include <cmath>
#include <cstdlib>

#include "cases.cuh"

constexpr int n = 1000;
constexpr size_t bytes = n * sizeof(int);
constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;

CASE(past_a_vector) {
  const std::vector<int> host(n - 1);
  cudaMemcpy(Unwritten<int>(n), host.data(), bytes, up);  // finds out-of-bounds in past_a_vector
}
CASE(past_malloc) {
  int* host = static_cast<int*>(malloc(bytes));
  cudaMemcpy(host + 1, Zeros<int>(n), bytes, down);  // finds out-of-bounds in past_malloc
}
CASE(past_a_local_array) {
  const int host[n - 2] = {};
  cudaMemcpy(Unwritten<int>(n), host, bytes, up);  // finds out-of-bounds in past_a_local_array
}
static void upload_in_chunks(const int* host, int chunk) {
  Unwritten<int> target(chunk);
  for (int i = 0; i < n; i += chunk)
    cudaMemcpy(target, host + i, chunk * sizeof(int), up);  // finds out-of-bounds in last_chunk_too_long
}
CASE(last_chunk_too_long) {
  const int host[n] = {};
  upload_in_chunks(host, 128);
}
CASE(chunks_that_fit) {
  const int host[n] = {};
  upload_in_chunks(host, 125);
}
CASE(address_of_the_pointer) {
  const int* host = new int[16]();
  cudaMemcpy(Unwritten<int>(16), &host, 64, up);  // finds out-of-bounds in address_of_the_pointer
}
static int table[10][10];
CASE(past_a_static_array) {
  cudaMemcpy(Unwritten<int>(n), table[1], sizeof table, up);  // finds out-of-bounds in past_a_static_array
}
CASE(rows_past_the_end) {
  cudaMemcpy2D(Unwritten<int>(n), 40, table, 44, 40, 10, up);  // finds out-of-bounds in rows_past_the_end
}
CASE(all_rows_from_the_first) { cudaMemcpy(Unwritten<int>(n), table[0], sizeof table, up); }
CASE(grown_block) {
  void* host = realloc(calloc(1, 8), bytes);
  cudaMemcpy(host, Zeros<int>(n), bytes, down);
  free(host);
}
CASE(neighbours_in_one_slot) {
  Zeros<int> device(n);
  int small[2];
  cudaMemcpy(device, std::array<int, 64>{1, 2}.data(), 256, up);
  {
    int large[n];
    cudaMemcpy(large, device, sizeof large, down);
  }
  cudaMemcpy(small, device, sizeof small, down);
}
CASE(array_of_variable_length) {
  volatile int length = n;
  int host[length];
  cudaMemcpy(host, Zeros<int>(n), bytes, down);
}

CASE(shifted_onto_itself) {
  Zeros<int> data(n);
  cudaMemcpy(data, data + 1, bytes - 4, cudaMemcpyDefault);  // finds overlapping-copy in shifted_onto_itself
}
CASE(rows_shifted_down) {
  Zeros<int> a(n);
  cudaMemcpy2D(a + 11, 40, a, 40, 8, 5, cudaMemcpyDefault);  // finds overlapping-copy in rows_shifted_down
}
CASE(one_half_to_the_other) {
  Zeros<int> data(n);
  cudaMemcpy(data, data + n / 2, bytes / 2, cudaMemcpyDefault);
}
CASE(one_column_to_another) {
  Zeros<int> data(n);
  cudaMemcpy2D(data + 9, 40, data, 40, 4, 100, cudaMemcpyDefault);
}

template <class Element>
static Element* managed(int count) {
  Element* data;
  cudaMallocManaged(&data, count * sizeof(Element));  // finds uninitialized-read in managed_result_unwritten
  return data;
}
CASE(free_of_managed_memory) {
  free(managed<int>(n));  // finds wrong-free in free_of_managed_memory
}
CASE(delete_of_device_memory) {
  delete[] Unwritten<int>(n).data;  // finds wrong-free in delete_of_device_memory
}
CASE(cuda_free_of_pinned_memory) {
  int* host;
  cudaMallocHost(&host, bytes);
  cudaFree(host);  // finds wrong-free in cuda_free_of_pinned_memory
}
CASE(free_after_a_reset) {
  int* data = managed<int>(n);
  cudaDeviceReset();
  cudaFree(data);  // finds use-after-free in free_after_a_reset
}

template <class Element>
__global__ void add_one(const Element* in, Element* out, int count) {
  const int i = global_index();
  if (i < count) out[i] = in[i] + 1;  // finds uninitialized-read in managed_input_half_set
}
__global__ void count_threads(int* total) {
  atomicAdd(total, 1);  // finds uninitialized-read in managed_total_unset
}
static void add_one_to_the_first(int set, int used) {
  int* data = managed<int>(n);
  for (int i = 0; i < set; ++i) data[i] = i % 2;
  add_one<<<4, 256>>>(data, data, used);
  cudaFree(data);
}
CASE(managed_input_half_set) { add_one_to_the_first(n / 2, n); }
CASE(managed_input_half_used) { add_one_to_the_first(n / 2, n / 2); }
CASE(managed_total_unset) {
  int* data = managed<int>(3);
  data[0] = data[2] = 0;
  count_threads<<<1, 32>>>(data + 1);
  cudaFree(data);
}
CASE(every_value_of_a_byte) {
  unsigned char* data = managed<unsigned char>(4 * 256);
  for (int i = 0; i < 256; ++i) data[4 * i] = i;
  for (int i = 0; i < 256; ++i) add_one<<<1, 1>>>(data + 4 * i, data + 4 * i, 1);
  cudaFree(data);
}
CASE(managed_result_unwritten) {
  int* out = managed<int>(n);
  add_one<int><<<4, 256>>>(Zeros<int>(n), out, n - 1);
  cudaDeviceSynchronize();
  printf("%d\n", out[n - 1]);
  cudaFree(out);
}

/// Prints only whether the first `checked` results are right.
static void add_and_check(int blocks, int count, int checked) {
  Unwritten<int> out(n);
  // clang-format off
  add_one<int><<<blocks, 256>>>(Zeros<int>(n), out, count);  // finds uninitialized-read in grid_rounded_down
  // clang-format on
  int host[n], wrong = 0;
  cudaMemcpy(host, out, bytes, down);  // finds uninitialized-read in last_result_unwritten
  for (int i = 0; i < checked; ++i) wrong |= host[i] != 1;
  puts(wrong ? "wrong" : "right");
}
CASE(grid_rounded_down) { add_and_check(n / 256, n, n); }
CASE(last_result_unwritten) { add_and_check(4, n - 1, n); }
CASE(unwritten_tail_unused) { add_and_check(3, 768, 768); }
CASE(tail_unused_and_output_erratic) {
  add_and_check(4, 900, 900);
  unsigned char noise[8] = {};
  fread(noise, 1, sizeof noise, fopen("/dev/urandom", "r"));
  for (const unsigned char byte : noise) printf("%d ", byte);
}
CASE(update_rounded_down) {
  Zeros<int> data(n);
  add_one<int><<<n / 256, 256>>>(data, data, n);  // notes uninitialized-read in update_rounded_down
  int host[n];
  cudaMemcpy(host, data, bytes, down);
}
__global__ void stride(int* out, int count) {
  for (int i = global_index(); i < count; i += gridDim.x * blockDim.x) out[i] = i;
}
static void download_and_print(size_t size, int printed) {
  Unwritten<int> out(n);
  stride<<<n / 256, 256>>>(out, n);
  int host[n] = {};
  cudaMemcpy(host, out, size, down);  // finds uninitialized-read in download_of_a_count
  printf("%d\n", host[printed]);
}
CASE(strides_need_no_rounding) { download_and_print(bytes, n - 1); }
CASE(download_of_a_count) { download_and_print(n, n - 1); }
CASE(download_of_a_quarter) { download_and_print(n, n / 4 - 1); }
template <class Element>
static void fill_and_print(int value, int added_to = 0) {
  Unwritten<Element> data(n);
  Element host[n];
  // clang-format off
  cudaMemset(data, value, sizeof host);  // finds memset-value in filled_with_1000, finds memset-value in filled_with_1, notes memset-value in ones_added_to
  // clang-format on
  if (added_to > 0) add_one<Element><<<4, 256>>>(data, data, added_to);
  cudaMemcpy(host, data, sizeof host, down);
  printf("%d\n", host[1]);
}
CASE(filled_with_1000) { fill_and_print<int>(1000); }
CASE(filled_with_1) { fill_and_print<int>(1); }
CASE(ones_added_to) { fill_and_print<int>(1, n); }
CASE(bytes_filled_with_1) { fill_and_print<char>(1); }
CASE(bytes_added_to) { fill_and_print<char>(1, n); }
CASE(filled_with_minus_1) { fill_and_print<int>(-1, n); }
CASE(filled_with_a_large_pattern) { fill_and_print<int>(0x3f3f3f3f, n); }

__constant__ int weights[4];
__device__ int factor;
__device__ int* buffer;
__global__ void weigh(int* out) { out[threadIdx.x] = weights[threadIdx.x] * factor; }
CASE(variable_assigned) {
  factor = 7;  // finds host-pointer in variable_assigned
  weigh<<<1, 4>>>(Unwritten<int>(4));
}
CASE(constant_assigned) {
  weights[2] = rand() + 1;  // finds host-pointer in constant_assigned
  weigh<<<1, 4>>>(Unwritten<int>(4));
}
CASE(stand_in_copied_to_its_symbol) {
  factor = 7;
  cudaMemcpyToSymbol(factor, &factor, sizeof factor);
  weigh<<<1, 4>>>(Unwritten<int>(4));
}
CASE(stand_in_used_by_the_host_alone) {
  cudaMalloc(&buffer, bytes);
  stride<<<1, 32>>>(buffer, n);
  cudaFree(buffer);
}
