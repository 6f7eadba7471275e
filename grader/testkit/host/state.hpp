#pragma once

#include <cugrade/detail/bridge.hpp>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "protocol/channel.hpp"
#include "support/mapping.hpp"
#include "testkit/host_messages.hpp"
#include "testkit/numbers.hpp"
#include "testkit/tolerances.hpp"

namespace cugrade::testkit {

/// A host runs one test, whose free functions share this.
struct HostState {
  protocol::Channel grader{Descriptor(host_descriptor)};
  Random random{0};
  std::string hint;
  std::string printed;
  /// Of the last call: where each argument's elements are.
  std::vector<const void*> argument_data;
  /// Its input buffers, in a copy of our own, since the test's may be gone.
  std::vector<Numbers> inputs;
  Mapping input_file;
  std::vector<protocol::ProgramArray> program_arrays;
  std::string last_function;
  bool takes_float_or_double = false;
  bool returned_value = false;
  bool shows_values = false;
  /// Set by a matcher that did not match: its failure, given the name of the value.
  std::function<feedback::TestFinding(const std::string& name)> mismatch;
};

HostState& host_state();

/// What a matcher writes as its explanation, so that the listener knows the failure for ours.
inline constexpr std::string_view mismatch_mark = "(cugrade explains)";

void tell(const Step& step, std::initializer_list<int> files = {});

/// Tells the grader, and ends the process.
[[noreturn]] void fail_test(feedback::TestFinding failure);

protocol::Type type_of(const detail::TypeFacts& facts);

}  // namespace cugrade::testkit
