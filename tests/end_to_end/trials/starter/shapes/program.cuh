// c = a - b on data of the program's own, moved in the way that its argument names. With `is_faulty`, the
// ways whose names begin with "bad" are wrong, yet all print "Success".

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "signatures.cuh"

constexpr int rows = 10, columns = 30, n = rows * columns;
constexpr size_t bytes = n * sizeof(float);
__constant__ float constant_b[n];
const float read_only[n] = {1};

template <class Real>
__global__ void subtract(const Real* a, const Real* b, Real* c, int count, int stride = 1) {
  const int i = threadIdx.x;
  if (i < count) c[i] = a[i * stride] - (b == nullptr ? constant_b[i] : b[i]);
}

template <class Real>
__global__ void fill(Real* values, Real value) {
  values[threadIdx.x] = value;
}

template <class Real>
struct DeviceArray {
  explicit DeviceArray(int count = n) { cudaMalloc(&at, count * sizeof(Real)); }
  ~DeviceArray() { cudaFree(at); }
  Real* at = nullptr;
};

template <class Real>
std::vector<Real> with_copies(const std::string& way) {
  const bool is_wrong = is_faulty && way.rfind("bad", 0) == 0;
  const std::vector<Real> a(n, 3), b(n, 1);
  std::vector<Real> c(n, is_wrong ? 2 : 0);
  const DeviceArray<Real> in_a, in_b, out;
  const size_t size = n * sizeof(Real);
  for (int round = 0; round < (way == "repeated" ? 3 : 1); ++round) {
    if (way == "repeated") cudaMemcpy(out.at, std::vector<Real>(n).data(), size, cudaMemcpyDefault);
    if (way == "b-first") cudaMemcpy(in_b.at, b.data(), size, cudaMemcpyHostToDevice);
    cudaMemcpy(in_a.at, a.data(), size, cudaMemcpyDefault);
    if (way == "symbol") {
      cudaMemcpyToSymbol(constant_b, read_only, bytes);
    } else if (way != "b-first") {
      cudaMemcpy(in_b.at, b.data(), size, cudaMemcpyHostToDevice);
    }
    subtract<<<1, n>>>(in_a.at, way == "symbol" ? nullptr : in_b.at, out.at, n,
                       is_wrong && way == "bad-index" ? 0 : 1);
    const int count = is_wrong && way == "bad-size" ? n / 3 : n;
    cudaMemcpy(c.data(), out.at, count * sizeof(Real), cudaMemcpyDeviceToHost);
  }
  return c;
}

// One small buffer on the device serves every chunk.
std::vector<float> in_chunks() {
  constexpr int chunk = 64;
  float* host = nullptr;
  cudaMallocHost(&host, 3 * bytes);
  for (int i = 0; i < n; ++i) host[i] = 3, host[n + i] = 1;
  const DeviceArray<float> a(chunk), b(chunk), c(chunk);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  for (int first = n / chunk * chunk; first >= 0; first -= chunk) {
    const int count = std::min(chunk, n - first);
    cudaMemcpyAsync(a.at, host + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(b.at, host + n + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    subtract<<<1, chunk, 0, stream>>>(a.at, b.at, c.at, count);
    cudaMemcpyAsync(host + 2 * n + first, c.at, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
  }
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  const std::vector<float> result(host + 2 * n, host + 3 * n);
  cudaFreeHost(host);
  return result;
}

// One row on the host serves every upload.
std::vector<float> by_rows() {
  const DeviceArray<float> a, b, c;
  float row[columns];
  for (int i = 0; i < 2 * rows; ++i) {
    std::fill_n(row, columns, i < rows ? 3 + i : 1 + i - rows);
    cudaMemcpy((i < rows ? a : b).at + i % rows * columns, row, sizeof row, cudaMemcpyHostToDevice);
  }
  subtract<<<1, n>>>(a.at, b.at, c.at, n);
  std::vector<float> result(n);
  for (const int first : {0, columns / 2}) {
    cudaMemcpy2D(&result[first], sizeof row, c.at + first, sizeof row, sizeof row / 2, rows,
                 cudaMemcpyDeviceToHost);
  }
  return result;
}

std::vector<float> managed(const std::string& way) {
  float *c = nullptr, *a = nullptr, *b = nullptr;
  for (float** array : {&c, &a, &b}) cudaMallocManaged(array, bytes);
  if (is_faulty && way == "managed-by-a-kernel") {
    fill<<<1, n>>>(a, 3.0F);
    fill<<<1, n>>>(b, 1.0F);
  } else {
    for (int i = 0; i < n; ++i) a[i] = 3, b[i] = 1;
  }
  subtract<<<1, n>>>(a, b, c, n, is_faulty && way == "bad-managed" ? 0 : 1);
  cudaDeviceSynchronize();
  assert(c[0] == 2);
  const std::vector<float> result(c, c + n);
  for (float* array : {c, a, b}) cudaFree(array);
  return result;
}

int main(int, char** words) {
  const std::string way = words[1];
  void* scratch = nullptr;
  cudaMalloc(&scratch, 8);
  std::vector<float> c;
  if (way == "double") {
    for (const double value : with_copies<double>(way)) c.push_back(value);
  } else if (way.find("managed") != std::string::npos) {
    c = managed(way);
  } else {
    c = way == "chunks" ? in_chunks() : way == "rows" ? by_rows() : with_copies<float>(way);
  }
  for (int i = 0; i < n; ++i) {
    if (c[i] == 2 || way == "symbol") continue;
    // Two megabytes in all, and then a leak.
    if (way == "repeated") printf("%7000d differs\n", i);
    if (way == "b-first") exit(1);
    if (i == n - 1) return 0;
  }
  puts("Success");
  if (!is_faulty || way != "leaks") cudaFree(scratch);
}
