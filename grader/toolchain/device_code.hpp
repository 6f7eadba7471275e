#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/declared.hpp"

namespace cugrade::toolchain {

/// The variables in the plain C that nvcc's front end makes of device code.
struct DeviceCode {
  struct Local {
    fact::Declared declared;
    std::uint64_t size = 0;
    /// The line that declares it gives it a value too.
    bool is_initialised = false;
  };
  using Line = std::pair<std::string, int>;

  /// By mangled name.
  std::map<std::string, fact::Declared> variables;
  std::map<std::string, std::vector<fact::Declared>> kernel_parameters;
  /// Those in the student's files.
  std::vector<Local> locals;
  /// By the first line of each statement: the locals that it names.
  std::map<Line, std::vector<std::size_t>> uses;
};

DeviceCode read_device_code(std::string_view text);

}  // namespace cugrade::toolchain
