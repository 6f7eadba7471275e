#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/process.hpp"
#include "score/finding.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/cards.hpp"

namespace cugrade::toolchain {

/// A source of a supplied folder.
struct LibrarySource {
  std::string name;
  bool includes_the_answer = false;
};

struct CompileRequest {
  /// Sources and headers, under the names that findings and line tables use.
  FileSet files;
  /// The files to compile: .cu, .cpp or .c. One that another file includes is left to that file.
  std::vector<std::string> sources;
  /// More options for nvcc.
  std::vector<std::string> flags;
  /// Names as after -l, such as "cublas".
  std::vector<std::string> libraries;
  /// With a card, machine code for it is built beside the PTX.
  std::optional<Card> card;
  /// Unless the flags set one.
  int host_optimization = 0;
  /// Functions that must be defined, such as "main". Names only, with no parameters.
  std::vector<std::string> required_functions;
  Limits limits = default_compile_limits;
  sandbox::Author author = sandbox::Author::someone_else;
  /// Sources that are compiled on their own, whatever includes them.
  std::vector<std::string> never_left_out;
  /// More sources, of which only those that the others need are linked.
  std::vector<LibrarySource> library;
  /// Those of `files` that are the same for every answer. The library is compiled from them, and so only
  /// once.
  FileSet supplied;
};

struct Build {
  /// submission.so, in the cache. Empty if the code does not compile.
  Path library;
  /// Why it does not: `compile-error` findings, or a `limit`.
  std::vector<Finding> findings;
  bool from_cache = false;
  /// The code needs a newer card than the request's, so only the emulator can run it.
  bool is_too_new_for_the_card = false;
  /// Advisory, and only of code that compiles.
  std::vector<Finding> warnings;

  bool succeeded() const { return !library.empty(); }
};

/// Whether another of the files has an #include of this file's name.
bool is_included(const std::string& source, const FileSet& files);

/// Compiles in the sandbox, or finds the result in the cache. A failure that is the machine's fault is a
/// GraderError; flags that nvcc rejects are an InputError.
Build compile(const CompileRequest& request, const Cache& cache = Cache());

}  // namespace cugrade::toolchain
