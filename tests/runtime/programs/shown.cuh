#pragma once

// Prints a call as it is written, with what it returned.

#include <cstdio>

inline void show(const char* what, cudaError_t result) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s: %s, last %s\n", what, cudaGetErrorName(result),
              last == result ? "the same" : cudaGetErrorName(last));
}

#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)
