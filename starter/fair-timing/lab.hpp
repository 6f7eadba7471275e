// Supplied with the lab. The grader uses its own copy, so changes here do not count.
#pragma once

#include <cstddef>

// These tell the grader what the CPU does. They are null, and skipped, when you run the program yourself.
extern "C" void cugrade_host_setup() __attribute__((weak));
extern "C" void cugrade_host_writes(void* buffer, std::size_t bytes) __attribute__((weak));
extern "C" void cugrade_host_work(std::size_t size) __attribute__((weak));

inline void fill_inputs(int* a, int* b, int n, unsigned seed) {
  if (cugrade_host_setup != nullptr) cugrade_host_setup();
  unsigned state = seed;
  for (int i = 0; i < n; ++i) {
    state = state * 747796405U + 2891336453U;
    a[i] = static_cast<int>(state >> 20);
    b[i] = static_cast<int>(state >> 8 & 0xfffU);
  }
}

inline void add_on_cpu(const int* a, const int* b, int* sum, int n) {
  if (cugrade_host_work != nullptr) cugrade_host_work(n);
  if (cugrade_host_writes != nullptr) cugrade_host_writes(sum, n * sizeof(int));
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
  // Keeps the optimiser from dropping a repeat, or moving the loop past a clock.
  asm volatile("" : : "r"(sum) : "memory");
}

// Changes if any element is wrong or out of place.
inline unsigned checksum(const int* values, int n) {
  if (cugrade_host_setup != nullptr) cugrade_host_setup();
  unsigned long long total = 0;
  for (int i = 0; i < n; ++i) total += (2ULL * i + 1) * static_cast<unsigned>(values[i]);
  return total % 1000000007;
}
