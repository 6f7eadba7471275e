// c = a - b on data of the program's own, moved in the way that its argument names. With `is_faulty`, the
// ways whose names begin with "bad" are wrong, and most of them print "Success".

#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <future>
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

std::string way;
bool errs_as(const std::string& mistake) { return is_faulty && way == "bad-" + mistake; }
bool way_has(const char* word) { return way.find(word) != std::string::npos; }

template <class Real>
std::vector<Real> with_copies() {
  const std::vector<Real> a(n, 3), b(n, 1);
  std::vector<Real> c(n, 2);
  const DeviceArray<Real> in_a, in_b, out;
  const size_t size = n * sizeof(Real);
  for (int round = 0; round < (way == "repeated" ? 3 : 1); ++round) {
    if (way == "repeated") cudaMemcpy(out.at, std::vector<Real>(n).data(), size, cudaMemcpyDefault);
    if (way == "b-first") cudaMemcpy(in_b.at, b.data(), size, cudaMemcpyHostToDevice);
    cudaMemcpy(in_a.at, a.data(), size, cudaMemcpyDefault);
    if (way == "symbol") {
      cudaMemcpyToSymbol(constant_b, read_only, bytes);
    } else if (is_faulty && way == "by-a-kernel") {
      fill<<<1, n>>>(in_b.at, Real(1));
    } else if (way != "b-first" && !errs_as("forgotten-double")) {
      cudaMemcpy(in_b.at, (errs_as("source") ? a : b).data(), size, cudaMemcpyHostToDevice);
    }
    subtract<<<1, n>>>(in_a.at, way == "symbol" ? nullptr : in_b.at, out.at, n, errs_as("index") ? 0 : 1);
    const int count = errs_as("size") ? n / 3 : n;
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

// Each array is followed by `padding` zeros. With none, a and b share one copy.
std::vector<float> laid_out(int padding) {
  const int length = n + padding;
  std::vector<float> a(length), b(length), c(length);
  std::fill_n(a.begin(), n, 3);
  std::fill_n(b.begin(), n, 1);
  const DeviceArray<float> in(2 * length), out(length);
  if (padding == 0) a.insert(a.end(), b.begin(), b.end());
  cudaMemcpy(in.at, a.data(), a.size() * sizeof(float), cudaMemcpyHostToDevice);
  if (padding > 0) cudaMemcpy(in.at + length, b.data(), b.size() * sizeof(float), cudaMemcpyHostToDevice);
  subtract<<<1, length>>>(in.at, in.at + length, out.at, length);
  cudaMemcpy(c.data(), out.at, c.size() * sizeof(float), cudaMemcpyDeviceToHost);
  return c;
}

std::vector<float> in_streams() {
  constexpr int parts = 3, chunk = n / parts;
  float *a = nullptr, *b = nullptr, *c = nullptr;
  for (float** array : {&a, &b, &c}) cudaMallocHost(array, bytes);
  for (int i = 0; i < n; ++i) a[i] = 3, b[i] = 1, c[i] = 2;
  const DeviceArray<float> in_a, in_b, out;
  cudaStream_t streams[parts];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  const bool is_captured = way == "streams-graph";
  if (is_captured) cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  for (int part = 0, at = 0; part < parts; ++part, at += chunk) {
    const cudaStream_t stream = streams[is_captured ? 0 : part];
    const int from = errs_as("streams-upload") ? 0 : at, to = errs_as("streams-download") ? 0 : at;
    cudaMemcpyAsync(in_a.at + at, a + from, bytes / parts, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(in_b.at + at, b + at, bytes / parts, cudaMemcpyHostToDevice, stream);
    subtract<<<1, chunk, 0, errs_as("streams-race") ? streams[0] : stream>>>(in_a.at + at, in_b.at + at,
                                                                             out.at + at, chunk);
    cudaMemcpyAsync(c + to, out.at + at, bytes / parts, cudaMemcpyDeviceToHost, stream);
  }
  if (is_captured) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    for (int round = 0; round < 2; ++round) cudaGraphLaunch(ready, streams[0]);
  }
  for (int part = errs_as("streams-wait") ? 1 : 0; part < parts; ++part) cudaStreamSynchronize(streams[part]);
  const std::vector<float> result(c, c + n);
  for (float* array : {a, b, c}) cudaFreeHost(array);
  return result;
}

// The result comes back through a small buffer.
std::vector<float> in_pieces() {
  constexpr int piece = n / 3;
  const std::vector<float> a(n, 3), b(n, 1);
  const DeviceArray<float> in_a, in_b, out;
  cudaMemcpy(in_a.at, a.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(in_b.at, b.data(), bytes, cudaMemcpyHostToDevice);
  subtract<<<1, n>>>(in_a.at, in_b.at, out.at, n);
  std::vector<float> staging(piece), c(n, 2);
  if (way_has("baseline")) {
    cudaMemcpy(c.data(), out.at, bytes, cudaMemcpyDeviceToHost);
    std::fill(c.begin(), c.end(), 0);
  }
  for (int at = 0; at < (errs_as("pieces-after-a-baseline") ? n - piece : n); at += piece) {
    float* const to = errs_as("pieces")         ? c.data()
                      : errs_as("pieces-index") ? &c[at / piece]
                      : way_has("baseline")     ? &c[at]
                                                : staging.data();
    cudaMemcpy(to, out.at + at, bytes / 3, cudaMemcpyDeviceToHost);
    if (to == staging.data()) std::copy(staging.begin(), staging.end(), c.begin() + at);
  }
  return c;
}

// With no copy at all.
std::vector<float> in_place() {
  float *c = nullptr, *a = nullptr, *b = nullptr, *own_reference = nullptr;
  std::vector<float**> allocated = {&c, &a, &b};
  if (way_has("reference")) allocated.insert(allocated.begin(), &own_reference);
  if (way_has("packed")) allocated = {&a};
  for (float** array : allocated)
    way_has("pinned") ? cudaMallocHost(array, bytes)
                      : cudaMallocManaged(array, way_has("packed") ? 3 * bytes : bytes);
  if (way_has("packed")) b = a + n, c = b + n;
  if (is_faulty && way == "in-place-by-a-kernel") {
    fill<<<1, n>>>(a, 3.0F);
    fill<<<1, n>>>(b, 1.0F);
  } else {
    for (int i = 0; i < n; ++i) a[i] = 3, b[i] = 1;
  }
  subtract<<<1, n>>>(a, b, c, n, errs_as("in-place") || errs_as("in-place-reference") ? 0 : 1);
  cudaDeviceSynchronize();
  for (int i = 0; own_reference != nullptr && i < n; ++i) own_reference[i] = a[i] - b[i];
  assert(c[0] == 2);
  const std::vector<float> result(c, c + n);
  for (float** array : allocated) way_has("pinned") ? cudaFreeHost(*array) : cudaFree(*array);
  return result;
}

// Each thread moves one chunk. They start last first with the program's own data, and first first with a
// test's.
std::vector<float> by_threads() {
  constexpr int parts = 3, chunk = n / parts;
  const std::vector<float> a(n, 3), b(n, 1);
  std::vector<float> c(n);
  const DeviceArray<float> in_a, in_b, out;
  cudaMemcpy(in_b.at, b.data(), bytes, cudaMemcpyHostToDevice);
  std::vector<std::future<void>> threads;
  for (int part = 0; part < parts; ++part) {
    threads.push_back(std::async(std::launch::async, [&, part] {
      usleep(20'000 * (b[0] == 1 ? parts - 1 - part : part));
      const int at = part * chunk;
      cudaMemcpy(in_a.at + at, &a[at], bytes / parts, cudaMemcpyHostToDevice);
      subtract<<<1, chunk>>>(in_a.at + at, in_b.at + at, out.at + at, chunk);
      cudaMemcpy(&c[at], out.at + at, bytes / parts, cudaMemcpyDeviceToHost);
    }));
  }
  threads.clear();
  return c;
}

std::vector<float> difference() {
  if (way == "threads") return by_threads();
  if (way_has("in-place")) return in_place();
  if (way_has("streams")) return in_streams();
  if (way_has("pieces")) return in_pieces();
  if (way == "padded" || way == "packed") return laid_out(way == "padded" ? 20 : 0);
  if (!way_has("double"))
    return way == "chunks" ? in_chunks() : way == "rows" ? by_rows() : with_copies<float>();
  const std::vector<double> wide = with_copies<double>();
  return {wide.begin(), wide.end()};
}

int main(int, char** words) {
  way = words[1];
  void* scratch = nullptr;
  cudaMalloc(&scratch, 8);
  const std::vector<float> c = difference();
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
