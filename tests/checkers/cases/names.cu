// Mistakes whose messages must use the program's own names, types and dimensions.

#include <cstdlib>

#include "cases.cuh"

using real = float;
constexpr int side = 4;

struct Body {
  char tag;
  double3 position;
  real forces[2];
};

template <class Value, int Width>
__global__ void transpose_tile(Value* data) {
  __shared__ Value tile[Width][Width + 1];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * Width + threadIdx.x];
  data[threadIdx.y * Width + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
CASE(templated_tile) { transpose_tile<short, side><<<1, dim3(side, side)>>>(Numbers<short>(side * side)); }

__global__ void read_a_field(const Body* bodies, real* out) { *out = bodies[threadIdx.x].forces[1]; }
CASE(field_of_a_struct) { read_a_field<<<1, 1>>>(Unwritten<Body>(3).data + 1, Zeros<real>(1)); }

__global__ void two_halves(const int* first, int* second) { second[threadIdx.x] = first[0]; }
CASE(one_allocation) {
  const Zeros<int> both(16);
  two_halves<<<1, 9>>>(both, both + 8);
}

__global__ void read_words(const unsigned char* bytes, unsigned* out) {
  out[threadIdx.x] = reinterpret_cast<const unsigned*>(bytes)[threadIdx.x];
}
CASE(wide_access) { read_words<<<1, 3>>>(Zeros<unsigned char>(10), Zeros<unsigned>(3)); }

__global__ void read_vectors(float* out) {
  __shared__ float4 tile[16];
  if (threadIdx.x < 8) tile[threadIdx.x] = make_float4(out[0], 2, 3, 4);
  __syncthreads();
  const float4 mine = tile[threadIdx.x];
  out[1 + threadIdx.x] = mine.x + mine.y + mine.z + mine.w;
}
CASE(vector_elements) { read_vectors<<<1, 16>>>(Zeros<float>(17)); }

namespace lab {
__device__ double table[2][3];
}
__global__ void read_table(double* out, int row) { *out = lab::table[row][1]; }
CASE(device_matrix) { read_table<<<1, 1>>>(Zeros<double>(1), 2); }

__global__ void read_rows(const int (*rows)[side], int* out) { *out = rows[2][1]; }
CASE(pointer_to_rows) {
  read_rows<<<1, 1>>>(reinterpret_cast<int(*)[side]>(Zeros<int>(8).data), Zeros<int>(1));
}

struct Grid {
  int* cells;
  int length;
};
__global__ void fill_grid(Grid grid) { grid.cells[grid.length] = 1; }
CASE(pointer_in_a_struct) {
  int* cells_d;
  cudaMalloc(&cells_d, 5 * sizeof(int));
  fill_grid<<<1, 1>>>({cells_d, 5});
  cudaFree(cells_d);
}

__global__ void leave_early(int* out, int n) {
  __shared__ int parts[32];
  if (threadIdx.x >= n) return;
  parts[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = parts[31 - threadIdx.x];
}
CASE(early_return) { leave_early<<<1, 32>>>(Zeros<int>(32), 20); }

CASE(short_vector) {
  std::vector<double> inputs(9);
  const Zeros<double> inputs_d(10);
  cudaMemcpy(inputs_d, inputs.data(), 10 * sizeof(double), cudaMemcpyHostToDevice);
}

__global__ void last_of(const int* in, int* out) { *out = in[15]; }
CASE(quarter_uploaded) {
  int values[16] = {}, *values_d;
  const size_t part = 4 * sizeof(int);
  cudaMalloc(&values_d, sizeof values);
  cudaMemcpy(values_d, values, part, cudaMemcpyHostToDevice);
  last_of<<<1, 1>>>(values_d, Zeros<int>(1));
  cudaFree(values_d);
}
CASE(count_uploaded) {
  int values[16] = {}, *values_d, length = 16;
  cudaMalloc(&values_d, sizeof values);
  cudaMemcpy(values_d, values, length, cudaMemcpyHostToDevice);
  last_of<<<1, 1>>>(values_d, Zeros<int>(1));
  cudaFree(values_d);
}

CASE(leaked_array) {
  cudaArray_t image;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&image, &format, 4, 4);
}

__global__ void sum_rows(const int* start, const int* values, int* total) {
  int sum = 0;
  for (int k = start[threadIdx.x]; k < start[threadIdx.x + 1]; ++k) sum += values[k];
  atomicAdd(total, sum);
}
CASE(wild_index) { sum_rows<<<1, 128>>>(Zeros<int>(101), Zeros<int>(100), Zeros<int>(1)); }

__global__ void transpose_unguarded(const float* in, float* out, int rows, int columns) {
  out[threadIdx.x * rows + threadIdx.y] = in[threadIdx.y * columns + threadIdx.x];
}
CASE(no_bounds_test) { transpose_unguarded<<<1, dim3(8, 8)>>>(Numbers<float>(35), Zeros<float>(35), 5, 7); }

CASE(host_argument) {
  int values[16] = {};
  last_of<<<1, 1>>>(values, Zeros<int>(1));
}
CASE(null_argument) { last_of<<<1, 1>>>(Zeros<int>(16), nullptr); }

__global__ void left_neighbours(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x - 1]; }
CASE(unsigned_neighbour) { left_neighbours<<<1, 8>>>(Zeros<int>(8), Zeros<int>(8)); }

__global__ void count_up(double* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = threadIdx.x;
}
CASE(narrower_type) {
  double* values_d;
  cudaMalloc(&values_d, 10 * sizeof(float));
  count_up<<<1, 32>>>(values_d, 10);
  cudaFree(values_d);
}
