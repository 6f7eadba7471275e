// The work for one number, and a main that tries and times your code. The grader calls your function itself.
#ifndef SELF_CHECK_HPP
#define SELF_CHECK_HPP

#include "lab.hpp"

// Halve an even number, and turn an odd one into 3x + 1. How many such steps lead to 1?
__host__ __device__ inline int steps_from(unsigned x) {
  int steps = 0;
  for (; x > 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  return steps;
}

void count_steps(const int* starts, int* steps, int n);

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 10000;
  int *starts = new int[n], *steps = new int[n]();
  for (int i = 0; i < n; ++i) starts[i] = 1 + i % 100000;
  const float ms = milliseconds_of([&] { count_steps(starts, steps, n); });
  for (int i = n - 1; i >= 0; i -= 1 + n / 20000) {
    if (steps[i] == steps_from(starts[i])) continue;
    printf("Wrong: steps[%d] is %d, not %d\n", i, steps[i], steps_from(starts[i]));
    return EXIT_FAILURE;
  }
  printf("Right, in %.3f ms\n", ms);
  delete[] starts;
  delete[] steps;
}

#endif
