#pragma once

// A call of a student's function, or a launch of a kernel. The buffers' contents travel beside it in two
// memory files: a sealed one of inputs, and one for outputs.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cugrade::protocol {

enum class TypeClass : std::uint8_t {
  nothing,
  signed_integer,
  unsigned_integer,
  floating,
  structure,
  other,
  pointer
};

struct Type {
  TypeClass kind = TypeClass::nothing;
  std::uint64_t size = 0;
  /// As C++ spells it.
  std::string name = "void";

  bool is_integer() const { return kind == TypeClass::signed_integer || kind == TypeClass::unsigned_integer; }
  bool is_number() const { return is_integer() || kind == TypeClass::floating; }
  static auto members(auto& self) { return std::tie(self.kind, self.size, self.name); }
};

inline Type pointer_type() { return {TypeClass::pointer, sizeof(void*), "void*"}; }

enum class Passing : std::uint8_t { value, host_buffer, device_buffer };

/// How a test gave an argument. Once it is fitted to the student's parameter, it is plain.
enum class Form : std::uint8_t {
  plain,
  /// Its value is the name.
  enumerator,
  /// The address of element `index` of its one part.
  place_in_buffer,
  /// An array of its parts' addresses.
  pointers,
  /// A struct of its parts.
  fields,
};

/// Where a value holds the address of another argument, which only the worker knows.
struct AddressLink {
  std::uint64_t at = 0;
  std::uint32_t target = 0;
  /// Bytes that are added to the address.
  std::uint64_t offset = 0;

  static auto members(auto& self) { return std::tie(self.at, self.target, self.offset); }
};

/// Numbers that the calling convention treats as it does some struct.
struct Layout {
  std::vector<Type> words;
  std::uint64_t alignment = 1;

  static auto members(auto& self) { return std::tie(self.words, self.alignment); }
};

struct Argument {
  Passing passing = Passing::value;
  /// Of the value, or of one element in the files.
  Type type;
  std::string value;
  std::uint64_t count = 0;
  bool is_input = false;
  bool is_output = false;
  /// A timed call gets this input as it is.
  bool is_fixed = false;
  std::uint64_t input_offset = 0;
  std::uint64_t output_offset = 0;
  /// Above 0 for a matrix.
  std::uint64_t columns = 0;

  Form form = Form::plain;
  /// Indices of other arguments.
  std::vector<std::uint32_t> parts;
  std::uint64_t index = 0;
  /// Unless this is `value`, the value is put in such memory and its address is passed.
  Passing holder = Passing::value;
  bool is_float_or_double = false;

  // From the student's declaration.
  /// Of an element that may be a float or a double.
  std::uint64_t declared_size = 0;
  std::vector<AddressLink> links;
  Layout layout;

  std::uint64_t bytes() const { return count * type.size; }
  std::uint64_t size_in_memory() const { return declared_size == 0 ? type.size : declared_size; }
  static auto members(auto& self) {
    return std::tie(self.passing, self.type, self.value, self.count, self.is_input, self.is_output,
                    self.is_fixed, self.input_offset, self.output_offset, self.columns, self.form, self.parts,
                    self.index, self.holder, self.is_float_or_double, self.declared_size, self.links,
                    self.layout);
  }
};

/// On each side of a buffer. A multiple of 256, so that a buffer is aligned as cudaMalloc's are, and more
/// than a block of 1024 doubles.
constexpr std::size_t guard_zone_bytes = 16384;

/// The byte that fills an output before a call: NaN as floats, and an unlikely number as integers.
inline std::uint8_t poison_for(const Type& element) { return element.is_integer() ? 0xa5 : 0xff; }

struct Extent {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  bool operator==(const Extent&) const = default;
  static auto members(auto& self) { return std::tie(self.x, self.y, self.z); }
};

/// What the worker does in place of a call, with a pointer that an earlier call gave.
enum class Errand : std::uint8_t {
  none,
  /// Copies to the second argument from where the first points.
  read,
  free,
};

struct Invocation {
  std::string name;
  std::vector<Argument> arguments;
  Type result;
  bool is_launch = false;
  Extent grid;
  Extent block;
  std::uint64_t shared_bytes = 0;
  std::uint64_t input_file_bytes = 0;
  std::uint64_t output_file_bytes = 0;
  /// So many arguments at the end are only parts of others.
  std::uint64_t part_count = 0;
  Layout result_layout;
  Errand errand = Errand::none;

  std::span<const Argument> parameters() const { return {arguments.data(), arguments.size() - part_count}; }
  static auto members(auto& self) {
    return std::tie(self.name, self.arguments, self.result, self.is_launch, self.grid, self.block,
                    self.shared_bytes, self.input_file_bytes, self.output_file_bytes, self.part_count,
                    self.result_layout, self.errand);
  }
};

/// An array that a program's `main` copies to or from the device. It is known by its size.
struct ProgramArray {
  enum class Use : std::uint8_t { replaces_upload, sees_upload, download };

  Use use = Use::download;
  Type type;
  std::uint64_t count = 0;
  bool is_float_or_double = false;
  /// The program works on this input in place.
  bool may_change = false;
  /// What replaces the upload.
  std::string content;

  std::uint64_t bytes() const { return count * type.size; }
  static auto members(auto& self) {
    return std::tie(self.use, self.type, self.count, self.is_float_or_double, self.may_change, self.content);
  }
};

/// What a program is given.
struct ProgramInput {
  /// Without the program's name.
  std::vector<std::string> arguments;
  std::string input;
  std::map<std::string, std::string> files;
  /// Files of the course that it may read: each one's name in its folder, and its whole path. With no
  /// path, the file is not there.
  std::map<std::string, std::string> lent;
  std::vector<ProgramArray> arrays;
  /// The test wants what each copy between the host and the device held.
  bool lists_copies = false;

  bool is_watched() const { return lists_copies || !arrays.empty(); }
  static auto members(auto& self) {
    return std::tie(self.arguments, self.input, self.files, self.lent, self.arrays, self.lists_copies);
  }
};

}  // namespace cugrade::protocol
