#pragma once

// Reads functions and their parameter types from DWARF.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/invocation.hpp"
#include "support/files.hpp"

namespace cugrade::runs {

struct TypeDetails;

/// Also a result, or a field of a struct.
struct Parameter {
  /// Of the value, or of what is behind all its pointers.
  protocol::Type type;
  /// 1 for `T*`, and 2 for `T**`.
  int indirections = 0;
  bool is_reference = false;
  std::string spelling = "void";
  std::string name;
  /// Of a field.
  std::uint64_t offset = 0;
  /// For a struct or an enum, unless a field points to it.
  std::shared_ptr<const TypeDetails> details;
};

struct TypeDetails {
  /// With those of its bases. An array is a struct of its elements, if they are few.
  std::vector<Parameter> fields;
  /// It is a union or has bit-fields, so its fields cannot be set one by one.
  bool shares_bytes = false;
  /// It has a destructor or a copy constructor, so it is passed and returned by its address.
  bool travels_by_address = false;
  std::uint64_t alignment = 1;
  std::map<std::string, std::int64_t> enumerators;
};

struct Function {
  /// With template arguments, but with no namespace.
  std::string name;
  std::uint64_t address = 0;
  Parameter result;
  std::vector<Parameter> parameters;
  /// Its named namespaces, as "outer::inner::". A class's member has one that no name matches.
  std::string scope;
};

/// Every function that the library defines.
std::vector<Function> functions_in(const Path& library);

}  // namespace cugrade::runs
