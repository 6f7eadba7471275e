// The API's calls that choose, describe, set up and wait for the device.

#include <algorithm>

#include "guest/cudart/call.hpp"

namespace cugrade::guest {

using protocol::AskDevice;
using protocol::GetSetting;
using protocol::SetSetting;
using protocol::Setting;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return call(__func__, AskDevice{AskDevice::Topic::count}, count);
}

cudaError_t cudaGetDevice(int* device) { return call(__func__, AskDevice{AskDevice::Topic::number}, device); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return call(__func__, AskDevice{AskDevice::Topic::number}, device);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return call(__func__, AskDevice{AskDevice::Topic::version}, version);
}

cudaError_t cudaDriverGetVersion(int* version) {
  return call(__func__, AskDevice{AskDevice::Topic::version}, version);
}

// CUDA 12's header renames this function, so __func__ would not be the name that the program wrote.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call("cudaGetDeviceProperties", AskDevice{AskDevice::Topic::properties, device}, properties);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call(__func__, AskDevice{AskDevice::Topic::attribute, device, attribute}, value);
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  return call(__func__, AskDevice{AskDevice::Topic::bus_id, device, length}, id, std::max(length, 0));
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return call(__func__, AskDevice{AskDevice::Topic::peer_access, device, peer}, can);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call(__func__, AskDevice{AskDevice::Topic::flags}, flags);
}

cudaError_t cudaSetDevice(int device) { return call(__func__, protocol::SetDevice{device}); }

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return call(__func__, protocol::SetDevice{device});
}

cudaError_t cudaSetDeviceFlags(unsigned flags) { return call(__func__, SetSetting{Setting::flags, flags}); }

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return call(__func__, GetSetting{Setting::limit, limit}, value);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return call(__func__, SetSetting{Setting::limit, value, limit});
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) {
  return call(__func__, GetSetting{Setting::cache}, cache);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return call(__func__, SetSetting{Setting::cache, cache});
}

cudaError_t cudaCtxResetPersistingL2Cache() { return call(__func__, SetSetting{Setting::hint}); }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return call(__func__, GetSetting{Setting::banks}, banks);
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return call(__func__, SetSetting{Setting::hint});
}

cudaError_t cudaDeviceSynchronize() { return call(__func__, protocol::Synchronize{}); }

cudaError_t cudaDeviceReset() { return call(__func__, protocol::Reset{}); }

cudaError_t cudaProfilerStart() { return call(__func__, protocol::Profile{}); }

cudaError_t cudaProfilerStop() { return call(__func__, protocol::Profile{}); }

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return call(__func__, protocol::Synchronize{}); }

cudaError_t cudaThreadExit() { return call(__func__, protocol::Reset{}); }
#endif

}  // extern "C"

}  // namespace cugrade::guest
