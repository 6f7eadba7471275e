#include "device/device_facts.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>

#include "emulator/device.hpp"

namespace cugrade::device {

DeviceFacts::DeviceFacts(const protocol::Experiment& experiment, int compute_capability) {
  // The guest gets these bytes, those between the members too.
  std::memset(&card_, 0, sizeof card_);
  card_.totalGlobalMem = experiment.device_memory_mb << 20;
  set_limits();
  set_profile(profile_of(compute_capability));
  set_texture_limits();
  set_hardware(compute_capability);
  set_features();
  limits_ = card_;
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
  set(card_.totalConstMem, cudaDevAttrTotalConstantMemory, 64 << 10);
  set(card_.regsPerBlock, cudaDevAttrMaxRegistersPerBlock, 65536);
  set(card_.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, 65536);
  set(card_.memPitch, cudaDevAttrMaxPitch, INT_MAX);
  set(card_.textureAlignment, cudaDevAttrTextureAlignment, 512);
  set(card_.texturePitchAlignment, cudaDevAttrTexturePitchAlignment, 32);
  set(card_.surfaceAlignment, cudaDevAttrSurfaceAlignment, 512);
}

void DeviceFacts::set_profile(const CardProfile& profile) {
  set(card_.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, profile.threads);
  set(card_.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, profile.blocks);
  set(card_.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, profile.shared_kb << 10);
  set(card_.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock,
      profile.reserved_shared_kb << 10);
  set(card_.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin,
      (profile.shared_kb - profile.reserved_shared_kb) << 10);
  attributes_[cudaDevAttrSingleToDoublePrecisionPerfRatio] = profile.precision_ratio;
  // From 8.0, a program can ask that some data stay in the L2 cache. That is only a hint.
  if (profile.compute_capability < 80) return;
  set(card_.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize, 2 << 20);
  set(card_.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize, 128 << 20);
}

void DeviceFacts::set_each(int* limits, std::initializer_list<std::pair<cudaDeviceAttr, int>> dimensions) {
  for (const auto& [which, value] : dimensions) set(*limits++, which, value);
}

void DeviceFacts::set_texture_limits() {
  constexpr int layers = 2048, cube_layers = 2046, side = 32768, box_side = 16384;
  set(card_.maxTexture1D, cudaDevAttrMaxTexture1DWidth, 131072);
  attributes_[cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28;
  set(card_.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth, side);
  set_each(card_.maxTexture2D,
           {{cudaDevAttrMaxTexture2DWidth, 131072}, {cudaDevAttrMaxTexture2DHeight, 65536}});
  set_each(card_.maxTexture2DLinear, {{cudaDevAttrMaxTexture2DLinearWidth, 131072},
                                      {cudaDevAttrMaxTexture2DLinearHeight, 65000},
                                      {cudaDevAttrMaxTexture2DLinearPitch, 2097120}});
  set_each(card_.maxTexture2DMipmap,
           {{cudaDevAttrMaxTexture2DMipmappedWidth, side}, {cudaDevAttrMaxTexture2DMipmappedHeight, side}});
  set_each(card_.maxTexture2DGather,
           {{cudaDevAttrMaxTexture2DGatherWidth, side}, {cudaDevAttrMaxTexture2DGatherHeight, side}});
  set_each(card_.maxTexture3D, {{cudaDevAttrMaxTexture3DWidth, box_side},
                                {cudaDevAttrMaxTexture3DHeight, box_side},
                                {cudaDevAttrMaxTexture3DDepth, box_side}});
  set_each(card_.maxTexture3DAlt, {{cudaDevAttrMaxTexture3DWidthAlt, box_side / 2},
                                   {cudaDevAttrMaxTexture3DHeightAlt, box_side / 2},
                                   {cudaDevAttrMaxTexture3DDepthAlt, 2 * box_side}});
  set_each(card_.maxTexture1DLayered,
           {{cudaDevAttrMaxTexture1DLayeredWidth, side}, {cudaDevAttrMaxTexture1DLayeredLayers, layers}});
  set_each(card_.maxTexture2DLayered, {{cudaDevAttrMaxTexture2DLayeredWidth, side},
                                       {cudaDevAttrMaxTexture2DLayeredHeight, side},
                                       {cudaDevAttrMaxTexture2DLayeredLayers, layers}});
  set(card_.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth, side);
  set_each(card_.maxTextureCubemapLayered, {{cudaDevAttrMaxTextureCubemapLayeredWidth, side},
                                            {cudaDevAttrMaxTextureCubemapLayeredLayers, cube_layers}});
  set(card_.maxSurface1D, cudaDevAttrMaxSurface1DWidth, side);
  set_each(card_.maxSurface2D,
           {{cudaDevAttrMaxSurface2DWidth, 131072}, {cudaDevAttrMaxSurface2DHeight, 65536}});
  set_each(card_.maxSurface3D, {{cudaDevAttrMaxSurface3DWidth, box_side},
                                {cudaDevAttrMaxSurface3DHeight, box_side},
                                {cudaDevAttrMaxSurface3DDepth, box_side}});
}

void DeviceFacts::set_hardware(int compute_capability) {
  std::strcpy(card_.name, "cugrade emulated GPU");
  set(card_.major, cudaDevAttrComputeCapabilityMajor, compute_capability / 10);
  set(card_.minor, cudaDevAttrComputeCapabilityMinor, compute_capability % 10);
  set(card_.multiProcessorCount, cudaDevAttrMultiProcessorCount, emulator::Device::multiprocessors);
  set(card_.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth, 256);
  set(card_.l2CacheSize, cudaDevAttrL2CacheSize, 4 << 20);
  set(card_.asyncEngineCount, cudaDevAttrAsyncEngineCount, 2);
  attributes_[cudaDevAttrClockRate] = 1'590'000;
  attributes_[cudaDevAttrMemoryClockRate] = 5'001'000;
  attributes_[cudaDevAttrGpuOverlap] = 1;
}

// These are the facts that differ among real cards.
void DeviceFacts::disguise() {
  std::strcpy(card_.name, "another emulated GPU");
  card_.totalGlobalMem /= 2;
  set(card_.major, cudaDevAttrComputeCapabilityMajor, card_.major + 1);
  set(card_.minor, cudaDevAttrComputeCapabilityMinor, (card_.minor + 1) % 10);
  set(card_.multiProcessorCount, cudaDevAttrMultiProcessorCount, emulator::Device::multiprocessors / 2);
  set(card_.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin, 55 << 10);
  set(card_.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 56 << 10);
  set(card_.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor, 1280);
  set(card_.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, 20);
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
