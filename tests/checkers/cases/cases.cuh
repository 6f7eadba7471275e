#pragma once

// A program of cases: it runs those named by its arguments, and lists them all when given none.
// A comment "finds KIND in CASE" marks each line that a case's findings name, and "notes KIND in CASE" does
// so for an advisory one. A case with no such comment is correct.

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <vector>

struct Case {
  const char* name;
  void (*run)();
};

static Case cases[128];
static int case_count = 0;

#define CASE(name)                                                             \
  static void run_##name();                                                    \
  static const Case listed_##name = cases[case_count++] = {#name, run_##name}; \
  static void run_##name()

/// Device memory that frees itself.
template <class Element>
struct Unwritten {
  explicit Unwritten(int count) { cudaMalloc(&data, count * sizeof(Element)); }
  Unwritten(const Unwritten&) = delete;
  ~Unwritten() {
    cudaDeviceSynchronize();
    cudaFree(data);
  }
  operator Element*() const { return data; }

  Element* data = nullptr;
};

template <class Element>
struct Zeros : Unwritten<Element> {
  explicit Zeros(int count) : Unwritten<Element>(count) {
    cudaMemset(this->data, 0, count * sizeof(Element));
  }
};

/// Numbers from 1 to 251 in no order.
template <class Element>
struct Numbers : Unwritten<Element> {
  explicit Numbers(int count) : Unwritten<Element>(count) {
    std::vector<Element> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<Element>(1 + (i * 97 + i / 251) % 251);
    cudaMemcpy(this->data, values.data(), count * sizeof(Element), cudaMemcpyHostToDevice);
  }
};

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

int main(int argc, char** argv) {
  for (int i = 0; argc == 1 && i < case_count; ++i) std::puts(cases[i].name);
  for (int argument = 1; argument < argc; ++argument) {
    for (int i = 0; i < case_count; ++i) {
      if (std::strcmp(argv[argument], cases[i].name) != 0) continue;
      std::printf("case %s\n", cases[i].name);
      std::fflush(stdout);
      cases[i].run();
      if (cudaDeviceSynchronize() != cudaSuccess) return 1;
      // compute-sanitizer prints from another process, and must do so before the next case begins.
      if (argc > 2) usleep(20'000);
    }
  }
}
