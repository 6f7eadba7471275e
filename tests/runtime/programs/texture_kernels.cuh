#pragma once

// Each form of the instructions that reach textures and surfaces.

enum class Fetch {
  line,
  plane,
  volume,
  lines,
  planes,
  cube,
  cubes,
  line_level,
  plane_level,
  volume_level,
  lines_level,
  planes_level,
  cube_level,
  cubes_level,
  plane_gradients,
  signed_plane,
  unsigned_plane,
  index,
  unsigned_index,
  gather,
  offset_plane,
  offset_volume,
  offset_gather,
  gather_planes,
  whole_plane,
  whole_volume,
  halves,
  half_pairs
};

template <class Vector>
__device__ float4 bits_of(Vector value) {
  return {__uint_as_float(value.x), __uint_as_float(value.y), __uint_as_float(value.z),
          __uint_as_float(value.w)};
}

#define FETCH_FLOATS(instruction, operands, ...)     \
  asm(instruction " {%0, %1, %2, %3}, " operands ";" \
      : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)   \
      : "l"(t), __VA_ARGS__)

/// The forms that no function of CUDA gives.
__device__ float4 fetched_in_ptx(Fetch kind, cudaTextureObject_t t, float x, float y, float z, int n) {
  float4 v{};
  if (kind == Fetch::offset_plane)
    FETCH_FLOATS("tex.2d.v4.f32.f32", "[%4, {%5, %6}], {%7, -2}", "f"(x), "f"(y), "r"(n));
  if (kind == Fetch::offset_volume)
    FETCH_FLOATS("tex.3d.v4.f32.f32", "[%4, {%5, %6, %7, %7}], {1, %8, -1, 0}", "f"(x), "f"(y), "f"(z),
                 "r"(n));
  if (kind == Fetch::offset_gather)
    FETCH_FLOATS("tld4.b.2d.v4.f32.f32", "[%4, {%5, %6}], {%7, 1}", "f"(x), "f"(y), "r"(n));
  if (kind == Fetch::gather_planes)
    FETCH_FLOATS("tld4.g.a2d.v4.f32.f32", "[%4, {%7, %5, %6, %6}]", "f"(x), "f"(y), "r"(n));
  if (kind == Fetch::whole_plane)
    FETCH_FLOATS("tex.2d.v4.f32.s32", "[%4, {%5, %6}]", "r"(int(x)), "r"(int(y)));
  if (kind == Fetch::whole_volume)
    FETCH_FLOATS("tex.3d.v4.f32.s32", "[%4, {%5, %6, %7, %7}]", "r"(int(x)), "r"(int(y)), "r"(int(z)));
  ushort4 halves{};
  if (kind == Fetch::halves) {
    asm("tex.2d.v4.f16.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=h"(halves.x), "=h"(halves.y), "=h"(halves.z), "=h"(halves.w)
        : "l"(t), "f"(x), "f"(y));
    return bits_of(halves);
  }
  uint4 pairs{};
  if (kind == Fetch::half_pairs) {
    asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}];"
        : "=r"(pairs.x), "=r"(pairs.y)
        : "l"(t), "f"(x), "f"(y));
    return bits_of(pairs);
  }
  return v;
}

__device__ float4 fetched(Fetch kind, cudaTextureObject_t t, float x, float y, float z, float w) {
  const int n = w;
  const float step = exp2f(n) / 16;
  switch (kind) {
    case Fetch::line:
      return tex1D<float4>(t, x);
    case Fetch::plane:
      return tex2D<float4>(t, x, y);
    case Fetch::volume:
      return tex3D<float4>(t, x, y, z);
    case Fetch::lines:
      return tex1DLayered<float4>(t, x, n);
    case Fetch::planes:
      return tex2DLayered<float4>(t, x, y, n);
    case Fetch::cube:
      return texCubemap<float4>(t, x, y, z);
    case Fetch::cubes:
      return texCubemapLayered<float4>(t, x, y, z, n);
    case Fetch::line_level:
      return tex1DLod<float4>(t, x, w);
    case Fetch::plane_level:
      return tex2DLod<float4>(t, x, y, w);
    case Fetch::volume_level:
      return tex3DLod<float4>(t, x, y, z, w);
    case Fetch::lines_level:
      return tex1DLayeredLod<float4>(t, x, 1, w);
    case Fetch::planes_level:
      return tex2DLayeredLod<float4>(t, x, y, 2, w);
    case Fetch::cube_level:
      return texCubemapLod<float4>(t, x, y, z, w);
    case Fetch::cubes_level:
      return texCubemapLayeredLod<float4>(t, x, y, z, 1, w);
    case Fetch::plane_gradients:
      return tex2DGrad<float4>(t, x, y, {step, 0}, {0, 1.0f / 16});
    case Fetch::signed_plane:
      return bits_of(tex2D<int4>(t, x, y));
    case Fetch::unsigned_plane:
      return bits_of(tex2D<uint4>(t, x, y));
    case Fetch::index:
      return tex1Dfetch<float4>(t, x);
    case Fetch::unsigned_index:
      return bits_of(tex1Dfetch<uint4>(t, x));
    case Fetch::gather:
      return tex2Dgather<float4>(t, x, y, n & 3);
    default:
      return fetched_in_ptx(kind, t, x, y, z, n);
  }
}

__global__ void fetch_each(Fetch kind, cudaTextureObject_t texture, float4* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = fetched(kind, texture, values[i].x, values[i].y, values[i].z, values[i].w);
}

template <class Value, cudaSurfaceBoundaryMode mode>
__global__ void read_surface(Fetch kind, cudaSurfaceObject_t s, Value* values) {
  const int x = (threadIdx.x - 1) * sizeof(Value), y = threadIdx.y - 1, z = blockIdx.x - 1;
  Value* value = values + blockIdx.x * 100 + threadIdx.y * 10 + threadIdx.x;
  if (kind == Fetch::line) surf1Dread(value, s, x, mode);
  if (kind == Fetch::plane) surf2Dread(value, s, x, y, mode);
  if (kind == Fetch::volume) surf3Dread(value, s, x, y, z, mode);
  if (kind == Fetch::lines) surf1DLayeredread(value, s, x, z, mode);
  if (kind == Fetch::planes) surf2DLayeredread(value, s, x, y, z, mode);
  if (kind == Fetch::cube) surfCubemapread(value, s, x, y, z, mode);
  if (kind == Fetch::cubes) surfCubemapLayeredread(value, s, x, y, z, mode);
}

template <class Value, cudaSurfaceBoundaryMode mode>
__global__ void write_surface(Fetch kind, cudaSurfaceObject_t s, const Value* value, int3 place) {
  const int x = place.x * sizeof(Value), y = place.y, z = place.z;
  if (kind == Fetch::line) surf1Dwrite(*value, s, x, mode);
  if (kind == Fetch::plane) surf2Dwrite(*value, s, x, y, mode);
  if (kind == Fetch::volume) surf3Dwrite(*value, s, x, y, z, mode);
  if (kind == Fetch::lines) surf1DLayeredwrite(*value, s, x, z, mode);
  if (kind == Fetch::planes) surf2DLayeredwrite(*value, s, x, y, z, mode);
  if (kind == Fetch::cube) surfCubemapwrite(*value, s, x, y, z, mode);
  if (kind == Fetch::cubes) surfCubemapLayeredwrite(*value, s, x, y, z, mode);
}

__global__ void read_at_byte(cudaSurfaceObject_t surface, int x, float* value) {
  surf2Dread(value, surface, x, 0);
}
