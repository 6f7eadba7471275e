// Arrays, textures and surfaces. Each line that ends in a digest stands for all the bits of many fetches.

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "scenario.cuh"
#include "shown.cuh"
#include "texture_kernels.cuh"

constexpr int points = 512;
const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>();
const cudaChannelFormatDesc four_floats = cudaCreateChannelDesc<float4>();

unsigned draw() {
  static std::uint64_t state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
}

float draw_between(float low, float high) {
  return low + (high - low) * static_cast<float>(draw() >> 8) / (1 << 24);
}

template <class Value>
Value* managed(std::size_t count) {
  Value* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(Value));
  std::memset(values, 0, count * sizeof(Value));
  return values;
}

void report(const std::string& what, const void* bytes, std::size_t size) {
  const cudaError_t error = cudaDeviceSynchronize();
  unsigned digest = 0;
  for (std::size_t i = 0; error == cudaSuccess && i < size; ++i)
    digest = (digest ^ static_cast<const unsigned char*>(bytes)[i]) * 16777619 + 1;
  std::printf("%s: %s %08x\n", what.c_str(), cudaGetErrorName(error), digest);
}

std::size_t size_of(const cudaChannelFormatDesc& format) {
  return (format.x + format.y + format.z + format.w) / 8;
}

/// Floats are of many sizes, so that blends must be rounded.
std::vector<unsigned> texels(const cudaChannelFormatDesc& format, std::size_t count) {
  std::vector<unsigned> words((count * size_of(format) + 3) / 4);
  for (unsigned& word : words) {
    word = draw();
    if (format.f != cudaChannelFormatKindFloat) continue;
    const float value =
        std::ldexp(static_cast<float>(static_cast<int>(word)), static_cast<int>(draw() % 12) - 36);
    const __half2 halves = __floats2half2_rn(value, draw_between(-3, 3));
    std::memcpy(&word, format.x == 32 ? static_cast<const void*>(&value) : &halves, sizeof word);
  }
  return words;
}

cudaMemcpy3DParms whole_copy(cudaArray_t array, void* host, cudaMemcpyKind kind) {
  cudaChannelFormatDesc format{};
  cudaMemcpy3DParms copy{.kind = kind};
  cudaArrayGetInfo(&format, &copy.extent, nullptr, array);
  copy.extent.height += copy.extent.height == 0;
  copy.extent.depth += copy.extent.depth == 0;
  const bool is_upload = kind == cudaMemcpyHostToDevice;
  (is_upload ? copy.dstArray : copy.srcArray) = array;
  (is_upload ? copy.srcPtr : copy.dstPtr) =
      make_cudaPitchedPtr(host, copy.extent.width * size_of(format), 0, copy.extent.height);
  return copy;
}

cudaArray_t filled(cudaArray_t array) {
  cudaChannelFormatDesc format{};
  cudaGetChannelDesc(&format, array);
  cudaExtent extent{};
  cudaArrayGetInfo(nullptr, &extent, nullptr, array);
  std::vector<unsigned> words = texels(format, extent.width * (extent.height + 1) * (extent.depth + 1));
  const cudaMemcpy3DParms copy = whole_copy(array, words.data(), cudaMemcpyHostToDevice);
  cudaMemcpy3D(&copy);
  return array;
}

cudaArray_t array_of(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &format, extent, flags);
  return filled(array);
}

void report(const std::string& what, cudaArray_t array) {
  std::vector<unsigned> words(16384);
  const cudaMemcpy3DParms copy = whole_copy(array, words.data(), cudaMemcpyDeviceToHost);
  cudaMemcpy3D(&copy);
  report(what, words.data(), words.size() * sizeof(unsigned));
}

cudaResourceDesc resource(cudaArray_t array) {
  cudaResourceDesc described{};
  described.res.array.array = array;
  return described;
}

cudaResourceDesc linear(void* start, const cudaChannelFormatDesc& format, std::size_t bytes) {
  cudaResourceDesc described{cudaResourceTypeLinear};
  described.res.linear = {start, format, bytes};
  return described;
}

cudaResourceDesc pitched(void* start, const cudaChannelFormatDesc& format, std::size_t width,
                         std::size_t height, std::size_t pitch) {
  cudaResourceDesc described{cudaResourceTypePitch2D};
  described.res.pitch2D = {start, format, width, height, pitch};
  return described;
}

char* device_texels(const cudaChannelFormatDesc& format) {
  const std::vector<unsigned> words = texels(format, 4096);
  char* start = nullptr;
  cudaMalloc(&start, words.size() * sizeof(unsigned));
  cudaMemcpy(start, words.data(), words.size() * sizeof(unsigned), cudaMemcpyHostToDevice);
  return start;
}

cudaTextureDesc sampling(int address, int filter = 0, int is_normalised = 0, int read = 0) {
  cudaTextureDesc described{};
  for (cudaTextureAddressMode& mode : described.addressMode) mode = cudaTextureAddressMode(address);
  described.filterMode = cudaTextureFilterMode(filter);
  described.readMode = cudaTextureReadMode(read);
  described.normalizedCoords = is_normalised;
  return described;
}

std::string name_of(const cudaTextureDesc& how) {
  const char* const modes[] = {" wrap", " clamp", " mirror", " border"};
  return std::string(modes[how.addressMode[0]]) + (how.filterMode ? " linear" : " point") +
         (how.normalizedCoords ? " normalised" : "") + (how.readMode ? " as floats" : "");
}

std::string name_of(const cudaChannelFormatDesc& format) {
  return "suf"[format.f] + std::to_string(format.x) + "x" + std::to_string(size_of(format) * 8 / format.x);
}

/// Points in and around a texture, every fourth on a texel's edge or centre. The last number is a layer or a
/// level.
std::vector<float4> points_around(float size) {
  std::vector<float4> all(points);
  for (int i = 0; i < points; ++i) {
    const float reach = i % 2 == 0 ? 0.2f : 1.5f;
    const auto coordinate = [&] {
      const float at = draw_between(-reach, 1 + reach) * size;
      return i % 4 != 0 ? at : size > 1 ? std::round(at * 2) / 2 : std::round(at * 16) / 16;
    };
    all[i] = {coordinate(), coordinate(), coordinate(), draw_between(-1.5f, 5)};
  }
  return all;
}

/// A card divides by the largest coordinate inexactly, unless that is a power of two.
std::vector<float4> directions() {
  std::vector<float4> all = points_around(1);
  for (float4& point : all) {
    float at[] = {draw_between(-1, 1), draw() % 4096 / 2048.0f - 1, draw() % 9 / 4.0f - 1};
    at[draw() % 3] = draw() % 2 == 0 ? 1 : -1;
    const float length = 1 << draw() % 3;
    point = {at[0] * length, at[1] * length, at[2] * length, point.w};
  }
  return all;
}

void fetch(const std::string& what, Fetch kind, const cudaResourceDesc& source, const cudaTextureDesc& how,
           std::vector<float4> places = {}, const cudaResourceViewDesc* view = nullptr) {
  if (what.rfind("cubemap", 0) == 0) places = directions();
  if (places.empty()) places = points_around(how.normalizedCoords ? 1 : 8);
  cudaTextureObject_t texture = 0;
  if (const cudaError_t error = cudaCreateTextureObject(&texture, &source, &how, view))
    return show((what + name_of(how)).c_str(), error);
  float4* values = managed<float4>(places.size());
  std::copy(places.begin(), places.end(), values);
  fetch_each<<<(places.size() + 127) / 128, 128>>>(kind, texture, values, places.size());
  report(what + name_of(how), values, places.size() * sizeof(float4));
  cudaDestroyTextureObject(texture);
  cudaFree(values);
}

struct Shape {
  const char* name;
  Fetch kind;
  cudaExtent extent;
  unsigned flags;
};

const Shape shapes[] = {{"1D", Fetch::line, {7, 0, 0}},
                        {"2D", Fetch::plane, {7, 5, 0}},
                        {"3D", Fetch::volume, {8, 5, 6}},
                        {"1D layered", Fetch::lines, {8, 0, 3}, cudaArrayLayered},
                        {"2D layered", Fetch::planes, {6, 8, 3}, cudaArrayLayered},
                        {"cubemap", Fetch::cube, {8, 8, 6}, cudaArrayCubemap},
                        {"cubemap layered", Fetch::cubes, {4, 4, 18}, cudaArrayCubemap | cudaArrayLayered}};

void modes() {
  const cudaResourceDesc rows = pitched(device_texels(four_floats), four_floats, 7, 5, 512);
  for (int mode = 0; mode < 16; ++mode) {
    cudaTextureDesc how = sampling(mode % 4, mode / 4 % 2, mode / 8);
    for (int i = 0; i < 4; ++i) how.borderColor[i] = 1.5f * i - 2;
    for (const Shape& shape : shapes)
      fetch(shape.name, shape.kind, resource(array_of(four_floats, shape.extent, shape.flags)), how);
    fetch("pitched", Fetch::plane, rows, how);
    how.addressMode[1] = cudaTextureAddressMode((mode + 1) % 4);
    how.addressMode[2] = cudaTextureAddressMode((mode + 2) % 4);
    fetch("mixed", Fetch::volume, resource(array_of(one_float, {4, 7, 3})), how);
  }
}

// A normalised coordinate keeps more of its bits in a larger texture.
void sizes() {
  for (const std::size_t size : {1000, 8192, 8193, 16383, 16385, 32767, 32769, 65535, 65537, 100001}) {
    const cudaResourceDesc wide = resource(array_of(one_float, {size, 3, 0}));
    fetch(std::to_string(size) + " by 3", Fetch::plane, wide, sampling(cudaAddressModeWrap, 1, 1));
    fetch(std::to_string(size) + " by 3", Fetch::plane, wide, sampling(cudaAddressModeMirror, 1),
          points_around(size));
  }
  fetch("700 by 9000", Fetch::plane,
        resource(array_of(cudaCreateChannelDesc<unsigned char>(), {700, 9000, 0})), sampling(0, 1, 1, 1));
  fetch("9000 by 3 by 70", Fetch::volume,
        resource(array_of(cudaCreateChannelDesc<unsigned char>(), {9000, 3, 70})), sampling(0, 1, 1, 1));
}

void formats() {
  for (int kind = 0; kind < 3; ++kind) {
    for (const int bits : {8, 16, 32}) {
      for (const int channels : {1, 2, 4}) {
        if (kind == cudaChannelFormatKindFloat && bits == 8) continue;
        const cudaChannelFormatDesc format{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                           channels > 2 ? bits : 0, cudaChannelFormatKind(kind)};
        const cudaResourceDesc array = resource(array_of(format, {7, 5, 0}));
        const cudaResourceDesc range = linear(device_texels(format), format, 9 * size_of(format));
        for (int read = 0; read < 2; ++read) {
          const bool is_float = read == 1 || kind == cudaChannelFormatKindFloat;
          const Fetch plane = is_float    ? Fetch::plane
                              : kind == 0 ? Fetch::signed_plane
                                          : Fetch::unsigned_plane;
          cudaTextureDesc how = sampling(cudaAddressModeBorder, 0, 0, read);
          fetch(name_of(format), plane, array, how);
          fetch(name_of(format) + " range", is_float ? Fetch::index : Fetch::unsigned_index, range, how);
          fetch(name_of(format), plane, array, sampling(cudaAddressModeClamp, 1, 0, read));
          const float colour[] = {0.3f, -0.7f, 2.5f, 300};
          std::copy_n(colour, 4, how.borderColor);
          fetch(name_of(format) + " coloured", plane, array, how);
        }
      }
    }
  }
}

void odd_fetches() {
  const float odd[] = {NAN,   INFINITY, -INFINITY, 1e30f,  -1e30f, 3e9f,
                       -0.0f, 1e-40f,   -1e-40f,   -1e-9f, 1,      0.99999994f};
  std::vector<float4> places;
  for (const float x : odd) places.push_back({x, 0.3f});
  const cudaResourceDesc plane = resource(array_of(four_floats, {7, 5, 0}, cudaArrayTextureGather));
  const cudaResourceDesc volume = resource(array_of(four_floats, {8, 5, 6}));
  const cudaResourceDesc range = linear(device_texels(one_float), one_float, 30);
  for (int mode = 0; mode < 16; ++mode) {
    const cudaTextureDesc how = sampling(mode % 4, mode / 4 % 2, mode / 8);
    fetch("extremes", Fetch::plane, plane, how, places);
    fetch("gather", Fetch::gather, plane, how);
    fetch("offset", Fetch::offset_plane, plane, how);
    fetch("whole coordinates", Fetch::whole_plane, plane, how, points_around(8));
    fetch("range", Fetch::index, range, how, points_around(8));
  }
  const cudaTextureDesc how = sampling(cudaAddressModeClamp, 1);
  fetch("gather with offset", Fetch::offset_gather, plane, how);
  fetch("gather from layers", Fetch::gather_planes,
        resource(array_of(four_floats, {6, 8, 3}, cudaArrayLayered)), how);
  fetch("offset volume", Fetch::offset_volume, volume, how);
  fetch("whole volume", Fetch::whole_volume, volume, how);
  fetch("halves", Fetch::halves, plane, sampling(cudaAddressModeClamp));
  fetch("pairs of halves", Fetch::half_pairs, plane, sampling(cudaAddressModeClamp));
  fetch("floats as integers", Fetch::signed_plane, plane, sampling(cudaAddressModeClamp));
  fetch("integers as floats", Fetch::plane, resource(array_of(cudaCreateChannelDesc<short2>(), {7, 5, 0})),
        sampling(1));
  fetch("1D of a plane", Fetch::line, plane, how);
  fetch("2D of a line", Fetch::plane, resource(array_of(one_float, {7, 0, 0})), how);
  fetch("index of a line", Fetch::index, resource(array_of(one_float, {7, 0, 0})), sampling(1));
  fetch("2D of a range", Fetch::plane, range, sampling(1));
  fetch("index of pitched", Fetch::index, pitched(device_texels(one_float), one_float, 7, 5, 32),
        sampling(1));
  fetch("1D of a range", Fetch::line, range, sampling(1));
}

cudaResourceDesc mipmapped(const Shape& shape, cudaExtent extent) {
  cudaResourceDesc described{cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&described.res.mipmap.mipmap, &four_floats, extent, 4, shape.flags);
  cudaArray_t level = nullptr;
  for (int i = 0; cudaGetMipmappedArrayLevel(&level, described.res.mipmap.mipmap, i) == cudaSuccess; ++i)
    filled(level);
  return described;
}

void mipmaps() {
  for (const Shape& shape : shapes) {
    const cudaResourceDesc source = mipmapped(shape, shape.extent);
    const auto kind = static_cast<Fetch>(static_cast<int>(shape.kind) + static_cast<int>(Fetch::line_level));
    for (int mode = 0; mode < 4; ++mode) {
      cudaTextureDesc how = sampling(cudaAddressModeWrap, mode % 2, 1);
      how.mipmapFilterMode = cudaTextureFilterMode(mode / 2);
      how.maxMipmapLevelClamp = 3;
      how.disableTrilinearOptimization = 1;
      fetch(shape.name + std::string(mode / 2 ? " between levels" : " at a level"), kind, source, how);
    }
  }
  const cudaResourceDesc source = mipmapped(shapes[1], {16, 16, 0});
  cudaTextureDesc how = sampling(cudaAddressModeClamp, 0, 1);
  fetch("no levels allowed", Fetch::plane_level, source, how);
  how.maxMipmapLevelClamp = 2;
  fetch("gradients", Fetch::plane_gradients, source, how);
  how.mipmapLevelBias = 0.75f;
  how.minMipmapLevelClamp = 1;
  fetch("biased", Fetch::plane_level, source, how);
  fetch("no level given", Fetch::plane, source, how);
  how = sampling(cudaAddressModeClamp);
  how.maxMipmapLevelClamp = 3;
  fetch("in texels", Fetch::plane_level, source, how);
  how = sampling(cudaAddressModeClamp, 0, 1);
  how.maxMipmapLevelClamp = 3;
  how.mipmapFilterMode = cudaFilterModeLinear;
  fetch("optimised", Fetch::plane_level, source, how);
  const cudaResourceViewDesc levels{cudaResViewFormatFloat4, 16, 16, 0, 1, 2};
  how.mipmapFilterMode = cudaFilterModePoint;
  fetch("view of levels", Fetch::plane_level, source, how, {}, &levels);
  const cudaResourceViewDesc layers{cudaResViewFormatUnsignedInt4, 6, 8, 3, 0, 0, 1, 2};
  fetch("view of layers", Fetch::planes, resource(array_of(four_floats, {6, 8, 3}, cudaArrayLayered)), how,
        {}, &layers);
}

cudaSurfaceObject_t surface_of(cudaArray_t array) {
  const cudaResourceDesc source = resource(array);
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &source);
  return surface;
}

template <class Value, cudaSurfaceBoundaryMode mode>
void use_surfaces(const char* type, const cudaChannelFormatDesc& format) {
  Value* values = managed<Value>(1000);
  for (const Shape& shape : shapes) {
    const cudaArray_t array = array_of(format, shape.extent, shape.flags | cudaArraySurfaceLoadStore);
    const std::string what =
        std::string(shape.name) + " " + type + (mode == cudaBoundaryModeZero ? " zero" : " clamp");
    read_surface<Value, mode><<<10, dim3(10, 10)>>>(shape.kind, surface_of(array), values);
    report(what + " read", values, 1000 * sizeof(Value));
    for (const int3 place : {int3{2, 1, 1}, int3{-1, 2, 2}, int3{90, 0, 0}, int3{1, -1, 50}, int3{0, 9, -1}})
      write_surface<Value, mode><<<1, 1>>>(shape.kind, surface_of(array), values + 555 + place.x, place);
    report(what + " written", array);
  }
}

void surfaces() {
  use_surfaces<float, cudaBoundaryModeZero>("float", one_float);
  use_surfaces<float, cudaBoundaryModeClamp>("float", one_float);
  use_surfaces<uint4, cudaBoundaryModeZero>("uint4", four_floats);
  use_surfaces<unsigned char, cudaBoundaryModeClamp>("byte of a float", one_float);
  use_surfaces<short2, cudaBoundaryModeZero>("short2", cudaCreateChannelDesc<short2>());
  use_surfaces<long long, cudaBoundaryModeClamp>("half of a uint4", four_floats);
}

void touch(int x) {
  write_surface<float, cudaBoundaryModeTrap>
      <<<1, 1>>>(Fetch::plane, surface_of(array_of(one_float, {7, 5, 0}, cudaArraySurfaceLoadStore)),
                 managed<float>(1), {x, 0, 0});
  SHOW(cudaDeviceSynchronize());
}

void outside_surface() {
  touch(6);
  touch(7);
}

void misaligned_surface() {
  read_at_byte<<<1, 1>>>(surface_of(array_of(one_float, {7, 5, 0}, cudaArraySurfaceLoadStore)), 2,
                         managed<float>(1));
  SHOW(cudaDeviceSynchronize());
}

void copies() {
  const cudaArray_t a = array_of(one_float, {8, 4, 0}), b = array_of(one_float, {8, 4, 0});
  const cudaArray_t line = array_of(one_float, {16, 0, 0}),
                    bytes = array_of(cudaCreateChannelDesc<char>(), {32, 4, 0});
  std::vector<unsigned> words = texels(one_float, 256);
  unsigned* host = words.data();
  char* device = device_texels(one_float);
  const auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost, within = cudaMemcpyDeviceToDevice;
  SHOW(cudaMemcpy2DToArray(a, 4, 1, host, 40, 16, 2, up));
  SHOW(cudaMemcpy2DToArrayAsync(a, 0, 3, device, 64, 32, 1, within, nullptr));
  SHOW(cudaMemcpy2DArrayToArray(b, 8, 0, a, 0, 1, 24, 3));
  SHOW(cudaMemcpyToArray(a, 24, 0, host, 48, cudaMemcpyDefault));
  SHOW(cudaMemcpyToArrayAsync(line, 8, 0, host, 40, up));
  SHOW(cudaMemcpyArrayToArray(b, 0, 3, line, 4, 0, 32));
  SHOW(cudaMemcpy2DFromArray(host, 64, b, 4, 0, 28, 4, down));
  SHOW(cudaMemcpy2DFromArrayAsync(host + 64, 32, a, 0, 0, 32, 4, down));
  SHOW(cudaMemcpyFromArray(host + 128, a, 12, 1, 80, down));
  SHOW(cudaMemcpyFromArrayAsync(host + 192, line, 0, 0, 64, down));
  report("host", host, 1024);
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 64, 36, 1, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 1, host, 32, 32, 4, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 16, 32, 4, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 16, 32, 1, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 32, 6, 1, up));
  SHOW(cudaMemcpy2DToArray(a, 2, 0, host, 32, 8, 1, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 32, 32, 0, up));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 32, 32, 4, down));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 32, 32, 4, within));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, nullptr, 32, 32, 4, up));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 4, up));
  SHOW(cudaMemcpy2DFromArray(host, 32, a, 0, 0, 32, 4, up));
  SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 32, 4, up));
  SHOW(cudaMemcpy2DArrayToArray(bytes, 0, 0, a, 0, 0, 32, 4));
  SHOW(cudaMemcpyToArray(line, 0, 0, host, 68, up));
  SHOW(cudaMemcpyToArray(a, 0, 0, host, 132, up));
  SHOW(cudaMemcpyToArray(a, 0, 0, host, 6, up));
  SHOW(cudaMemcpyToArray(a, 0, 4, host, 4, up));

  const cudaArray_t box = array_of(one_float, {4, 4, 4}), other = array_of(one_float, {4, 4, 4});
  const auto copy = [](cudaMemcpy3DParms request) { return cudaMemcpy3D(&request); };
  const cudaPitchedPtr rows{host, 32, 8, 5};
  SHOW(copy({nullptr, {4, 1, 1}, rows, box, {1, 2, 0}, {}, {3, 2, 3}, up}));
  SHOW(copy({box, {1, 1, 1}, {}, other, {2, 0, 1}, {}, {2, 3, 2}, within}));
  SHOW(copy({other, {0, 1, 0}, {}, nullptr, {8, 0, 1}, rows, {4, 3, 4}, down}));
  report("box", box);
  report("other", other);
  SHOW(copy({nullptr, {}, rows, box, {}, {}, {5, 1, 1}, up}));
  SHOW(copy({nullptr, {}, rows, box, {}, {}, {16, 4, 4}, up}));
  SHOW(copy({nullptr, {}, rows, box, {0, 0, 1}, {}, {4, 4, 4}, up}));
  SHOW(copy({nullptr, {}, {host, 8, 8, 5}, box, {}, {}, {4, 4, 4}, up}));
  SHOW(copy({nullptr, {}, rows, box, {}, rows, {4, 4, 4}, up}));
  SHOW(copy({nullptr, {}, rows, box, {}, {}, {4, 4, 0}, up}));
  SHOW(copy({nullptr, {}, rows, box, {}, {}, {4, 4, 4}, down}));
  SHOW(copy({a, {}, {}, bytes, {}, {}, {4, 4, 1}, within}));
  SHOW(cudaMemcpy2DToArray(box, 0, 0, host, 16, 16, 4, up));
}

void array_errors() {
  cudaArray_t array = nullptr;
  const auto with_format = [&](cudaChannelFormatDesc format) {
    return cudaMallocArray(&array, &format, 4, 4);
  };
  SHOW(with_format({32, 32, 32, 0, cudaChannelFormatKindFloat}));
  SHOW(with_format({8, 0, 0, 0, cudaChannelFormatKindFloat}));
  SHOW(with_format({64, 0, 0, 0, cudaChannelFormatKindFloat}));
  SHOW(with_format({8, 16, 0, 0, cudaChannelFormatKindSigned}));
  SHOW(with_format(cudaCreateChannelDesc<double>()));
  SHOW(cudaMallocArray(&array, nullptr, 4, 4));
  SHOW(cudaMallocArray(nullptr, &one_float, 4, 4));
  SHOW(cudaMallocArray(&array, &one_float, 0, 4));
  SHOW(cudaMallocArray(&array, &one_float, 131072));
  SHOW(cudaMallocArray(&array, &one_float, 131073));
  SHOW(cudaMallocArray(&array, &one_float, 1, 65537));
  SHOW(cudaMallocArray(&array, &one_float, 4, 4, 1 << 20));
  SHOW(cudaMallocArray(&array, &one_float, 4, 4, cudaArrayLayered));
  SHOW(cudaMallocArray(&array, &one_float, 4, 0, cudaArrayTextureGather));
  SHOW(cudaMalloc3DArray(&array, &one_float, {0, 0, 0}));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 0, 4}));
  SHOW(cudaMalloc3DArray(&array, &one_float, {1, 1, 40000}));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 4, 0}, cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 4, 2049}, cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 5, 6}, cudaArrayCubemap));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 4, 12}, cudaArrayCubemap));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 4, 8}, cudaArrayCubemap | cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &one_float, {4, 4, 4}, cudaArrayTextureGather));
  SHOW(cudaFreeArray(nullptr));
  SHOW(cudaFreeMipmappedArray(nullptr));
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  unsigned flags = 0;
  SHOW(cudaArrayGetInfo(&format, &extent, &flags, nullptr));
  SHOW(cudaGetChannelDesc(&format, nullptr));
  cudaMipmappedArray_t mipmap = nullptr;
  SHOW(cudaMallocMipmappedArray(&mipmap, &one_float, {9, 0, 3}, 99, cudaArrayLayered));
  SHOW(cudaGetMipmappedArrayLevel(&array, mipmap, 4));
  SHOW(cudaGetMipmappedArrayLevel(&array, mipmap, 1));
  SHOW(cudaArrayGetInfo(&format, &extent, &flags, array));
  std::printf("%s %zu %zu %zu %u\n", name_of(format).c_str(), extent.width, extent.height, extent.depth,
              flags);
  SHOW(cudaFreeMipmappedArray(mipmap));
  SHOW(cudaMallocMipmappedArray(&mipmap, &one_float, {9, 9, 0}, 0));
  SHOW(cudaFreeArray(array_of(one_float, {4, 4, 0})));
}

void texture_errors() {
  cudaTextureObject_t texture = 0;
  const auto create = [&](cudaResourceDesc source, cudaTextureDesc how = {}) {
    return cudaCreateTextureObject(&texture, &source, &how, nullptr);
  };
  char* device = device_texels(one_float);
  alignas(512) static char on_host[512];
  cudaResourceDesc source = resource(array_of(one_float, {4, 4, 0}));
  cudaTextureDesc how = sampling(cudaAddressModeMirror, 1, 1);
  SHOW(cudaCreateTextureObject(nullptr, &source, &how, nullptr));
  SHOW(cudaCreateTextureObject(&texture, nullptr, &how, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &source, nullptr, nullptr));
  SHOW(create(resource(nullptr)));
  SHOW(create({cudaResourceType(7)}));
  SHOW(create(source, sampling(9)));
  SHOW(create(source, sampling(0, 5)));
  SHOW(create(linear(nullptr, one_float, 16)));
  SHOW(create(linear(on_host, one_float, 16)));
  SHOW(create(linear(managed<float>(4), one_float, 16)));
  SHOW(create(linear(device + 4, one_float, 16)));
  SHOW(create(linear(device + 256, one_float, 16)));
  SHOW(create(linear(device + 512, one_float, 16)));
  SHOW(create(linear(device, one_float, 0)));
  SHOW(create(linear(device, one_float, 16388)));
  SHOW(create(linear(device, one_float, 1 << 26)));
  SHOW(create(linear(device, {}, 16)));
  SHOW(create(linear(device, cudaCreateChannelDesc<int>(), 16), sampling(0, 1)));
  SHOW(create(pitched(device, one_float, 4, 4, 16)));
  SHOW(create(pitched(device, one_float, 9, 4, 32)));
  SHOW(create(pitched(device, one_float, 8, 0, 32)));
  SHOW(create(pitched(device, one_float, 8, 513, 32)));
  SHOW(create(pitched(device + 32, one_float, 8, 4, 32)));
  const cudaResourceViewDesc view{cudaResViewFormatFloat2, 4, 4};
  SHOW(cudaCreateTextureObject(&texture, &source, &how, &view));

  SHOW(create(source, how));
  cudaResourceDesc given{};
  cudaResourceViewDesc given_view{};
  SHOW(cudaGetTextureObjectResourceDesc(&given, texture));
  SHOW(cudaGetTextureObjectTextureDesc(&(how = {}), texture));
  SHOW(cudaGetTextureObjectResourceViewDesc(&given_view, texture));
  std::printf("%d%s\n", given.res.array.array == source.res.array.array, name_of(how).c_str());
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));
  cudaSurfaceObject_t surface = 0;
  SHOW(cudaCreateSurfaceObject(&surface, &source));
  SHOW(cudaCreateSurfaceObject(&surface, &(source = linear(device, one_float, 16))));
  surface = surface_of(array_of(one_float, {4, 4, 0}, cudaArraySurfaceLoadStore));
  SHOW(cudaGetSurfaceObjectResourceDesc(&given, surface));
  SHOW(cudaDestroySurfaceObject(surface));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaGetTextureObjectTextureDesc(&how, texture));
}

int main(int count, char** arguments) {
  return run_scenario(
      count, arguments,
      {SCENARIO(modes), SCENARIO(sizes), SCENARIO(formats), SCENARIO(odd_fetches), SCENARIO(mipmaps),
       SCENARIO(surfaces), SCENARIO(outside_surface), SCENARIO(misaligned_surface), SCENARIO(copies),
       SCENARIO(array_errors), SCENARIO(texture_errors)});
}
