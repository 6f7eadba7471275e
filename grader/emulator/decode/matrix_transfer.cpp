// Loads and stores of fragments. Each becomes the ordinary accesses by which a lane reaches its own elements,
// so the checkers and the counters need know nothing of matrices.

#include "emulator/decode/fragments.hpp"
#include "emulator/decode/transfer.hpp"

namespace cugrade::emulator {
namespace {

/// Where one access of each lane lies in a matrix, by line of memory and element. It is an `immediate`.
struct LanePlaces {
  u8 first_line = 0;
  u8 first_element = 0;
  /// The step from one of a tile's lines to the next, and from one lane to the next within a line.
  u8 lines_per_line = 0;
  u8 elements_per_line = 0;
  u8 lines_per_lane = 0;
  u8 elements_per_lane = 0;
  u16 element_bytes = 0;

  u64 offset_of(u32 lane, u32 stride) const {
    const u32 line = lane / lanes_per_line, within = lane % lanes_per_line;
    const u32 lines = first_line + line * lines_per_line + within * lines_per_lane;
    const u32 elements = first_element + line * elements_per_line + within * elements_per_lane;
    return u64{lines * element_bytes} * stride + u64{elements * element_bytes};
  }
};

/// Slots: the lanes' addresses, the matrix's address and its stride.
template <class Offset>
struct LocateElements {
  static constexpr Operation operation() {
    return {ForEachLevel<LocateElements>::handlers, width_of<Offset>, {width_of<Offset>, Width::narrow}, 2};
  }

  static void run(Warp& warp, const Instruction& instruction, Lanes lanes) {
    const auto places = std::bit_cast<LanePlaces>(instruction.immediate);
    const SourceRow<Offset> base(warp, instruction.slots[1]);
    const SourceRow<u32> stride(warp, instruction.slots[2]);
    write_row(warp.row<Offset>(instruction.slots[0]), lanes, [=](u32 lane) {
      return static_cast<Offset>(base[lane] + places.offset_of(lane, stride[lane]));
    });
  }
};

/// No lane reaches a whole line, so the observers hear of one only if it is misaligned.
void require_aligned_line(Warp& warp, const Instruction& instruction, AccessKind kind, u32 line,
                          unsigned lane) {
  constexpr AccessForm form{.space = Space::shared, .element_size = 16};
  if (line % form.size() == 0) return;
  Addresses addresses{};
  addresses[lane] = line;
  MemoryAccess access{.kind = kind};
  access.size = form.size();
  report_in_space(warp, instruction, lane_bit(lane), form.space, addresses, access);
  require_aligned(warp, instruction, form, kind, line, lane);
}

/// Slots: one that is unused, the matrix's address and its stride. The `immediate` is an element's size.
void require_aligned_lines(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const unsigned lane = first_lane(lanes);
  const u32 start = SourceRow<u32>(warp, instruction.slots[1])[lane];
  const u32 pitch = SourceRow<u32>(warp, instruction.slots[2])[lane] * instruction.immediate;
  for (const u32 line : {start, start + pitch})
    require_aligned_line(warp, instruction, AccessKind::load, line, lane);
}

/// wmma.load or wmma.store.
class FragmentTransfer {
 public:
  explicit FragmentTransfer(Statement& statement)
      : statement_(statement), shape_(statement), form_{.space = take_space(statement)} {
    const std::vector<Element> named = take_elements(statement);
    Statement::require(named.size() == 1);
    element_ = named[0];
    const unsigned matrix = statement.need_one_of({".a", ".b", ".c", ".d"});
    part_ = matrix >= 2 ? Part::sum : (matrix == 0) != shape_.is_swapped ? Part::left : Part::right;
    Statement::require(part_ != Part::sum || bytes_of(element_) > 1);
    const bool has_rows_as_lines = part_ == Part::sum ? !shape_.is_swapped : matrix == 0;
    is_contiguous_ = (statement.need_one_of({".row", ".col"}) == 0) == has_rows_as_lines;
    per_lane_ = part_ == Part::sum ? 2 : std::max(4 / bytes_of(element_), 1U);
  }

  void load() {
    const std::vector<Value> destinations = statement_.destinations();
    base_ = statement_.address(form_);
    read_stride();
    if (becomes_ldmatrix()) {
      statement_.apply(
          {at_every_level(require_aligned_lines), Width::narrow, {Width::narrow, Width::narrow}, 2},
          {whole_address(statement_, base_), stride_});
      statement_.last_emitted().immediate = bytes_of(element_);
    }
    const bool repeats = element_ == Element::f16 && part_ != Part::sum;
    std::vector<Value> values(register_count());
    check_count(destinations.size(), repeats ? half_fragment_registers : values.size());
    for_each_tile([&](unsigned line, unsigned place, std::size_t first) {
      load_tile(line, place, std::span(values).subspan(first, registers_per_tile()));
    });
    assign_fragment(statement_, destinations, values);
  }

  void store() {
    Statement::require(part_ == Part::sum);
    base_ = statement_.address(form_);
    const std::vector<Value> values = fragment_sources(statement_, element_);
    read_stride();
    check_count(values.size(), register_count());
    for_each_tile([&](unsigned line, unsigned place, std::size_t first) {
      store_tile(line, place, std::span(values).subspan(first, registers_per_tile()));
    });
    // Which lane stores what is no business of the program's, so the whole warp sees all of it.
    end_with_whole_warp(statement_);
  }

 private:
  enum class Part : u8 { left, right, sum };

  /// As ptxas translates it. Other forms become plain loads, which need less alignment than the manual asks.
  bool becomes_ldmatrix() const {
    return form_.space == Space::shared && part_ != Part::sum &&
           (element_ == Element::f16 || (bytes_of(element_) == 1 && is_contiguous_));
  }

  unsigned line_tiles() const { return part_ == Part::right ? shape_.column_tiles : shape_.row_tiles; }
  unsigned tiles_per_line() const {
    return part_ == Part::sum ? shape_.column_tiles : shape_.depth_tiles(element_);
  }
  std::size_t registers_per_tile() const { return part_ == Part::sum && bytes_of(element_) >= 4 ? 2 : 1; }
  std::size_t register_count() const { return registers_per_tile() * line_tiles() * tiles_per_line(); }

  void check_count(std::size_t given, std::size_t needed) const {
    if (given != needed || given < register_count())
      statement_.fail("a matrix has the wrong number of registers");
  }

  void read_stride() {
    const unsigned packed =
        is_contiguous_ ? tiles_per_line() * lanes_per_line * per_lane_ : line_tiles() * tile_lines;
    stride_ =
        statement_.has_operand() ? statement_.source(u32_type) : statement_.constant(packed, Width::narrow);
  }

  /// Calls `visit` with each tile's first line, its first element within a line, and its first register.
  template <class Visit>
  void for_each_tile(Visit visit) const {
    for (unsigned line = 0; line < line_tiles(); ++line) {
      for (unsigned step = 0; step < tiles_per_line(); ++step) {
        const unsigned index = part_ == Part::sum    ? shape_.sum_index(line, step)
                               : part_ == Part::left ? shape_.left_index(line, step, element_)
                                                     : shape_.right_index(line, step, element_);
        visit(line * tile_lines, step * lanes_per_line * per_lane_, index * registers_per_tile());
      }
    }
  }

  AddressOperand address_of(LanePlaces places) {
    places.element_bytes = bytes_of(element_);
    const u64 offset = base_.offset + u64{std::exchange(places.first_element, 0)} * places.element_bytes;
    const auto [entry, is_new] = located_.try_emplace(std::bit_cast<u64>(places));
    if (is_new) {
      const bool is_wide = base_.base.width == Width::wide;
      entry->second =
          statement_.apply(is_wide ? LocateElements<u64>::operation() : LocateElements<u32>::operation(),
                           {base_.base, stride_});
      statement_.last_emitted().immediate = entry->first;
    }
    return {entry->second, offset};
  }

  /// Of all of a lane's elements, where a tile's lines are those of memory.
  AddressOperand along(u8 line, u8 place) {
    return address_of(
        {.first_line = line, .first_element = place, .lines_per_line = 1, .elements_per_lane = per_lane_});
  }

  /// Of one element, where a tile's lines cross those of memory.
  AddressOperand across(u8 line, u8 place) {
    return address_of(
        {.first_line = place, .first_element = line, .elements_per_line = 1, .lines_per_lane = per_lane_});
  }

  AccessForm form_of(Type type, std::size_t elements) const {
    return {.space = form_.space,
            .element_size = static_cast<u8>(type.bits / 8),
            .elements = static_cast<u8>(elements)};
  }

  void emit_load(AddressOperand address, Type type, std::span<Value> values) {
    for (Value& value : values) value = statement_.temporary(width_of_type(type));
    emit_access(statement_, load_handlers(form_.space, type), form_of(type, values.size()), address, values,
                {});
  }

  void emit_store(AddressOperand address, std::span<const Value> values) {
    const Type type = register_type_of(element_);
    emit_access(statement_, store_handlers(form_.space, type), form_of(type, values.size()), address, {},
                {values.begin(), values.end()});
  }

  void load_tile(unsigned line, unsigned place, std::span<Value> values) {
    const Type type = register_type_of(element_);
    if (is_contiguous_) return emit_load(along(line, place), type, values);
    if (bytes_of(element_) == 2) {
      emit_load(along(place, line), type, values);
      values[0] = transposed_tile(statement_, values[0]);
    } else if (bytes_of(element_) == 1) {
      std::array<Value, 4> bytes;
      for (unsigned i = 0; i < bytes.size(); ++i)
        emit_load(across(line, place + i), {Type::Kind::bits, 8}, {&bytes[i], 1});
      values[0] = packed(statement_, bytes, 32);
    } else {
      for (unsigned i = 0; i < values.size(); ++i)
        emit_load(across(line, place + i), type, values.subspan(i, 1));
    }
  }

  void store_tile(unsigned line, unsigned place, std::span<const Value> values) {
    if (is_contiguous_) return emit_store(along(line, place), values);
    if (bytes_of(element_) == 2)
      return emit_store(along(place, line), std::array{transposed_tile(statement_, values[0])});
    for (unsigned i = 0; i < values.size(); ++i) emit_store(across(line, place + i), values.subspan(i, 1));
  }

  Statement& statement_;
  ProductShape shape_;
  AccessForm form_;
  Element element_ = Element::f16;
  Part part_ = Part::sum;
  bool is_contiguous_ = false;
  /// Elements of a tile.
  u8 per_lane_ = 0;
  AddressOperand base_;
  Value stride_;
  /// By their LanePlaces, the addresses at the start of a line of memory.
  std::map<u64, Value> located_;
};

void take_whole_warp(Statement& statement) {
  statement.need_one_of({".sync"});
  statement.take(".aligned");
}

void decode_mma(Statement& statement) {
  take_whole_warp(statement);
  decode_matrix_product(statement);
}

void decode_wmma(Statement& statement) {
  if (statement.take(".mma")) return decode_mma(statement);
  take_whole_warp(statement);
  const bool loads = statement.need_one_of({".load", ".store"}) == 0;
  FragmentTransfer transfer(statement);
  loads ? transfer.load() : transfer.store();
}

/// Eight lanes give the addresses of a tile's lines, and each lane reaches its word of one.
void locate_own_word(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Row lines = *warp.row<Row>(instruction.slots[1]);
  const u32* addresses = &lines.lanes[instruction.immediate * tile_lines];
  for (const unsigned lane : each_lane(lanes)) {
    const u32 line = addresses[lane / lanes_per_line];
    require_aligned_line(warp, instruction, static_cast<AccessKind>(instruction.variant), line, lane);
    warp.row<u32>(instruction.slots[0])[lane] = line + lane % lanes_per_line * 4;
  }
}

void take_tile_of_halves(Statement& statement) {
  take_whole_warp(statement);
  statement.need_one_of({".m8n8"});
  statement.need_one_of({".b16"});
}

/// ldmatrix or stmatrix.
template <AccessKind kind>
void decode_tile_transfer(Statement& statement) {
  take_tile_of_halves(statement);
  const std::size_t tiles = 1U << statement.need_one_of({".x1", ".x2", ".x4"});
  const bool transposes = statement.take(".trans");
  std::vector<Value> registers;
  if (kind == AccessKind::load) registers = statement.destinations();
  const Value lines = whole_address(statement, shared_address(statement, take_space(statement)));
  if (kind == AccessKind::store) registers = fragment_sources(statement, Element::f16);
  if (registers.size() != tiles) statement.fail("a matrix has the wrong number of registers");

  const AccessForm form{.space = Space::shared, .element_size = 4};
  const auto oriented = [&](Value tile) { return transposes ? transposed_tile(statement, tile) : tile; };
  std::vector<Value> loaded;
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const Value word =
        statement.apply({at_every_level(locate_own_word), Width::narrow, {Width::narrow}, 1}, {lines});
    statement.last_emitted().immediate = tile;
    statement.last_emitted().variant = static_cast<u8>(kind);
    if (kind == AccessKind::store) {
      emit_access(statement, store_handlers(form.space, u32_type), form, {word}, {},
                  {oriented(registers[tile])});
    } else {
      const Value value = statement.temporary(Width::narrow);
      emit_access(statement, load_handlers(form.space, u32_type), form, {word}, {&value, 1}, {});
      loaded.push_back(oriented(value));
    }
  }
  if (kind == AccessKind::load) assign_fragment(statement, registers, loaded);
}

void decode_transposition(Statement& statement) {
  take_tile_of_halves(statement);
  statement.need_one_of({".trans"});
  const Value destination = statement.destination();
  statement.assign(destination, transposed_tile(statement, statement.source(u32_type)));
}

}  // namespace

Value transposed_tile(Statement& statement, Value tile) {
  const Value result =
      statement.apply({at_every_level(transpose_tile), Width::narrow, {Width::narrow}, 1}, {tile});
  statement.last_emitted().mixing = Mixing::transposition;
  return result;
}

void add_matrix_decoders(Decoders& decoders) {
  decoders.insert({{"mma", decode_mma},
                   {"wmma", decode_wmma},
                   {"ldmatrix", decode_tile_transfer<AccessKind::load>},
                   {"stmatrix", decode_tile_transfer<AccessKind::store>},
                   {"movmatrix", decode_transposition}});
}

}  // namespace cugrade::emulator
