// The API's arrays, and copies to and from them.

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "device/textures/state.hpp"

namespace cugrade::device {
namespace {

using protocol::ArrayShape;
using protocol::Size3;
using Form = protocol::Copy::Form;

constexpr Handle first_array = 0x5b80'0000'0000;
constexpr Handle array_step = 64;

[[noreturn]] void refuse_array(Handle handle, Handle arrays_made) {
  const bool was_made = handle - first_array < arrays_made * array_step && handle % array_step == 0;
  throw EndCall(cudaErrorInvalidResourceHandle, was_made ? Reason::freed_array : Reason::unknown_array)
      .as(was_made ? FindingKind::use_after_free : FindingKind::api_error);
}

bool has_flag(const ArrayShape& shape, unsigned flags) { return (shape.flags & flags) != 0; }

bool fits(const Size3& extent, const Size3& limits) {
  return extent[0] <= limits[0] && extent[1] <= limits[1] && extent[2] <= limits[2];
}

bool is_possible(const ArrayShape& shape, const cudaDeviceProp& card) {
  const std::uint64_t width = shape.extent[0], height = shape.extent[1], depth = shape.extent[2];
  const auto within = [&](std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return width > 0 && fits(shape.extent, {x, y, z});
  };
  const auto within_box = [&](const int(&limits)[3]) {
    return depth > 0 && within(limits[0], limits[1], limits[2]);
  };
  const bool is_layered = has_flag(shape, cudaArrayLayered);
  if (has_flag(shape, cudaArrayTextureGather)) {
    return height > 0 && !has_flag(shape, cudaArrayLayered | cudaArrayCubemap) &&
           within(card.maxTexture2DGather[0], card.maxTexture2DGather[1], 0);
  }
  if (has_flag(shape, cudaArrayCubemap)) {
    const auto [side, cubes] = card.maxTextureCubemapLayered;
    return width == height && depth % 6 == 0 && within_box({side, side, is_layered ? 6 * cubes : 6});
  }
  if (is_layered) return within_box(card.maxTexture2DLayered);
  if (depth == 0) return within(card.maxTexture2D[0], card.maxTexture2D[1], 0);
  return height > 0 && (within_box(card.maxTexture3D) || within_box(card.maxTexture3DAlt));
}

/// Layers and faces are not halved from level to level.
std::size_t axes_of(const ArrayShape& shape) {
  return has_flag(shape, cudaArrayLayered | cudaArrayCubemap) ? 2 : 3;
}

Handle allocate_array(const ArrayShape& shape, bool is_a_level, ApiCall& call) {
  Array array{shape, format_of(shape.channels), {}, 1, is_a_level};
  for (std::size_t axis = 0; axis < axes_of(shape); ++axis)
    array.box.size[axis] = std::max<std::uint64_t>(shape.extent[axis], 1);
  if (axes_of(shape) == 2) array.layers = shape.extent[2];
  array.box.row_pitch = shape.extent[0] * array.format.size();
  ApiCall allocation{call.context, call.step, call.stack};
  perform(protocol::Allocate{.size = {array.box.row_at(0, 0, array.layers)}}, allocation);
  call.context.checking.note_array(call.stack);
  std::memcpy(&array.box.address, allocation.result.data(), sizeof array.box.address);
  TextureState& state = textures_of(call.context);
  const Handle handle = first_array + array_step * state.arrays_made++;
  state.arrays[handle] = array;
  return handle;
}

void free_array(Handle handle, ApiCall& call) {
  TextureState& state = textures_of(call.context);
  perform(protocol::Free{.address = state.array(handle).box.address}, call);
  state.arrays.erase(handle);
}

/// `size` and the corner are in bytes across. A range may run on from row to row.
protocol::Region region_in(const Array& array, const Size3& corner, const Size3& size, bool is_range,
                           Operand role) {
  const Size3 whole{array.box.row_pitch, array.box.size[1], std::uint64_t{array.box.size[2]} * array.layers};
  const bool starts_inside = fits(corner, whole);
  const bool ends_inside =
      is_range ? corner[1] * whole[0] + corner[0] + std::min<std::uint64_t>(size[0], SIZE_MAX / 2) <=
                     whole[0] * whole[1]
               : fits(size, {whole[0] - corner[0], whole[1] - corner[1], whole[2] - corner[2]});
  if (!starts_inside || !ends_inside)
    throw EndCall(cudaErrorInvalidValue, Reason::outside_array, role, whole[0], whole[1], whole[2])
        .as(FindingKind::out_of_bounds);
  if (is_range) return {array.box.row_at(corner[1], 0, 0) + corner[0]};
  return {array.box.address, whole[0], whole[1], corner};
}

void require_array_direction(const protocol::Copy& copy) {
  const bool to_host = copy.direction == cudaMemcpyDeviceToHost || copy.direction == cudaMemcpyHostToHost;
  const bool from_host = copy.direction == cudaMemcpyHostToDevice || copy.direction == cudaMemcpyHostToHost;
  require(!(copy.to.is_array && to_host) && !(copy.from.is_array && from_host), Reason::array_on_host,
          copy.form == Form::box ? cudaErrorInvalidValue : cudaErrorInvalidMemcpyDirection);
}

}  // namespace

TextureState& textures_of(Context& context) {
  if (!context.textures) context.textures = std::make_shared<TextureState>();
  return *context.textures;
}

const Array& TextureState::array(Handle handle) const {
  if (!arrays.contains(handle)) refuse_array(handle, mipmaps.contains(handle) ? 0 : arrays_made);
  return arrays.at(handle);
}

const std::vector<Handle>& TextureState::levels_of(Handle mipmap) const {
  if (!mipmaps.contains(mipmap)) refuse_array(mipmap, arrays.contains(mipmap) ? 0 : arrays_made);
  return mipmaps.at(mipmap);
}

emulator::TexelFormat format_of(const protocol::Channels& channels) {
  if (channels.kind > cudaChannelFormatKindNone && channels.kind < 64)
    throw Unsupported{.detail = "normalized, compressed and video formats of texels"};
  const auto [x, y, z, w] = channels.bits;
  const std::uint8_t count = w != 0 ? 4 : y != 0 ? 2 : 1;
  const bool has_a_size = x == 16 || x == 32 || (x == 8 && channels.kind != cudaChannelFormatKindFloat);
  const bool are_equal = y == (count > 1 ? x : 0) && z == w && w == (count > 2 ? x : 0);
  require(channels.kind <= cudaChannelFormatKindFloat && has_a_size && are_equal, Reason::bad_channels,
          cudaErrorInvalidChannelDescriptor);
  return {static_cast<emulator::TexelFormat::Kind>(channels.kind), static_cast<std::uint8_t>(x / 8), count};
}

protocol::Copy without_arrays(protocol::Copy copy, Context& context) {
  const TextureState& state = textures_of(context);
  const Array* to = copy.to.is_array ? &state.array(copy.to.address) : nullptr;
  const Array* from = copy.from.is_array ? &state.array(copy.from.address) : nullptr;
  require_array_direction(copy);
  if (std::ranges::count(copy.size, 0) > 0)
    return {.size = {0, 1, 1}, .direction = copy.direction, .stream = copy.stream};
  // cudaMemcpy3D counts texels at both ends.
  if (copy.form == Form::box) {
    const std::uint32_t texel = (to != nullptr ? to : from)->format.size();
    require(from == nullptr || from->format.size() == texel, Reason::unequal_texels);
    for (std::uint64_t* across : {copy.size.data(), copy.to.corner.data(), copy.from.corner.data()})
      *across = std::min<std::uint64_t>(*across, SIZE_MAX / 32) * texel;
  }
  if (to != nullptr)
    copy.to = region_in(*to, copy.to.corner, copy.size, copy.form == Form::range, Operand::destination);
  if (from != nullptr)
    copy.from = region_in(*from, copy.from.corner, copy.size, copy.form == Form::range, Operand::source);
  return copy;
}

void perform(const protocol::AllocateArray& command, ApiCall& call) {
  constexpr unsigned known_flags = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                                   cudaArrayTextureGather | cudaArrayColorAttachment;
  call.give(Handle{0});
  require(command.shape.has_value(), Reason::null_parameters);
  ArrayShape shape = *command.shape;
  if (has_flag(shape, cudaArraySparse | cudaArrayDeferredMapping))
    throw Unsupported{.detail = "sparse arrays"};
  require(!has_flag(shape, ~known_flags), Reason::unknown_flag);
  format_of(shape.channels);
  if (!is_possible(shape, call.context.facts.properties()))
    throw EndCall(cudaErrorInvalidValue, Reason::bad_array_shape, shape.extent[0], shape.extent[1],
                  shape.extent[2]);
  if (!command.levels) return call.give(allocate_array(shape, false, call));

  const std::span halved(shape.extent.data(), axes_of(shape));
  const std::uint32_t most_levels = std::bit_width(std::ranges::max(halved));
  std::vector<Handle> levels(std::clamp(*command.levels, 1U, most_levels));
  for (Handle& level : levels) {
    level = allocate_array(shape, true, call);
    for (std::uint64_t& length : halved) length = length > 1 ? length / 2 : length;
  }
  TextureState& state = textures_of(call.context);
  const Handle handle = first_array + array_step * state.arrays_made++;
  state.mipmaps[handle] = std::move(levels);
  call.give(handle);
}

void perform(const protocol::FreeArray& command, ApiCall& call) {
  TextureState& state = textures_of(call.context);
  if (command.array == 0) return;
  if (!command.is_mipmapped) {
    require(!state.array(command.array).is_a_level, Reason::wrong_free);
    return free_array(command.array, call);
  }
  for (const Handle level : state.levels_of(command.array)) free_array(level, call);
  state.mipmaps.erase(command.array);
}

void perform(const protocol::AskArray& command, ApiCall& call) {
  const TextureState& state = textures_of(call.context);
  if (!command.level) return call.give(state.array(command.array).shape);
  const std::vector<Handle>& levels = state.levels_of(command.array);
  // Running past the last level is a way to count them, so it is no finding.
  if (*command.level >= levels.size()) throw EndCall(cudaErrorInvalidValue);
  call.give(levels[*command.level]);
}

}  // namespace cugrade::device
