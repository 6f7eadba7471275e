#pragma once

// Instructions that reach textures and surfaces.
//
// A fetch has more operands than an Instruction has slots, so instructions before it put them in rows of the
// warp. Each of those gives a token to the next, which lets a checker follow an unwritten coordinate. The
// observers hear of one global load for each texel that a lane reads.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

/// The first of the rows that each operand of a fetch has.
enum FetchOperand : std::uint8_t {
  fetch_coordinates = 0,
  fetch_layer = 3,
  fetch_level = 4,
  fetch_offsets = 5,
  fetch_gradients = 8,
  fetch_operands = 14,
};

/// Travels in an instruction's `immediate`.
struct alignas(8) FetchForm {
  enum class Level : std::uint8_t { base, given, by_gradients };

  /// A cubemap's direction has three.
  std::uint8_t coordinates = 1;
  bool is_cube = false;
  bool has_layer = false;
  bool has_offsets = false;
  /// They name a texel, and no sampler is used.
  bool has_integer_coordinates = false;
  Level level = Level::base;
  // Of a gather.
  std::uint8_t channel = 0;
  std::uint8_t corner = 0;
};

/// Slots: a token, the token before or a constant, then up to four operands for the rows from `variant` on.
void stage_fetch_operands(Warp& warp, const Instruction& instruction, Lanes lanes);
/// Slots: four channels, the token and the texture.
Handlers fetch_handlers();
/// Slots: one channel of one corner, the token and the texture.
void gather_corner(Warp& warp, const Instruction& instruction, Lanes lanes);

/// Slots: the answer, the object and a level. `variant` is the axis whose length is asked for.
void query_texture(Warp& warp, const Instruction& instruction, Lanes lanes);

enum class SurfaceBoundary : std::uint8_t { trap, clamp, zero };

/// Slots: the address or 0 for none, the surface, x in bytes, y, z and the layer. `variant` is the
/// SurfaceBoundary, and `immediate` the access's size.
void locate_in_surface(Warp& warp, const Instruction& instruction, Lanes lanes);
/// A global load or store, but where the address is 0 it loads zeros or stores nothing.
void transfer_in_surface(Warp& warp, const Instruction& instruction, Lanes lanes);

}  // namespace cugrade::emulator
