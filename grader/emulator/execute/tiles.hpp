#pragma once

// What tensor cores do. Every fragment is made of tiles of 8 lines. A line belongs to four consecutive lanes,
// and each holds a quarter of it. The lines are a left factor's rows, a right factor's columns and an
// accumulator's rows, of which a lane holds two elements.

#include "emulator/execute/warp.hpp"

namespace cugrade::emulator {

constexpr unsigned tile_lines = 8;
constexpr unsigned lanes_per_line = warp_size / tile_lines;

enum class Element : std::uint8_t { f16, bf16, tf32, f32, f64, signed_byte, unsigned_byte, integer };

/// Travels in a product's `immediate`, except for f64.
struct ProductForm {
  Element left = Element::f16;
  Element right = Element::f16;
  bool saturates = false;
  std::array<std::uint8_t, 5> unused{};
};

/// Adds the product of two tiles to a third. Slots: the sum, the two factors and the addend. The factors are
/// wide, so they hold two tiles unless they are f64. The sum and the addend take two slots each unless they
/// are f16.
Handlers tile_product_handlers(Element factors, Element sum);

/// Of a tile of 16-bit elements.
void transpose_tile(Warp& warp, const Instruction& instruction, Lanes lanes);
/// The lane that holds one half of what a lane gets from a transposition.
constexpr unsigned transposed_lane(unsigned lane, unsigned half) {
  return (lane % lanes_per_line * 2 + half) * lanes_per_line + lane / lanes_per_line / 2;
}

}  // namespace cugrade::emulator
