#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cugrade::fact {

/// A number, or an array, inside a struct.
struct Member {
  /// As it follows an element: ".position.x".
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t element_size = 0;
  std::vector<std::uint64_t> dimensions;

  static auto members(auto& self) {
    return std::tie(self.path, self.offset, self.element_size, self.dimensions);
  }
};

/// A variable, or what a pointer points to, as the student declared it. The grader looks it up.
struct Declared {
  /// Empty if nothing is known.
  std::string name;
  /// Of one element, such as "float".
  std::string type;
  /// 0 if the type is not known.
  std::uint64_t element_size = 0;
  /// Outermost first, and none for a single value. The first is 0 for a pointer or an extern array.
  std::vector<std::uint64_t> dimensions;
  std::vector<Member> fields;

  static auto members(auto& self) {
    return std::tie(self.name, self.type, self.element_size, self.dimensions, self.fields);
  }
};

}  // namespace cugrade::fact
