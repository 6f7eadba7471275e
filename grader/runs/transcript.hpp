#pragma once

// What a test gave the student's code, what came back, and what the test held that against.

#include <optional>
#include <string>
#include <vector>

#include "protocol/worker_messages.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "testkit/shown_comparison.hpp"

namespace cugrade::runs {

/// One call, launch or run of `main`.
struct Exchange {
  /// With numbers in the types that the student declared. Empty for a run of `main`.
  std::optional<protocol::Invoke> call;
  /// Of the function or kernel.
  SourceLine where;
  /// The call's two files of buffers. There are no outputs if it did not return.
  std::string inputs;
  std::optional<std::string> outputs;
  std::string result;

  protocol::ProgramInput program;
  /// Those that the program wrote.
  FileSet files;

  std::vector<testkit::ShownComparison> comparisons;
};

struct Transcript {
  /// A test ends at its first failure, so that is in the last.
  std::vector<Exchange> exchanges;

  void begin_call(const protocol::Invoke& call, const SourceLine& where, int inputs) {
    exchanges.push_back({call, where, read_from_start(inputs, call.invocation.input_file_bytes)});
  }
  void end_call(int outputs, const std::string& result) {
    exchanges.back().outputs = read_from_start(outputs, exchanges.back().call->invocation.output_file_bytes);
    exchanges.back().result = result;
  }
};

}  // namespace cugrade::runs
