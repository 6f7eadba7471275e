#pragma once

// Reads declarations in the plain C that nvcc's front end makes of device code. There every macro, constant
// and template is resolved, and a line declares one name.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/declared.hpp"

namespace cugrade::toolchain {

struct CType {
  enum class Form : std::uint8_t { plain, pointer, array };

  std::string name;
  /// 0 if it is not known.
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  Form form = Form::plain;
  /// Of a pointer or an array.
  std::shared_ptr<const CType> inner;
  std::uint64_t count = 0;
  std::vector<fact::Member> fields;
};

struct CDeclaration {
  std::string name;
  CType type;
};

/// Identifiers and numbers, and every other mark by itself.
std::vector<std::string_view> c_tokens(std::string_view text);

/// The variable itself.
fact::Declared as_declared(const std::string& name, const CType& type);
/// What the pointer points to, as an array of no known length.
fact::Declared as_pointed_to(const std::string& name, const CType& pointer);

class CDeclarations {
 public:
  /// Learns the type that a `typedef` line declares.
  void add_typedef(std::string_view line);
  /// `text` runs from `struct` or `union` to the semicolon after the closing brace.
  void add_struct(std::string_view text);

  /// Empty unless `text` declares one variable, parameter or field.
  std::optional<CDeclaration> read(std::string_view text) const;

 private:
  std::optional<CType> type_named_by(const std::vector<std::string_view>& words) const;

  std::map<std::string, CType, std::less<>> typedefs_;
  std::map<std::string, CType, std::less<>> structs_;
};

}  // namespace cugrade::toolchain
