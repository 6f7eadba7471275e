#include "feedback/techniques.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace cugrade::feedback {
namespace {

struct TechniqueWords {
  std::string_view name;
  std::string_view hint;
};

const TechniqueWords& words_for(Technique technique) {
  static constexpr TechniqueWords words[] = {
      {"shared memory",
       "Load the data that a block needs into a __shared__ array, call __syncthreads(), and compute from "
       "that "
       "array. The compiler removes an array that is never read."},
      {"constant memory",
       "Declare a __constant__ array, fill it with cudaMemcpyToSymbol, and read it in the kernel."},
      {"a texture", "Make a texture object, and read it with tex1Dfetch or tex2D."},
      {"an atomic operation", "Update the values that threads share with atomicAdd or one of its relatives."},
      {"a warp shuffle", "Pass values between a warp's lanes with __shfl_down_sync or one of its relatives."},
      {"tensor cores", "Include <mma.h>, load fragments, and multiply them with wmma::mma_sync."},
      {"managed memory", "Allocate the kernel's data with cudaMallocManaged."},
      {"pinned memory",
       "Copy from and to memory from cudaMallocHost, or pin the memory that you have with cudaHostRegister."},
      {"pinned memory for its input",
       "Upload from memory from cudaMallocHost, or pin the input with cudaHostRegister."},
      {"pinned memory for its results",
       "Download into memory from cudaMallocHost, or pin the output with cudaHostRegister."},
      {"overlap of copies and kernels",
       "Split the work into pieces, and give each piece's cudaMemcpyAsync and kernel a stream from "
       "cudaStreamCreate. Wait only at the end. A cudaMemcpy, work in the default stream, or a download into "
       "memory that is not pinned makes the other work wait."},
      {"a CUDA graph", "Capture the launches, instantiate the graph, and run it with cudaGraphLaunch."},
      {"Thrust", "Call Thrust's algorithm on device data. With host pointers it runs on the CPU."},
      {"CUB", "Let one of CUB's device, block or warp algorithms do the work."},
      {"cuBLAS", "Make a handle with cublasCreate, and let a cuBLAS function do the work."},
      {"cuFFT", "Make a plan, and run it with one of the cufftExec functions."},
      {"cuRAND", "Make a generator with curandCreateGenerator, and let it fill the device's array."},
      {"cuSPARSE", "Make a handle with cusparseCreate, and let a cuSPARSE function do the work."},
  };
  return words[static_cast<std::size_t>(technique)];
}

std::string listed(std::span<const Technique> techniques, std::string_view separator) {
  std::vector<std::string_view> names;
  for (const Technique technique : techniques) names.push_back(words_for(technique).name);
  return fmt::to_string(fmt::join(names, separator));
}

Finding about(Technique technique, const SourceLine& where, std::string message) {
  return {.kind = FindingKind::technique,
          .where = where,
          .message = std::move(message),
          .hint = std::string(words_for(technique).hint)};
}

}  // namespace

Finding technique_missing(std::span<const Technique> choices, const SourceLine& copy) {
  return about(choices.front(), copy,
               fmt::format("this assignment asks for {}, which the program did not use when it ran",
                           listed(choices, " or ")));
}

Finding technique_idle(Technique technique, const SourceLine& where) {
  Finding finding = about(technique, where,
                          fmt::format("the program uses {} here, but its results are the same without that",
                                      words_for(technique).name));
  finding.hint = "Compute the result from what this line gives.";
  return finding;
}

Finding technique_slight(Technique technique, const SourceLine& where) {
  return about(
      technique, where,
      fmt::format("the program uses {} for only a small part of its work", words_for(technique).name));
}

Finding technique_forbidden(Technique technique, const SourceLine& where) {
  return {.kind = is_library(technique) ? FindingKind::forbidden_library : FindingKind::technique,
          .where = where,
          .message = fmt::format("the tested code uses {}, which this assignment does not allow",
                                 words_for(technique).name),
          .hint = is_library(technique) ? "Write that part yourself, as a kernel." : ""};
}

std::string techniques_used(std::span<const Technique> techniques) {
  return techniques.empty() ? "" : fmt::format("The results come from {}.", listed(techniques, " and "));
}

}  // namespace cugrade::feedback
