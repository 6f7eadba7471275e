#pragma once

// The top level of a PTX file. Function bodies are only located, since most of a large module never runs.
// Every view points into the text.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/launch.hpp"
#include "emulator/ptx/lexer.hpp"

namespace cugrade::emulator {

struct Variable {
  /// A part of the initial value that is some symbol's address.
  struct Reference {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::string_view symbol;
    std::uint64_t addend = 0;
    /// For one byte of an address, as in `0xFF00(symbol)`.
    unsigned shift = 0;
  };

  std::string_view name;
  Space space = Space::global;
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool is_extern = false;
  /// No other file of a link can name it.
  bool is_private = false;
  bool is_managed = false;
  /// A texture or surface reference, or a parameter passed in a register: nothing can use it.
  bool is_opaque = false;
  std::string initial_bytes;
  std::vector<Reference> references;
};

struct FunctionText {
  std::string_view name;
  bool is_kernel = false;
  bool has_body = false;
  bool has_clusters = false;
  bool is_private = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint32_t max_threads = 1024;
  /// As ptxas counted them, if the build has noted that. Only a kernel has registers.
  std::uint32_t registers = 0;
  std::optional<std::uint32_t> stack_bytes;
  std::string_view body;
  /// Its place among the module's functions.
  std::size_t number = 0;
};

struct Outline {
  int architecture = 0;
  std::vector<Variable> variables;
  std::map<std::string_view, FunctionText> functions;
  std::map<std::uint64_t, std::string> files;
};

Outline read_outline(std::string_view ptx);

/// Reads from a state space's directive up to the semicolon or comma after the declaration.
Variable read_variable(Lexer& lexer);

}  // namespace cugrade::emulator
