// mma and wmma.mma, as products of tiles.

#include "emulator/decode/fragments.hpp"

namespace cugrade::emulator {
namespace {

struct ProductTypes {
  Element result;
  Element a;
  Element b;
  Element addend;
};

ProductTypes take_product_types(Statement& statement) {
  using enum Element;
  std::vector<Element> named = take_elements(statement);
  if (named.size() == 2 && statement.opcode() == "wmma") named = {named[0], f16, f16, named[1]};
  Statement::require(named.size() == 4);
  const ProductTypes types{named[0], named[1], named[2], named[3]};
  const auto suits = [&](Element sum) {
    if (bytes_of(types.a) == 1) return bytes_of(types.b) == 1 && sum == Element::integer;
    if (types.a != types.b || types.a == f32 || types.a == Element::integer) return false;
    return types.a == f64 ? sum == f64 : sum == f32 || (sum == f16 && types.a == f16);
  };
  Statement::require(suits(types.result) && suits(types.addend));
  return types;
}

class ProductDecoder {
 public:
  explicit ProductDecoder(Statement& statement)
      : statement_(statement),
        shape_(statement),
        types_(take_product_types(statement)),
        sum_(types_.result == types_.addend ? types_.result : Element::f32),
        form_{types_.a, types_.b, sum_ == Element::integer && statement.take(".satfinite")},
        rounding_(sum_ == Element::f64 ? statement.take_rounding() : std::nullopt) {}

  void decode() {
    const std::vector<Value> destinations = statement_.destinations();
    left_ = fragment_sources(statement_, types_.a);
    right_ = fragment_sources(statement_, types_.b);
    const std::vector<Value> addend = fragment_sources(statement_, types_.addend);
    if (shape_.is_swapped) {
      std::swap(left_, right_);
      std::swap(form_.left, form_.right);
    }
    const unsigned steps = shape_.depth_tiles(types_.a), tiles = shape_.row_tiles * shape_.column_tiles;
    if (left_.size() < std::size_t{shape_.row_tiles} * steps ||
        right_.size() < std::size_t{shape_.column_tiles} * steps ||
        addend.size() != tiles * registers_of(types_.addend) ||
        destinations.size() != tiles * registers_of(types_.result)) {
      statement_.fail("a matrix has the wrong number of registers");
    }
    std::vector<Value> results;
    for (unsigned column = 0; column < shape_.column_tiles; ++column) {
      for (unsigned row = 0; row < shape_.row_tiles; ++row) {
        std::vector<Value> sum = addend_tile(addend, shape_.sum_index(row, column));
        for (unsigned step = 0; step < steps; step += steps_at_once())
          sum = add_product(row, column, step, sum);
        if (types_.result != sum_) sum = {pack_halves(statement_, as_half(sum[0]), as_half(sum[1]))};
        results.insert(results.end(), sum.begin(), sum.end());
      }
    }
    assign_fragment(statement_, destinations, results);
  }

 private:
  static std::size_t registers_of(Element sum) { return sum == Element::f16 ? 1 : 2; }

  /// As many as a card adds up before it rounds.
  unsigned steps_at_once() const {
    return sum_ == Element::f64 || (types_.a == Element::tf32 && statement_.opcode() == "wmma") ? 1 : 2;
  }

  Value as_half(Value single) {
    return double_as_half(statement_, as_double(statement_, single), f16_type, Rounding::nearest, false);
  }

  std::vector<Value> addend_tile(const std::vector<Value>& addend, std::size_t index) {
    if (types_.addend != Element::f16) return {addend[2 * index], addend[2 * index + 1]};
    if (sum_ == Element::f16) return {addend[index]};
    return {half_as_float(statement_, addend[index], f16_type, false),
            half_as_float(statement_, addend[index], f16_type, true)};
  }

  template <class TileAt>
  Value factor(unsigned step, TileAt tile_at) {
    if (sum_ == Element::f64) return tile_at(step);
    const bool has_second = steps_at_once() == 2 && step + 1 < shape_.depth_tiles(types_.a);
    const Value first = tile_at(step),
                second = has_second ? tile_at(step + 1) : statement_.constant(0, Width::narrow);
    const auto [entry, is_new] = pairs_.try_emplace({first.slot, second.slot});
    if (is_new) entry->second = pack_words(statement_, first, second);
    return entry->second;
  }

  std::vector<Value> add_product(unsigned row, unsigned column, unsigned step,
                                 const std::vector<Value>& addend) {
    std::vector<Value> sources = {
        factor(step, [&](unsigned at) { return left_[shape_.left_index(row, at, types_.a)]; }),
        factor(step, [&](unsigned at) { return right_[shape_.right_index(column, at, types_.a)]; })};
    std::vector<Value> sum;
    for (const Value& value : addend) {
      sources.push_back(value);
      sum.push_back(statement_.temporary(value.width));
    }
    Instruction& product = statement_.emit(tile_product_handlers(types_.a, sum_), sum, sources);
    product.immediate = std::bit_cast<u64>(form_);
    product.mixing = sum_ == Element::integer ? Mixing::integer_product : Mixing::product;
    if (rounding_) statement_.round_last(*rounding_);
    return sum;
  }

  static constexpr Type f16_type{Type::Kind::floating, 16};

  Statement& statement_;
  ProductShape shape_;
  ProductTypes types_;
  /// What the products are added up in.
  Element sum_;
  ProductForm form_;
  std::optional<Rounding> rounding_;
  std::vector<Value> left_;
  std::vector<Value> right_;
  /// Factors that have been packed, by their two tiles.
  std::map<std::pair<Slot, Slot>, Value> pairs_;
};

}  // namespace

std::vector<Element> take_elements(Statement& statement) {
  std::vector<Element> elements;
  while (const auto index =
             statement.take_leftmost_of({".f16", ".bf16", ".tf32", ".f32", ".f64", ".s8", ".u8", ".s32"}))
    elements.push_back(static_cast<Element>(*index));
  return elements;
}

unsigned bytes_of(Element element) {
  static constexpr unsigned bytes[] = {2, 2, 4, 4, 8, 1, 1, 4};
  return bytes[static_cast<std::size_t>(element)];
}

ProductShape::ProductShape(Statement& statement) {
  static constexpr std::array<unsigned, 3> shapes[] = {{8, 8, 4},   {8, 8, 16},  {16, 8, 4},  {16, 8, 8},
                                                       {16, 8, 16}, {16, 8, 32}, {16, 16, 8}, {16, 16, 16},
                                                       {32, 8, 16}, {8, 32, 16}};
  for (const auto& [m, n, k] : shapes) {
    if (!statement.take(".m" + std::to_string(m) + "n" + std::to_string(n) + "k" + std::to_string(k)))
      continue;
    is_swapped = n > m;
    row_tiles = std::max(m, n) / tile_lines;
    column_tiles = std::min(m, n) / tile_lines;
    depth = k;
    return;
  }
  Statement::refuse();
}

unsigned ProductShape::depth_tiles(Element factors) const {
  const unsigned tile_depth = lanes_per_line * std::max(4 / bytes_of(factors), 1U);
  // Volta's m8n8k4 of halves is four products, in a layout of its own.
  Statement::require(depth % tile_depth == 0);
  return depth / tile_depth;
}

unsigned ProductShape::left_index(unsigned row, unsigned step, Element factors) const {
  const unsigned together = std::min(row_tiles, 2U);
  return (row / together * depth_tiles(factors) + step) * together + row % together;
}

unsigned ProductShape::right_index(unsigned column, unsigned step, Element factors) const {
  return column * depth_tiles(factors) + step;
}

std::vector<Value> fragment_sources(Statement& statement, Element element) {
  const Type type = register_type_of(element);
  std::vector<Value> values = statement.sources(type);
  for (Value& value : values) value = statement.resized(value, width_of_type(type));
  return values;
}

void assign_fragment(Statement& statement, const std::vector<Value>& destinations,
                     const std::vector<Value>& values) {
  for (std::size_t i = 0; i < destinations.size(); ++i)
    statement.assign(destinations[i], i < values.size() ? values[i] : destinations[i % values.size()]);
}

void decode_matrix_product(Statement& statement) {
  // The loads have already dealt with wmma's layouts, and mma has only this one.
  if (statement.opcode() == "mma") Statement::require(statement.mentions(".row.col"));
  for (int factor = 0; factor < 2; ++factor) statement.need_one_of({".row", ".col"});
  ProductDecoder(statement).decode();
}

}  // namespace cugrade::emulator
