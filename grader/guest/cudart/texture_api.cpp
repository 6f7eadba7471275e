// The API's texture and surface objects.

#include "guest/cudart/call.hpp"
#include "guest/cudart/texel_formats.hpp"

namespace cugrade::guest {
namespace {

struct Description {
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
  cudaResourceViewDesc view;
};

protocol::TextureResource resource_of(const cudaResourceDesc& given) {
  const auto& [linear, rows] = std::tie(given.res.linear, given.res.pitch2D);
  if (given.resType == cudaResourceTypeLinear)
    return {given.resType, address_of(linear.devPtr), channels_of(linear.desc), linear.sizeInBytes};
  if (given.resType == cudaResourceTypePitch2D)
    return {given.resType, address_of(rows.devPtr), channels_of(rows.desc), rows.width,
            rows.height,   rows.pitchInBytes};
  return {given.resType, address_of(given.res.array.array)};
}

protocol::Sampling sampling_of(const cudaTextureDesc& given) {
  return {.addressing = {given.addressMode[0], given.addressMode[1], given.addressMode[2]},
          .filter = given.filterMode,
          .level_filter = given.mipmapFilterMode,
          .read_mode = given.readMode,
          .is_normalised = given.normalizedCoords != 0,
          .is_srgb = given.sRGB != 0,
          .is_seamless = given.seamlessCubemap != 0,
          .anisotropy = given.maxAnisotropy,
          .border = std::to_array(given.borderColor),
          .levels = {given.mipmapLevelBias, given.minMipmapLevelClamp, given.maxMipmapLevelClamp}};
}

protocol::CreateTexture creation(bool is_surface, const cudaResourceDesc* resource,
                                 const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  protocol::CreateTexture command{is_surface};
  Description description{};
  if (resource != nullptr) command.resource = resource_of(description.resource = *resource);
  if (sampling != nullptr) command.sampling = sampling_of(description.sampling = *sampling);
  if (view != nullptr) {
    description.view = *view;
    command.view = {
        view->format, {view->firstMipmapLevel, view->lastMipmapLevel}, {view->firstLayer, view->lastLayer}};
  }
  command.description.assign(reinterpret_cast<const char*>(&description), sizeof description);
  return command;
}

template <class Part>
cudaError_t describe_object(std::string_view name, protocol::Handle object, Part* place,
                            Part Description::*part) {
  Description description{};
  const cudaError_t error =
      call(name, protocol::AskTexture{object}, place != nullptr ? &description : nullptr);
  if (place != nullptr) *place = description.*part;
  return error;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call(__func__, creation(false, resource, sampling, view), texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call(__func__, creation(true, resource, nullptr, nullptr), surface);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call(__func__, protocol::DestroyTexture{texture});
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call(__func__, protocol::DestroyTexture{surface});
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return describe_object(__func__, texture, resource, &Description::resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return describe_object(__func__, texture, sampling, &Description::sampling);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  return describe_object(__func__, texture, view, &Description::view);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return describe_object(__func__, surface, resource, &Description::resource);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(std::size_t* texels, const cudaChannelFormatDesc* /*format*/,
                                                 int device) {
  int width = 0;
  const protocol::AskDevice question{protocol::AskDevice::Topic::attribute, device,
                                     cudaDevAttrMaxTexture1DLinearWidth};
  const cudaError_t error = call(__func__, question, texels != nullptr ? &width : nullptr);
  if (texels != nullptr) *texels = width;
  return error;
}

}  // extern "C"

}  // namespace cugrade::guest
