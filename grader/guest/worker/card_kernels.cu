#include "card_kernels.hpp"

namespace cugrade::guest {
namespace {

constexpr unsigned block_threads = 256;

unsigned blocks_for(std::size_t threads) { return (threads + block_threads - 1) / block_threads; }

__device__ std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// The finaliser of SplitMix64.
__device__ std::uint64_t scrambled(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

__global__ void invert_kernel(std::uint32_t* word, std::uint32_t value) { *word = ~value; }

template <class Word>
__global__ void resample_kernel(Word* destination, std::size_t words, const Word* source, std::size_t places,
                                unsigned element_words, unsigned run_words, std::uint64_t seed) {
  const std::size_t index = thread_index();
  if (index >= words) return;
  const std::size_t place = __umul64hi(scrambled(seed + index / run_words), places);
  destination[index] = source[place * element_words + index % run_words];
}

__global__ void read_kernel(uint4* zeros, std::size_t count) {
  const std::size_t index = thread_index();
  if (index >= count) return;
  const uint4 value = zeros[index];
  if ((value.x | value.y | value.z | value.w) != 0) zeros[index] = {};
}

void invert(std::uint32_t* word, std::uint32_t value) { invert_kernel<<<1, 1>>>(word, value); }

void resample(void* destination, std::size_t count, const void* source, std::size_t source_count,
              std::size_t element_bytes, std::size_t run, std::uint64_t seed) {
  const auto launch = [&](auto word) {
    using Word = decltype(word);
    const std::size_t element_words = element_bytes / sizeof word, words = count * element_words;
    resample_kernel<<<blocks_for(words), block_threads>>>(
        static_cast<Word*>(destination), words, static_cast<const Word*>(source), source_count - run + 1,
        element_words, run * element_words, seed);
  };
  if (element_bytes % sizeof(std::uint32_t) == 0) return launch(std::uint32_t{});
  launch(std::uint8_t{});
}

void read_through(void* zeros, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(uint4);
  read_kernel<<<blocks_for(count), block_threads>>>(static_cast<uint4*>(zeros), count);
}

}  // namespace

extern "C" const CardKernels* cugrade_card_kernels() {
  static const CardKernels kernels{invert, resample, read_through};
  return &kernels;
}

}  // namespace cugrade::guest
