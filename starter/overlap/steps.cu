// Counts each number's steps to 1 on the card, while other numbers are still on their way there.
//
//   nvcc -O2 steps.cu -o steps && ./steps [COUNT]

#include "lab.hpp"
#include "self_check.hpp"

__global__ void steps_kernel(const int* starts, int* steps, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) steps[i] = steps_from(starts[i]);
}

// Both arrays are ordinary host memory. When this returns, `steps` must be complete.
void count_steps(const int* starts, int* steps, int n) {
  // TODO 1: allocate, copy, launch, copy back and free. With no numbers, do nothing.
  // TODO 2: pin both arrays with cudaHostRegister, and unpin them at the end.
  // TODO 3: split the work into pieces, and queue each piece's copies and kernel in a stream of its own.
}
