#include "emulator/execute/textures.hpp"

#include "emulator/execute/access.hpp"
#include "emulator/execute/floats.hpp"
#include "emulator/execute/lanewise.hpp"
#include "emulator/execute/sampling.hpp"
#include "support/text.hpp"

namespace cugrade::emulator {
namespace {

/// Calls `work(texture, lanes)` for each object that the lanes name.
void for_each_object(Warp& warp, const Instruction& instruction, Slot slot, Lanes lanes, const auto& work) {
  const u64* handles = warp.row<const u64>(slot);
  const Textures& textures = warp.run->device.textures;
  while (lanes != 0) {
    const u64 handle = handles[first_lane(lanes)];
    const auto found = textures.find(handle);
    if (found == textures.end()) {
      end_launch(warp, instruction, first_lane(lanes), Ending::unknown_texture,
                 instruction.opcode.starts_with("su") ? "a surface object" : "a texture object");
    }
    const Lanes same = lanes_where([=](std::size_t lane) { return handles[lane] == handle; });
    work(found->second, same & lanes);
    lanes &= ~same;
  }
}

/// One fetch of some lanes from one texture.
class Fetcher {
 public:
  Fetcher(Warp& warp, const Instruction& instruction, const Texture& texture, Lanes lanes)
      : warp_(warp),
        instruction_(instruction),
        texture_(texture),
        format_(texture.format),
        form_(std::bit_cast<FetchForm>(instruction.immediate)),
        rows_(warp.fetch_operands.data()),
        lanes_(lanes) {}

  void fetch() {
    // tex1Dfetch reads only linear memory, and nothing else reads that.
    if ((form_.has_integer_coordinates && is_along_a_line()) != is_of_linear_memory()) return give_zeros();
    const bool is_filtered = texture_.sampler.is_linear && !form_.has_integer_coordinates;
    const bool reads_one_texel = texture_.levels.size() == 1 && (!is_filtered || is_at_centres_of_floats());
    if (!form_.has_integer_coordinates && !reads_one_texel) return fetch_among_taps();
    Addresses addresses{};
    if (form_.has_integer_coordinates) {
      for (const unsigned lane : each_lane(lanes_)) addresses[lane] = named_texel(lane);
    } else if (!locate_inside_plane(addresses)) {
      for (const unsigned lane : each_lane(lanes_))
        addresses[lane] = nearest_texel(texture_, texture_.levels[0], dimensions(), point_of(lane));
    }
    report(addresses, format_.channels);
    if (!copy_words(addresses)) give_texels(addresses);
    if (is_filtered) pass_through_filter();
  }

  void gather() {
    Addresses texels{}, channels{};
    const bool is_there = form_.channel < format_.channels && !is_of_linear_memory();
    for (const unsigned lane : each_lane(is_there ? lanes_ : 0)) {
      texels[lane] = corners_for(texture_, point_of(lane)).addresses[form_.corner];
      if (texels[lane] != border_texel) channels[lane] = texels[lane] + form_.channel * format_.channel_bytes;
    }
    report(channels, 1);
    for (const unsigned lane : each_lane(lanes_))
      result(0, lane) = is_there ? unfiltered(texture_, read(texels[lane], lane)[form_.channel]) : 0;
  }

 private:
  // A plain line is the top edge of a plane, so a linear filter there gives half its weight to a border.
  unsigned dimensions() const { return form_.is_cube || is_along_a_line() ? 2 : form_.coordinates; }
  bool is_along_a_line() const { return form_.coordinates == 1 && !form_.has_layer; }
  bool is_of_linear_memory() const { return texture_.levels[0].row_pitch == 0; }
  u32 operand(unsigned row, unsigned lane) const { return rows_[row].lanes[lane]; }
  float real_operand(unsigned row, unsigned lane) const { return std::bit_cast<float>(operand(row, lane)); }
  u32& result(unsigned index, unsigned lane) const { return warp_.row<u32>(instruction_.slots[index])[lane]; }

  void give_zeros() const {
    for (const unsigned lane : each_lane(lanes_)) {
      for (unsigned channel = 0; channel < 4; ++channel) result(channel, lane) = 0;
    }
  }

  /// The commonest fetch, for all lanes at once. False if it is another, or if a lane is outside.
  bool locate_inside_plane(Addresses& addresses) const {
    if (form_.coordinates != 2 || form_.has_layer || form_.has_offsets || texture_.sampler.is_normalised)
      return false;
    const TexelBox box = texture_.levels[0];
    const auto width = static_cast<float>(box.size[0]), height = static_cast<float>(box.size[1]);
    const u32 texel_bytes = format_.size();
    Lanes outside = 0;
#pragma GCC ivdep
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const float x = real_operand(fetch_coordinates, lane), y = real_operand(fetch_coordinates + 1, lane);
      const bool is_inside = (x >= 0) & (x < width) & (y >= 0) & (y < height);
      const u32 column = static_cast<s32>(is_inside ? x : 0), row = static_cast<s32>(is_inside ? y : 0);
      outside |= lane_bits<u32>[lane] & -u32{!is_inside};
      addresses[lane] = box.row_at(row, 0, 0) + Address{column} * texel_bytes;
    }
    return (outside & lanes_) == 0;
  }

  /// False unless the channels are words, which need no conversion, and all lie in one allocation.
  bool copy_words(const Addresses& addresses) const {
    const Address first = addresses[0];
    if (lanes_ != all_lanes || format_.channel_bytes != sizeof(u32) || first == border_texel) return false;
    const Memory::Window window = window_to_read(warp_, first);
    if (window.size < format_.size()) return false;
    const Address last = window.size - format_.size();
    u64 outside = 0;
    for (const Address address : addresses) outside |= -u64{address - window.address > last};
    if (outside != 0) return false;
    for (unsigned channel = 0; channel < 4; ++channel) {
      Row words;
      if (channel < format_.channels) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
          std::memcpy(&words.lanes[lane],
                      window.bytes + (addresses[lane] - window.address) + channel * sizeof(u32), sizeof(u32));
        }
      }
      write_row(&result(channel, 0), all_lanes, [&](std::size_t lane) { return words.lanes[lane]; });
    }
    return true;
  }

  void give_texels(const Addresses& addresses) {
    for (const unsigned lane : each_lane(lanes_)) {
      const Texel texel = addresses[lane] == border_texel && form_.has_integer_coordinates
                              ? Texel{}
                              : read(addresses[lane], lane);
      for (unsigned channel = 0; channel < 4; ++channel)
        result(channel, lane) =
            format_.channel_bytes == 4 ? texel[channel] : unfiltered(texture_, texel[channel]);
    }
  }

  /// There a linear filter gives all its weight to one texel.
  bool is_at_centres_of_floats() const {
    if (format_.kind != TexelFormat::Kind::floating || texture_.sampler.is_normalised || form_.is_cube ||
        is_along_a_line()) {
      return false;
    }
    Lanes elsewhere = 0;
    for (unsigned axis = 0; axis < form_.coordinates; ++axis) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const float at = real_operand(fetch_coordinates + axis, lane);
        elsewhere |= lane_bits<u32>[lane] & -u32{at - std::floor(at) != 0.5F};
      }
    }
    return (elsewhere & lanes_) == 0;
  }

  /// Even of a single texel, a filter keeps no subnormal and no NaN's payload.
  void pass_through_filter() const {
    for (unsigned channel = 0; channel < format_.channels; ++channel) {
      auto* row = warp_.row<float>(instruction_.slots[channel]);
      write_row(row, lanes_, [=](std::size_t lane) { return with_card_nan(flushed(row[lane])); });
    }
  }

  // An offset has four bits, and a gather's six.
  s32 offset_of(unsigned axis, unsigned lane) const {
    const unsigned unused = instruction_.result_count == 1 ? 26 : 28;
    return form_.has_offsets ? static_cast<s32>(operand(fetch_offsets + axis, lane) << unused) >> unused : 0;
  }

  u32 layer_of(unsigned lane) const {
    const u32 layers = std::max(texture_.layers / (form_.is_cube ? 6 : 1), 1U);
    return form_.has_layer ? std::min(operand(fetch_layer, lane), layers - 1) : 0;
  }

  SamplePoint point_of(unsigned lane) const {
    SamplePoint point{.layer = layer_of(lane)};
    for (unsigned axis = 0; axis < form_.coordinates; ++axis) {
      point.at[axis] = real_operand(fetch_coordinates + axis, lane);
      point.offset[axis] = offset_of(axis, lane);
    }
    if (form_.is_cube) {
      project_onto_cube(point);
      point.layer = std::min(point.layer, texture_.layers - 1);
    }
    return point;
  }

  /// From the longer of the two steps, in texels.
  float level_by_gradients(unsigned lane) const {
    double longest = 0;
    for (unsigned step = 0; step < 2; ++step) {
      double squares = 0;
      for (unsigned axis = 0; axis < form_.coordinates; ++axis) {
        const double length =
            double{real_operand(fetch_gradients + 3 * step + axis, lane)} * texture_.levels[0].size[axis];
        squares += length * length;
      }
      longest = std::max(longest, squares);
    }
    return static_cast<float>(std::log2(longest) / 2);
  }

  Address named_texel(unsigned lane) const {
    const TexelBox& box = texture_.levels[0];
    std::array<u32, 3> index{};
    for (unsigned axis = 0; axis < form_.coordinates; ++axis) {
      index[axis] = operand(fetch_coordinates + axis, lane) + offset_of(axis, lane);
      if (index[axis] >= box.size[axis]) return border_texel;
    }
    return box.row_at(index[1], index[2], layer_of(lane)) + Address{index[0]} * format_.size();
  }

  [[gnu::noinline]] void fetch_among_taps() {
    std::array<Taps, warp_size> taps;
    for (const unsigned lane : each_lane(lanes_)) {
      SamplePoint point = point_of(lane);
      if (form_.level == FetchForm::Level::given) point.level = real_operand(fetch_level, lane);
      if (form_.level == FetchForm::Level::by_gradients) point.level = level_by_gradients(lane);
      taps[lane] = taps_for(texture_, dimensions(), point);
    }
    for (unsigned tap = 0; warp_.is_observed && tap < Taps::most; ++tap) {
      Addresses addresses{};
      for (const unsigned lane : each_lane(lanes_)) {
        if (tap < taps[lane].count && taps[lane].weights[tap] != 0)
          addresses[lane] = taps[lane].addresses[tap];
      }
      report(addresses, format_.channels);
    }
    const bool is_filtered = texture_.sampler.is_linear || texture_.sampler.blends_levels;
    for (const unsigned lane : each_lane(lanes_)) {
      std::array<Texel, Taps::most> texels;
      for (unsigned tap = 0; tap < taps[lane].count; ++tap)
        texels[tap] = taps[lane].weights[tap] != 0 ? read(taps[lane].addresses[tap], lane) : Texel{};
      for (unsigned channel = 0; channel < 4; ++channel) {
        result(channel, lane) = channel >= format_.channels ? 0
                                : is_filtered               ? filtered(texture_, taps[lane], texels, channel)
                                                            : unfiltered(texture_, texels[0][channel]);
      }
    }
  }

  void report(const Addresses& addresses, unsigned channels) const {
    if (!warp_.is_observed) return;
    Lanes reading = 0;
    for (const unsigned lane : each_lane(lanes_)) reading |= Lanes{addresses[lane] != border_texel} << lane;
    if (reading == 0) return;
    const MemoryAccess access{.actor = warp_.actor(instruction_, reading),
                              .size = channels * format_.channel_bytes,
                              .elements = channels,
                              .addresses = addresses.data()};
    for (Observer* observer : warp_.run->observers) observer->accessed(access);
  }

  Texel read(Address address, unsigned lane) {
    if (address == border_texel) return border_of(texture_);
    const Address offset = address - window_.address;
    if (offset < window_.size && window_.size - offset >= format_.size())
      return texel_in(window_.bytes + offset);
    return read_elsewhere(address, lane);
  }

  // It goes byte by byte, as a texel can run into an allocation's padding.
  [[gnu::noinline]] Texel read_elsewhere(Address address, unsigned lane) {
    if (window_.size == 0) window_ = window_to_read(warp_, address);
    if (emulator::Allocation{window_.address, window_.size}.holds(address, format_.size()))
      return read(address, lane);
    const AccessForm form{
        .space = Space::global, .element_size = format_.channel_bytes, .elements = format_.channels};
    require_legal(warp_, instruction_, form, AccessKind::load, address, lane);
    std::array<std::byte, widest_access> bytes{};
    for (unsigned i = 0; i < format_.size(); ++i)
      bytes[i] = reach(warp_, Space::global, address + i, lane)[0];
    return texel_in(bytes.data());
  }

  template <class Channel>
  Texel channels_in(const std::byte* bytes) const {
    Texel texel{};
    for (unsigned channel = 0; channel < 4; ++channel) {
      Channel value = 0;
      if (channel < format_.channels) std::memcpy(&value, bytes + channel * sizeof value, sizeof value);
      texel[channel] = value;
    }
    return texel;
  }

  Texel texel_in(const std::byte* bytes) const {
    return format_.channel_bytes == 4   ? channels_in<u32>(bytes)
           : format_.channel_bytes == 2 ? channels_in<u16>(bytes)
                                        : channels_in<u8>(bytes);
  }

  Warp& warp_;
  const Instruction& instruction_;
  const Texture& texture_;
  const TexelFormat format_;
  const FetchForm form_;
  const Row* rows_;
  Lanes lanes_;
  Memory::Window window_;
};

struct Fetch {
  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    for_each_object(warp, instruction, instruction.slots[5], lanes, [&](const Texture& texture, Lanes same) {
      Fetcher(warp, instruction, texture, same).fetch();
    });
  }
};

[[noreturn]] void end_outside_surface(Warp& warp, const Instruction& instruction, unsigned lane,
                                      const std::array<s64, 4>& place, const std::array<s64, 4>& ends) {
  constexpr const char* names[] = {"x", "y", "z", "layer"};
  unsigned axis = 0;
  while (place[axis] >= 0 && place[axis] < ends[axis]) ++axis;
  end_launch(warp, instruction, lane, Ending::outside_surface,
             std::string(instruction.opcode.starts_with("suld") ? "a read" : "a write") +
                 " outside a surface: its " + names[axis] + " is " + std::to_string(place[axis]) +
                 ", and the last is " + std::to_string(ends[axis] - 1));
}

Address place_in(const Texture& surface, Warp& warp, const Instruction& instruction, unsigned lane) {
  const TexelBox& box = surface.levels[0];
  const auto size = static_cast<s64>(instruction.immediate);
  if (box.row_pitch % size != 0)
    end_launch(warp, instruction, lane, Ending::unsupported,
               "a surface access of " + counted(size, "byte") + " in rows of another multiple");
  const std::array<s64, 4> ends{static_cast<s64>(box.row_pitch) - size + 1, box.size[1], box.size[2],
                                surface.layers};
  const auto boundary = static_cast<SurfaceBoundary>(instruction.variant);
  std::array<s64, 4> place{};
  for (unsigned axis = 0; axis < 4; ++axis)
    place[axis] = warp.row<const s32>(instruction.slots[2 + axis])[lane];
  // A layer has no sign.
  if (boundary == SurfaceBoundary::clamp) place[3] = static_cast<u32>(place[3]);
  for (unsigned axis = 0; axis < 4; ++axis) {
    if (place[axis] >= 0 && place[axis] < ends[axis]) continue;
    if (boundary == SurfaceBoundary::zero) return 0;
    if (boundary == SurfaceBoundary::trap) end_outside_surface(warp, instruction, lane, place, ends);
    place[axis] = place[axis] < 0 ? 0 : ends[axis] - 1;
  }
  return box.row_at(place[1], place[2], place[3]) + place[0];
}

}  // namespace

void stage_fetch_operands(Warp& warp, const Instruction& instruction, Lanes lanes) {
  warp.fetch_operands.resize(fetch_operands);
  for (unsigned i = 2; i < instruction.slot_count; ++i) {
    const u32* source = warp.row<const u32>(instruction.slots[i]);
    write_row(warp.fetch_operands[instruction.variant + i - 2].lanes.data(), lanes,
              [=](std::size_t lane) { return source[lane]; });
  }
}

Handlers fetch_handlers() { return ForEachLevel<Fetch>::handlers; }

void gather_corner(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_object(warp, instruction, instruction.slots[2], lanes, [&](const Texture& texture, Lanes same) {
    Fetcher(warp, instruction, texture, same).gather();
  });
}

void query_texture(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_object(warp, instruction, instruction.slots[1], lanes, [&](const Texture& texture, Lanes same) {
    for (const unsigned lane : each_lane(same)) {
      const u32 level = warp.row<const u32>(instruction.slots[2])[lane];
      warp.row<u32>(instruction.slots[0])[lane] =
          level < texture.levels.size() ? texture.levels[level].size[instruction.variant] : 0;
    }
  });
}

void locate_in_surface(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_object(warp, instruction, instruction.slots[1], lanes, [&](const Texture& surface, Lanes same) {
    for (const unsigned lane : each_lane(same))
      warp.row<u64>(instruction.slots[0])[lane] = place_in(surface, warp, instruction, lane);
  });
}

void transfer_in_surface(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const u64* addresses = warp.row<const u64>(instruction.slots[instruction.result_count]);
  Lanes inside = 0;
  for (const unsigned lane : each_lane(lanes)) inside |= Lanes{addresses[lane] != 0} << lane;
  const Type element{.bits = 8U * instruction.access.element_size};
  const Handlers plain = instruction.result_count > 0 ? load_handlers(Space::global, element)
                                                      : store_handlers(Space::global, element);
  if (inside != 0) warp.run_at_its_level(plain, instruction, inside);
  const std::size_t stride = element.bits == 64 ? 8 : 4;
  for (unsigned i = 0; i < instruction.result_count; ++i) {
    for (const unsigned lane : each_lane(lanes & ~inside))
      std::memset(warp.row<std::byte>(instruction.slots[i]) + lane * stride, 0, stride);
  }
}

}  // namespace cugrade::emulator
