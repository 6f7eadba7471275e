#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tuple>

#include "feedback/test_finding.hpp"
#include "protocol/invocation.hpp"

namespace cugrade::testkit {

/// A found value may be `absolute + relative * |expected|` away.
struct Closeness {
  /// The numbers that an element is made of; a structure here means that bytes must be equal.
  protocol::Type field;
  double absolute = 0;
  double relative = 0;

  static auto members(auto& self) { return std::tie(self.field, self.absolute, self.relative); }
};

struct Comparison {
  const void* found = nullptr;
  const void* expected = nullptr;
  /// In elements, of which each may be several fields.
  std::size_t count = 0;
  protocol::Type element;
  /// Where the expected fields have another type than the found ones.
  std::optional<protocol::Type> expected_field;
  Closeness closeness;
  std::size_t columns = 0;
  /// If the elements are a sample, their indices in the whole.
  const std::size_t* indices = nullptr;
  bool is_scalar = false;
};

bool agrees(const Comparison& comparison);

/// For a comparison that does not agree: the first bad index and its values, how many are wrong, and the
/// pattern.
feedback::TestFinding explain(const Comparison& comparison, const std::string& name);

}  // namespace cugrade::testkit
