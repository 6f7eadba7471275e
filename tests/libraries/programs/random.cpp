#include <curand.h>

#include "shown.hpp"

namespace {

constexpr size_t count = 20'000;

void pseudo_random(const char* name, curandRngType_t kind) {
  heading = name;
  const OnDevice<unsigned> bits(count);
  const OnDevice<float> singles(count);
  const OnDevice<double> doubles(count);
  curandGenerator_t g;
  STATUS(curandCreateGenerator(&g, kind));
  SHOW(curandGenerateUniform(g, singles, 1001), singles);
  SHOW(curandGenerate(g, bits, count), bits);
  SHOW(curandGenerateUniformDouble(g, doubles, 9001), doubles);
  SHOW(curandGenerateNormal(g, singles, count, 1, 2), singles, rounding<float>);
  SHOW(curandGenerateNormalDouble(g, doubles, 5000, -1, 3), doubles, rounding<double>);
  SHOW(curandGenerateLogNormal(g, singles, 302, 0.5, 0.25), singles, rounding<float>);
  SHOW(curandGenerateLogNormalDouble(g, doubles, count, 0.5, 0.25), doubles, rounding<double>);
  STATUS(curandSetPseudoRandomGeneratorSeed(g, 1234));
  SHOW(curandGenerateUniform(g, singles, count), singles);
  STATUS(curandSetGeneratorOffset(g, 123'457));
  SHOW(curandGenerate(g, bits, 777), bits);
  SHOW(curandGeneratePoisson(g, bits, 500, 4.5), bits);
  STATUS(curandGenerateNormal(g, singles, 7, 0, 1));
  STATUS(curandGenerateUniform(g, singles, 0));
  STATUS(curandGenerateLongLong(g, nullptr, 0));
  STATUS(curandDestroyGenerator(g));
}

/// More numbers than the card has threads for them.
void long_run(const char* name, curandRngType_t kind) {
  heading = name;
  const OnDevice<float> singles(std::vector<float>(600'002));
  curandGenerator_t g;
  STATUS(curandCreateGenerator(&g, kind) || curandSetPseudoRandomGeneratorSeed(g, 777));
  SHOW(curandGenerateUniform(g, singles, 600'001), singles);
  SHOW(curandGenerateNormal(g, singles, 600'002, 0, 1), singles, rounding<float>);
  SHOW(curandGenerateUniform(g, singles, 600'002), singles);
  STATUS(curandDestroyGenerator(g));
}

void quasi_random() {
  heading = "Sobol ";
  const OnDevice<float> singles(3000);
  const OnDevice<unsigned long long> bits(300);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  curandGenerator_t g;
  STATUS(curandCreateGenerator(&g, CURAND_RNG_QUASI_SOBOL32));
  STATUS(curandSetStream(g, stream));
  STATUS(curandSetQuasiRandomGeneratorDimensions(g, 3));
  SHOW(curandGenerateUniform(g, singles, 3000), singles);
  STATUS(curandGenerateUniform(g, singles, 100));
  STATUS(curandDestroyGenerator(g));
  STATUS(curandCreateGenerator(&g, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64));
  SHOW(curandGenerateLongLong(g, bits, 300), bits);
  STATUS(curandDestroyGenerator(g));
  cudaStreamDestroy(stream);
}

}  // namespace

int main() {
  pseudo_random("default ", CURAND_RNG_PSEUDO_DEFAULT);
  pseudo_random("Philox ", CURAND_RNG_PSEUDO_PHILOX4_32_10);
  pseudo_random("MRG32k3a ", CURAND_RNG_PSEUDO_MRG32K3A);
  pseudo_random("MT19937 ", CURAND_RNG_PSEUDO_MT19937);
  long_run("default ", CURAND_RNG_PSEUDO_DEFAULT);
  long_run("Philox ", CURAND_RNG_PSEUDO_PHILOX4_32_10);
  long_run("MTGP32 ", CURAND_RNG_PSEUDO_MTGP32);
  quasi_random();
  heading = "";
  std::vector<float> on_the_host(100);
  curandGenerator_t g;
  STATUS(curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  SHOW(curandGenerateUniform(g, on_the_host.data(), 100), on_the_host);
  STATUS(curandDestroyGenerator(g));
  STATUS(curandCreateGenerator(&g, curandRngType_t(7)));
  STATUS(curandGenerateUniform(nullptr, nullptr, 4));
}
