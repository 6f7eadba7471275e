#pragma once

// Which register of a fragment holds which tile; see execute/tiles.hpp. The PTX says so for mma and leaves it
// open for wmma, where this is what cards of 8.0 and later do.

#include "emulator/decode/statement.hpp"
#include "emulator/execute/tiles.hpp"

namespace cugrade::emulator {

/// Takes the element types, in the order in which they stand.
std::vector<Element> take_elements(Statement& statement);
unsigned bytes_of(Element element);
/// Of the registers that hold such elements.
inline Type register_type_of(Element element) { return element == Element::f64 ? u64_type : u32_type; }

/// The tiles of one product.
struct ProductShape {
  /// Takes a modifier such as .m16n8k16.
  explicit ProductShape(Statement& statement);

  /// A card computes a product of 8 by 32 as its transpose, so B is the left factor and A the right.
  bool is_swapped = false;
  unsigned row_tiles = 0;
  unsigned column_tiles = 0;
  /// In elements.
  unsigned depth = 0;

  unsigned depth_tiles(Element factors) const;

  // Places within a fragment, in tiles.
  unsigned left_index(unsigned row, unsigned step, Element factors) const;
  unsigned right_index(unsigned column, unsigned step, Element factors) const;
  unsigned sum_index(unsigned row, unsigned column) const { return column * row_tiles + row; }
};

/// wmma's factors of f16 always have 8 registers, and repeat their tiles to fill them.
constexpr std::size_t half_fragment_registers = 8;

std::vector<Value> fragment_sources(Statement& statement, Element element);
/// Where there are more destinations than values, these are repeated.
void assign_fragment(Statement& statement, const std::vector<Value>& destinations,
                     const std::vector<Value>& values);
Value transposed_tile(Statement& statement, Value tile);

/// mma, or wmma.mma.
void decode_matrix_product(Statement& statement);

}  // namespace cugrade::emulator
