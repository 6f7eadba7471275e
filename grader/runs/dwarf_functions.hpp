#pragma once

// Reads functions and their parameter types from DWARF.

#include <string>
#include <vector>

#include "protocol/invocation.hpp"
#include "support/files.hpp"

namespace cugrade::runs {

struct Parameter {
  /// Of the value, or of what it points to.
  protocol::Type type;
  bool is_pointer = false;
  std::string spelling = "void";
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
