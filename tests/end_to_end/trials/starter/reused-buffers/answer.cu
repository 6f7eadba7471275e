// With one argument, it doubles an array twice into one buffer. With two, it smooths one in two managed
// buffers that take turns. The first argument names the way, which may be wrong.

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

constexpr int n = 100;
constexpr size_t bytes = n * sizeof(float);

__global__ void multiplies(const float* in, float* out, int first) {
  if (threadIdx.x >= first) out[threadIdx.x] = 2 * in[threadIdx.x];
}

__global__ void adds(const float* in, float* out, int first, int end) {
  if (threadIdx.x >= first && threadIdx.x < end) out[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x];
}

__global__ void clamps(float* values) {
  if (values[threadIdx.x] > 1000) values[threadIdx.x] = 1000;
}

__global__ void clears(float* values) { values[threadIdx.x] = 0; }

__global__ void smooths(const float* in, float* out) {
  out[threadIdx.x + 1] = (in[threadIdx.x] + in[threadIdx.x + 2]) / 2;
}

void double_twice(const std::string& way) {
  std::vector<float> host(n, 1), result(n);
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, host.data(), bytes, cudaMemcpyHostToDevice);
  const int first = way.find("edge") == 0 ? 1 : 0;
  if (way == "edge-before") clears<<<1, n>>>(out);
  for (int round = 0; round < 2; ++round) multiplies<<<1, n>>>(in, out, first);
  if (way == "edge-between") clears<<<1, 1>>>(out);
  cudaMemcpy(result.data(), way == "untouched" ? in : out, bytes, cudaMemcpyDeviceToHost);
  if (way == "clamped") {
    clamps<<<1, n>>>(out);
  } else {
    adds<<<1, n>>>(in, out, first, way == "empty" ? 0 : way == "short" ? 96 : n);
  }
  cudaMemcpy(result.data(), way == "untouched" ? in : out, bytes, cudaMemcpyDeviceToHost);
}

void smooth(const std::string& way, int steps) {
  float *newer = nullptr, *older = nullptr;
  cudaMallocManaged(&newer, bytes);
  cudaMallocManaged(&older, bytes);
  for (int i = 0; i < n; ++i) {
    newer[i] = 1 + i % 7;
    if (way != "edges" || i == 0 || i == n - 1) older[i] = newer[i];
  }
  for (int step = 0; step < steps; ++step) {
    smooths<<<1, n - 2>>>(newer, older);
    std::swap(newer, older);
  }
  cudaDeviceSynchronize();
  printf("%f\n", (way == "older" ? older : newer)[n / 2]);
}

int main(int count, char** words) {
  if (count == 2) double_twice(words[1]);
  if (count == 3) smooth(words[1], std::stoi(words[2]));
}
