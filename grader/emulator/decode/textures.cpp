// tex, tld4, txq, suld, sust and suq, on objects.

#include "emulator/execute/textures.hpp"

#include "emulator/decode/transfer.hpp"

namespace cugrade::emulator {
namespace {

FetchForm take_geometry(Statement& statement) {
  constexpr FetchForm geometries[] = {
      {1}, {2}, {3}, {1, false, true}, {2, false, true}, {3, true}, {3, true, true}};
  return geometries[statement.need_one_of({".1d", ".2d", ".3d", ".a1d", ".a2d", ".cube", ".acube"})];
}

/// What stands between the brackets.
struct ObjectPlace {
  Value object;
  std::vector<Value> coordinates;
  Value layer;
};

/// The first `count` of a vector, which may be padded to four.
std::vector<Value> narrow_sources(Statement& statement, Type type, std::size_t count) {
  std::vector<Value> values = statement.sources(type);
  if (values.size() < count)
    statement.fail("a vector is too short for " + std::string(statement.full_opcode()));
  values.resize(count);
  for (Value& value : values) value = statement.resized(value, Width::narrow);
  return values;
}

bool has_vector_next(Statement& statement) {
  Lexer ahead = statement.body().lexer;
  return ahead.accept(",") && ahead.peek() == "{";
}

ObjectPlace read_place(Statement& statement, const FetchForm& form, Type coordinate) {
  ObjectPlace place{statement.open_object()};
  // A sampler may stand between, which is OpenCL's.
  Statement::require(has_vector_next(statement) || (form.coordinates == 1 && !form.has_layer));
  place.coordinates = narrow_sources(statement, coordinate, form.coordinates + (form.has_layer ? 1 : 0));
  statement.body().lexer.expect("]");
  place.layer = statement.constant(0, Width::narrow);
  if (form.has_layer) {
    place.layer = place.coordinates.front();
    place.coordinates.erase(place.coordinates.begin());
  }
  return place;
}

Value staged(Statement& statement, Value token, unsigned first_row, std::vector<Value> operands) {
  const Value next = statement.temporary(Width::narrow);
  operands.insert(operands.begin(), token);
  statement.emit(at_every_level(stage_fetch_operands), {&next, 1}, operands).variant = first_row;
  return next;
}

/// Reads all that follows the destinations. Returns the token and the texture.
std::array<Value, 2> stage_operands(Statement& statement, FetchForm& form, Type coordinate) {
  const ObjectPlace place = read_place(statement, form, coordinate);
  Value token = staged(statement, statement.constant(0, Width::narrow), fetch_coordinates, place.coordinates);
  if (form.has_layer) token = staged(statement, token, fetch_layer, {place.layer});
  if (form.level == FetchForm::Level::given)
    token = staged(statement, token, fetch_level, {statement.source(coordinate)});
  for (unsigned step = 0; form.level == FetchForm::Level::by_gradients && step < 2; ++step)
    token = staged(statement, token, fetch_gradients + 3 * step,
                   narrow_sources(statement, f32_type, form.coordinates));
  form.has_offsets = statement.has_operand();
  if (form.has_offsets) {
    // A lone number is a depth to compare with.
    Statement::require(!form.is_cube && has_vector_next(statement));
    token = staged(statement, token, fetch_offsets, narrow_sources(statement, s32_type, form.coordinates));
  }
  return {token, place.object};
}

void emit_fetch(Statement& statement, const Handlers& handlers, const FetchForm& form,
                std::span<const Value> results, std::span<const Value> sources) {
  Instruction& instruction = statement.emit(handlers, results, sources);
  instruction.immediate = std::bit_cast<std::uint64_t>(form);
  instruction.access = {.space = Space::global, .element_size = 4};
}

Value as_half(Statement& statement, Value value) {
  return statement.apply(lane_by_lane([](float a) -> u32 { return Half::rounded(a); }), {value});
}

void decode_fetch(Statement& statement) {
  const bool gathers = statement.opcode() == "tld4";
  FetchForm form = take_geometry(statement);
  if (gathers) form.channel = statement.need_one_of({".r", ".g", ".b", ".a"});
  form.level = static_cast<FetchForm::Level>(statement.take_one_of({".base", ".level", ".grad"}).value_or(0));
  statement.need_one_of({".v4", ".v2"});
  const Type type = statement.take_type(), coordinate = statement.take_type();
  form.has_integer_coordinates = coordinate.is_integer();
  Statement::require(coordinate.bits == 32 && type.bits <= 32 && !type.is_predicate());
  Statement::require(!form.has_integer_coordinates ||
                     (!gathers && !form.is_cube && form.level == FetchForm::Level::base));
  Statement::require(!form.is_cube || form.level != FetchForm::Level::by_gradients);
  const std::vector<Value> destinations = statement.destinations();
  const Value is_resident = statement.second_destination();
  if (destinations.size() != (type.is_pair ? 2 : 4))
    statement.fail("a fetch has the wrong number of registers");
  if (is_resident.slot != false_slot) statement.protect_guard();
  const std::array<Value, 2> sources = stage_operands(statement, form, coordinate);

  std::array<Value, 4> results;
  for (std::size_t i = 0; i < 4; ++i)
    results[i] = statement.result_in(type.is_half() ? Value{} : destinations[i], Width::narrow);
  if (!gathers) emit_fetch(statement, fetch_handlers(), form, results, sources);
  // Anticlockwise from the lower left.
  constexpr std::uint8_t corners[] = {2, 3, 1, 0};
  for (std::size_t i = 0; gathers && i < 4; ++i) {
    form.corner = corners[i];
    emit_fetch(statement, at_every_level(gather_corner), form, {&results[i], 1}, sources);
  }
  for (std::size_t i = 0; type.is_half() && i < destinations.size(); ++i) {
    const Value lower = as_half(statement, results[type.is_pair ? 2 * i : i]);
    statement.assign(
        destinations[i],
        type.is_pair ? pack_halves(statement, lower, as_half(statement, results[2 * i + 1])) : lower);
  }
  statement.assign(is_resident, statement.constant(1, Width::predicate));
}

void decode_query(Statement& statement) {
  const bool has_level = statement.take(".level");
  const unsigned query = statement.need_one_of({".width", ".height", ".depth"});
  statement.need_one_of({".b32"});
  const Value result = statement.result_in(statement.destination(), Width::narrow);
  const Value object = statement.open_object();
  statement.body().lexer.expect("]");
  const std::array sources{object,
                           has_level ? statement.source(s32_type) : statement.constant(0, Width::narrow)};
  statement.emit(at_every_level(query_texture), {&result, 1}, sources).variant = query;
}

void decode_surface_transfer(Statement& statement) {
  const bool is_load = statement.opcode() == "suld";
  statement.need_one_of({".b"});
  const FetchForm geometry = take_geometry(statement);
  statement.take_one_of({".ca", ".cg", ".cs", ".cv", ".wb", ".wt"});
  const Type type = statement.take_type();
  AccessForm form{.space = Space::global, .element_size = static_cast<std::uint8_t>(type.bits / 8)};
  if (const auto vector = statement.take_one_of({".v2", ".v4"})) form.elements = 2 << *vector;
  const unsigned boundary = statement.take_one_of({".trap", ".clamp", ".zero"}).value_or(0);
  Statement::require(!geometry.is_cube && !type.is_predicate() && form.size() <= widest_access);

  std::vector<Value> values = is_load ? statement.destinations() : std::vector<Value>();
  ObjectPlace place = read_place(statement, geometry, s32_type);
  if (!is_load) values = statement.sources(type);
  if (values.size() != form.elements) statement.fail("a surface access has the wrong number of registers");
  for (Value& value : values)
    value = is_load ? statement.result_in(value, width_of_type(type))
                    : statement.resized(value, width_of_type(type));
  place.coordinates.resize(3, statement.constant(0, Width::narrow));
  const std::array sources{place.object, place.coordinates[0], place.coordinates[1], place.coordinates[2],
                           place.layer};
  const Value address = statement.temporary(Width::wide);
  Instruction& locating = statement.emit(at_every_level(locate_in_surface), {&address, 1}, sources);
  locating.variant = boundary;
  locating.immediate = form.size();
  const std::vector<Value> none;
  emit_access(statement, at_every_level(transfer_in_surface), form, {address}, is_load ? values : none,
              is_load ? none : values);
}

}  // namespace

void add_texture_decoders(Decoders& decoders) {
  decoders.insert({{"tex", decode_fetch},
                   {"tld4", decode_fetch},
                   {"txq", decode_query},
                   {"suq", decode_query},
                   {"suld", decode_surface_transfer},
                   {"sust", decode_surface_transfer}});
}

}  // namespace cugrade::emulator
