// A main that tries your code and times it. The grader calls your function itself, on other inputs.
#ifndef SELF_CHECK_HPP
#define SELF_CHECK_HPP

#include <cuda_fp16.h>

#include "lab.hpp"

void product(const half* a, const half* b, float* c, int rows, int inner, int columns);

inline int element_of_a(int index) { return index % 7 - 3; }
inline int element_of_b(int index) { return index % 11 - 4; }

int main(int argc, char** argv) {
  const int side = argc > 1 ? atoi(argv[1]) : 70, count = side * side;
  Mirrored<half> a(count), b(count);
  Mirrored<float> c(count);
  for (int i = 0; i < count; ++i) {
    a.host[i] = __float2half(element_of_a(i));
    b.host[i] = __float2half(element_of_b(i));
  }
  a.upload();
  b.upload();
  const float ms = milliseconds_of([&] { product(a.device, b.device, c.device, side, side, side); });
  c.download();

  for (int i = count - 1; i >= 0; i -= 1 + count / 20000) {
    int sum = 0;
    for (int k = 0; k < side; ++k)
      sum += element_of_a(i / side * side + k) * element_of_b(k * side + i % side);
    if (c.host[i] == sum) continue;
    printf("Wrong: row %d, column %d of c is %g, not %d\n", i / side, i % side, c.host[i], sum);
    return EXIT_FAILURE;
  }
  printf("Right, in %.3f ms: %.1f TFLOP/s\n", ms, 2.0 * count * side / (ms * 1e9));
}

#endif
