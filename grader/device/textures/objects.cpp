// The API's texture and surface objects.

#include <algorithm>
#include <utility>

#include "device/textures/state.hpp"

namespace cugrade::device {
namespace {

using emulator::Addressing;
using emulator::TexelFormat;
using emulator::Texture;
using protocol::TextureResource;

Texture in_arrays(const std::vector<Handle>& levels, const TextureState& state) {
  const Array& first = state.array(levels.front());
  Texture texture{first.format, {}, first.layers};
  for (const Handle level : levels) texture.levels.push_back(state.array(level).box);
  return texture;
}

// A card does not compare the size with the allocation's, so only a fetch beyond that is a fault.
Texture in_plain_memory(const TextureResource& resource, const DeviceFacts& facts) {
  const cudaDeviceProp& card = facts.properties();
  const TexelFormat format = format_of(resource.channels);
  if (resource.address == 0) throw EndCall(cudaErrorInvalidValue, Reason::null_operand, Operand::source);
  if (resource.address % card.textureAlignment != 0)
    throw EndCall(cudaErrorInvalidValue, Reason::misaligned_texture, card.textureAlignment);
  if (resource.type == cudaResourceTypeLinear) {
    const std::uint64_t width = resource.width / format.size();
    require(std::cmp_less_equal(width, facts.attribute(cudaDevAttrMaxTexture1DLinearWidth).value()),
            Reason::large_texture);
    return {format, {{resource.address, {static_cast<std::uint32_t>(width), 1, 1}}}};
  }
  const auto [widest, tallest, longest_pitch] = card.maxTexture2DLinear;
  require(std::cmp_less_equal(resource.width, widest) && std::cmp_less_equal(resource.height, tallest) &&
              std::cmp_less_equal(resource.pitch, longest_pitch),
          Reason::large_texture);
  if (resource.pitch % card.texturePitchAlignment != 0)
    throw EndCall(cudaErrorInvalidValue, Reason::bad_texture_pitch, resource.pitch,
                  card.texturePitchAlignment);
  const auto length = [](std::uint64_t texels) { return std::max<std::uint32_t>(texels, 1); };
  return {format, {{resource.address, {length(resource.width), length(resource.height), 1}, resource.pitch}}};
}

Texture texture_in(const TextureResource& resource, bool is_surface, Context& context) {
  const TextureState& state = textures_of(context);
  require(resource.type <= (is_surface ? cudaResourceTypeArray : cudaResourceTypePitch2D),
          Reason::unknown_resource);
  if (resource.type == cudaResourceTypeArray) return in_arrays({resource.address}, state);
  if (resource.type == cudaResourceTypeMipmappedArray)
    return in_arrays(state.levels_of(resource.address), state);
  return in_plain_memory(resource, context.facts);
}

void narrow_to(const protocol::TextureView& view, Texture& texture) {
  using enum TexelFormat::Kind;
  // Each comes with one, two and four channels.
  constexpr TexelFormat formats[] = {{unsigned_integer, 1}, {signed_integer, 1},   {unsigned_integer, 2},
                                     {signed_integer, 2},   {unsigned_integer, 4}, {signed_integer, 4},
                                     {floating, 2},         {floating, 4}};
  if (view.format > 3 * std::size(formats)) throw Unsupported{.detail = "views of compressed texels"};
  if (view.format != cudaResViewFormatNone) {
    TexelFormat format = formats[(view.format - 1) / 3];
    format.channels = 1 << (view.format - 1) % 3;
    require(format.size() == std::exchange(texture.format, format).size(), Reason::bad_view);
  }
  require(view.levels[0] <= view.levels[1] && view.levels[1] < texture.levels.size() &&
              view.layers[0] <= view.layers[1] && view.layers[1] < texture.layers,
          Reason::bad_view);
  texture.levels = {texture.levels.begin() + view.levels[0], texture.levels.begin() + view.levels[1] + 1};
  for (emulator::TexelBox& box : texture.levels) box.address = box.row_at(0, 0, view.layers[0]);
  texture.layers = view.layers[1] - view.layers[0] + 1;
}

emulator::Sampler sampler_for(const protocol::Sampling& given, const TexelFormat& format, bool is_mipmapped) {
  require(std::ranges::max(given.addressing) <= cudaAddressModeBorder &&
              given.filter <= cudaFilterModeLinear &&
              (!is_mipmapped || given.level_filter <= cudaFilterModeLinear),
          Reason::bad_sampling);
  emulator::Sampler sampler{.is_linear = given.filter == cudaFilterModeLinear,
                            .reads_fractions = given.read_mode == cudaReadModeNormalizedFloat,
                            .is_normalised = given.is_normalised || is_mipmapped,
                            .blends_levels = is_mipmapped && given.level_filter == cudaFilterModeLinear,
                            .border = given.border,
                            .level_bias = given.levels[0],
                            .lowest_level = given.levels[1],
                            .highest_level = given.levels[2]};
  const bool is_float = format.kind == TexelFormat::Kind::floating;
  const bool has_fractions = !is_float && format.channel_bytes < 4;
  require(!sampler.is_linear || is_float || (has_fractions && sampler.reads_fractions), Reason::unfilterable,
          cudaErrorInvalidFilterSetting);
  require(!sampler.reads_fractions || has_fractions, Reason::unnormalisable, cudaErrorInvalidNormSetting);
  if (given.is_srgb && sampler.reads_fractions) throw Unsupported{.detail = "sRGB textures"};
  if (given.anisotropy > 1 && is_mipmapped) throw Unsupported{.detail = "anisotropic filtering"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto mode = static_cast<Addressing>(given.addressing[axis]);
    // Only normalised coordinates can repeat.
    sampler.addressing[axis] = sampler.is_normalised || mode == Addressing::border ? mode : Addressing::clamp;
  }
  return sampler;
}

bool is_cubemap(const TextureResource& resource, Context& context) {
  const TextureState& state = textures_of(context);
  if (resource.type > cudaResourceTypeMipmappedArray) return false;
  const Handle array =
      resource.type == cudaResourceTypeArray ? resource.address : state.levels_of(resource.address).front();
  return (state.array(array).shape.flags & cudaArrayCubemap) != 0;
}

// A face's coordinates are normalised whatever the program says.
void suit_to_a_cubemap(protocol::Sampling& sampling) {
  sampling.is_normalised = true;
  if (!sampling.is_seamless) return;
  if (sampling.filter == cudaFilterModeLinear)
    throw Unsupported{.detail = "filtering across the faces of a cubemap"};
  sampling.addressing.fill(cudaAddressModeClamp);
}

}  // namespace

void perform(const protocol::CreateTexture& command, ApiCall& call) {
  require(command.resource.has_value(), Reason::null_parameters);
  Texture texture = texture_in(*command.resource, command.is_surface, call.context);
  if (!command.is_surface) {
    require(command.sampling.has_value(), Reason::null_parameters, cudaErrorInvalidResourceHandle);
    require(!command.view || command.resource->type <= cudaResourceTypeMipmappedArray, Reason::bad_view);
    if (command.view) narrow_to(*command.view, texture);
    protocol::Sampling sampling = *command.sampling;
    if (is_cubemap(*command.resource, call.context)) suit_to_a_cubemap(sampling);
    texture.sampler =
        sampler_for(sampling, texture.format, command.resource->type == cudaResourceTypeMipmappedArray);
  }
  TextureState& state = textures_of(call.context);
  const Handle handle = ++state.objects_made;
  state.descriptions[handle] = command.description;
  call.context.device().textures()[handle] = std::move(texture);
  call.give(handle);
}

void perform(const protocol::AskTexture& command, ApiCall& call) {
  const TextureState& state = textures_of(call.context);
  require(state.descriptions.contains(command.texture), Reason::unknown_texture);
  call.result = state.descriptions.at(command.texture);
}

// A card accepts any handle, and kernels that were launched before still have the object.
void perform(const protocol::DestroyTexture& command, ApiCall& call) {
  if (textures_of(call.context).descriptions.erase(command.texture) == 0) return;
  call.context.enqueue_aside(
      [&textures = call.context.device().textures(), command] { textures.erase(command.texture); });
}

}  // namespace cugrade::device
