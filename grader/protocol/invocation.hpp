#pragma once

// A call of a student's function, or a launch of a kernel. The buffers' contents travel beside it in two
// memory files: a sealed one of inputs, and one for outputs.

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace cugrade::protocol {

enum class TypeClass : std::uint8_t { nothing, signed_integer, unsigned_integer, floating, structure, other };

struct Type {
  TypeClass kind = TypeClass::nothing;
  std::uint64_t size = 0;
  /// As C++ spells it.
  std::string name = "void";

  bool is_integer() const { return kind == TypeClass::signed_integer || kind == TypeClass::unsigned_integer; }
  bool is_number() const { return is_integer() || kind == TypeClass::floating; }
  static auto members(auto& self) { return std::tie(self.kind, self.size, self.name); }
};

enum class Passing : std::uint8_t { value, host_buffer, device_buffer };

struct Argument {
  Passing passing = Passing::value;
  /// Of the value, or of one element.
  Type type;
  std::string value;
  std::uint64_t count = 0;
  bool is_input = false;
  bool is_output = false;
  /// A timed call gets this input as it is.
  bool is_fixed = false;
  std::uint64_t input_offset = 0;
  std::uint64_t output_offset = 0;

  std::uint64_t bytes() const { return count * type.size; }
  static auto members(auto& self) {
    return std::tie(self.passing, self.type, self.value, self.count, self.is_input, self.is_output,
                    self.is_fixed, self.input_offset, self.output_offset);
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

  static auto members(auto& self) {
    return std::tie(self.name, self.arguments, self.result, self.is_launch, self.grid, self.block,
                    self.shared_bytes, self.input_file_bytes, self.output_file_bytes);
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

  static auto members(auto& self) { return std::tie(self.arguments, self.input, self.files, self.lent); }
};

}  // namespace cugrade::protocol
