#include <cublas.h>

#include "shown.hpp"

#define IN_ONE_TYPE(V, X, x)                                                                  \
  {                                                                                           \
    const OnDevice<V> a, b, c;                                                                \
    SHOW((cublas##X##axpy(40, 2, a, 2, c, 1), cublasGetError()), c);                          \
    SHOW((cublas##X##scal(40, -3, c, 3), cublasGetError()), c);                               \
    SHOW((cublas##X##copy(20, b, 1, c, 2), cublasGetError()), c);                             \
    SHOW((cublas##X##gemv('t', 5, 4, 2, a, 6, b, 1, -1, c, 1), cublasGetError()), c);         \
    SHOW((cublas##X##gemm('N', 'T', 5, 4, 3, 2, a, 6, b, 4, -1, c, 5), cublasGetError()), c); \
    SHOW(cublasGetError(), std::vector<V>{cublas##X##dot(99, a, 1, b, 2)});                   \
    SHOW(cublasGetError(), std::vector<V>{cublas##X##nrm2(99, a, 1)}, rounding<V>);           \
    SHOW(cublasGetError(), std::vector<V>{cublas##X##asum(99, a, 2)});                        \
    SHOW(cublasGetError(), std::vector<int>{cublasI##x##amax(99, c, 1)});                     \
    SHOW(cublasGetError(), std::vector<int>{cublasI##x##amin(99, c, 1)});                     \
  }

int main() {
  STATUS(cublasInit());
  STATUS(cublasSetKernelStream(nullptr));
  IN_ONE_TYPE(float, S, s)
  IN_ONE_TYPE(double, D, d)
  float* a = nullptr;
  STATUS(cublasAlloc(64, sizeof *a, reinterpret_cast<void**>(&a)));
  STATUS((cublasSgemm('n', 'n', 4, 4, 4, 1, a, 3, a, 4, 0, a + 16, 4), cublasGetError()));
  STATUS(cublasGetError());
  STATUS(cublasFree(a));
  STATUS(cublasAlloc(0, sizeof *a, reinterpret_cast<void**>(&a)));
  STATUS(cublasShutdown());
}
