#include "device/device_facts.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>

#include "emulator/device.hpp"

namespace cugrade::device {

DeviceFacts::DeviceFacts(const protocol::Experiment& experiment, int architecture) {
  // The guest gets these bytes, those between the members too.
  std::memset(&card_, 0, sizeof card_);
  card_.totalGlobalMem = experiment.device_memory_mb << 20;
  set_limits();
  set_hardware(architecture);
  set_features();
  if (experiment.as_another_card) disguise();
  set_cuda_12_fields();
}

std::optional<int> DeviceFacts::attribute(int which) const {
  if (which < cudaDevAttrMaxThreadsPerBlock || which >= cudaDevAttrMax) return std::nullopt;
  const auto found = attributes_.find(which);
  return found == attributes_.end() ? 0 : found->second;
}

void DeviceFacts::set_limits() {
  set(card_.warpSize, cudaDevAttrWarpSize, 32);
  set(card_.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock, 1024);
  set(card_.maxThreadsDim[0], cudaDevAttrMaxBlockDimX, 1024);
  set(card_.maxThreadsDim[1], cudaDevAttrMaxBlockDimY, 1024);
  set(card_.maxThreadsDim[2], cudaDevAttrMaxBlockDimZ, 64);
  set(card_.maxGridSize[0], cudaDevAttrMaxGridDimX, INT_MAX);
  set(card_.maxGridSize[1], cudaDevAttrMaxGridDimY, 65535);
  set(card_.maxGridSize[2], cudaDevAttrMaxGridDimZ, 65535);
  set(card_.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10);
  // As much as any card has, so that what runs on the course's card runs here.
  set(card_.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10);
  set(card_.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10);
  set(card_.totalConstMem, cudaDevAttrTotalConstantMemory, 64 << 10);
  set(card_.regsPerBlock, cudaDevAttrMaxRegistersPerBlock, 65536);
  set(card_.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, 65536);
  set(card_.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, 1024);
  set(card_.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, 16);
  set(card_.memPitch, cudaDevAttrMaxPitch, INT_MAX);
  set(card_.textureAlignment, cudaDevAttrTextureAlignment, 512);
  set(card_.texturePitchAlignment, cudaDevAttrTexturePitchAlignment, 32);
  set(card_.surfaceAlignment, cudaDevAttrSurfaceAlignment, 512);
}

void DeviceFacts::set_hardware(int architecture) {
  std::strcpy(card_.name, "cugrade emulated GPU");
  set(card_.major, cudaDevAttrComputeCapabilityMajor, architecture / 10);
  set(card_.minor, cudaDevAttrComputeCapabilityMinor, architecture % 10);
  set(card_.multiProcessorCount, cudaDevAttrMultiProcessorCount, emulator::Device::multiprocessors);
  set(card_.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 256);
  set(card_.l2CacheSize, cudaDevAttrL2CacheSize, 4 << 20);
  set(card_.asyncEngineCount, cudaDevAttrAsyncEngineCount, 2);
  attributes_[cudaDevAttrClockRate] = 1'590'000;
  attributes_[cudaDevAttrMemoryClockRate] = 5'001'000;
  attributes_[cudaDevAttrGpuOverlap] = 1;
  attributes_[cudaDevAttrSingleToDoublePrecisionPerfRatio] = 32;
}

// These are the facts that differ among real cards.
void DeviceFacts::disguise() {
  std::strcpy(card_.name, "another emulated GPU");
  card_.totalGlobalMem /= 2;
  set(card_.major, cudaDevAttrComputeCapabilityMajor, card_.major + 1);
  set(card_.minor, cudaDevAttrComputeCapabilityMinor, (card_.minor + 1) % 10);
  set(card_.multiProcessorCount, cudaDevAttrMultiProcessorCount, emulator::Device::multiprocessors / 2);
  set(card_.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 99 << 10);
  set(card_.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 100 << 10);
  set(card_.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, 1536);
  set(card_.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, 24);
  set(card_.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 384);
  set(card_.l2CacheSize, cudaDevAttrL2CacheSize, 6 << 20);
  attributes_[cudaDevAttrClockRate] /= 2;
  attributes_[cudaDevAttrMemoryClockRate] /= 2;
}

void DeviceFacts::set_cuda_12_fields() {
#if CUDART_VERSION < 13000
  card_.clockRate = attributes_[cudaDevAttrClockRate];
  card_.memoryClockRate = attributes_[cudaDevAttrMemoryClockRate];
  card_.deviceOverlap = attributes_[cudaDevAttrGpuOverlap];
  card_.singleToDoublePrecisionPerfRatio = attributes_[cudaDevAttrSingleToDoublePrecisionPerfRatio];
#endif
}

void DeviceFacts::set_features() {
  set(card_.canMapHostMemory, cudaDevAttrCanMapHostMemory, 1);
  set(card_.concurrentKernels, cudaDevAttrConcurrentKernels, 1);
  set(card_.unifiedAddressing, cudaDevAttrUnifiedAddressing, 1);
  set(card_.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported, 1);
  set(card_.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported, 1);
  set(card_.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported, 1);
  set(card_.managedMemory, cudaDevAttrManagedMemory, 1);
  set(card_.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess, 1);
  set(card_.computePreemptionSupported, cudaDevAttrComputePreemptionSupported, 1);
  set(card_.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem, 1);
  set(card_.hostRegisterSupported, cudaDevAttrHostRegisterSupported, 1);
  set(card_.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported, 1);
  set(card_.cooperativeLaunch, cudaDevAttrCooperativeLaunch, 1);
}

}  // namespace cugrade::device
