#include "toolchain/diagnostics.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "feedback/compile_hints.hpp"
#include "feedback/remarks.hpp"
#include "feedback/repeats.hpp"
#include "support/text.hpp"

namespace cugrade::toolchain {
namespace {

constexpr std::size_t most_findings = 10;
constexpr std::size_t longest_message = 400;
constexpr auto nowhere = std::string_view::npos;

int number_at(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The student's file that `path` names. The linker puts the build's folder in front.
std::string student_file(std::string_view path, const FileSet& files) {
  if (const std::size_t mapped = path.rfind("/./"); mapped != nowhere) path.remove_prefix(mapped + 3);
  std::string name = Path(path).lexically_normal();
  // Older linkers give the right line under the name of nvcc's intermediate file.
  if (name.ends_with(".cudafe1.cpp")) name = Path(name).stem().replace_extension(".cu");
  return files.contains(name) ? name : "";
}

/// The student's place in "a.cu(3)", "a.cu:3:7", "ld: a.cu:3", "from a.cu:3," or "at line 3 of a.cu".
std::optional<SourceLine> place_in(std::string_view text, const FileSet& files) {
  text = trimmed(text);
  if (const std::size_t at = text.rfind("at line "), of = text.rfind(" of ");
      at != nowhere && of != nowhere) {
    const std::string file = student_file(text.substr(of + 4), files);
    if (!file.empty()) return SourceLine{file, number_at(text.substr(at + 8))};
  }
  for (const std::string_view lead : {"In file included from ", "from "}) {
    if (text.starts_with(lead)) text.remove_prefix(lead.size());
  }
  if (const std::size_t linker = text.find("ld: "); linker != nowhere && text.starts_with('/'))
    text.remove_prefix(linker + 4);
  // A file's name can hold either mark, so each is tried.
  for (std::size_t end = text.find_first_of("(:"); end < 300; end = text.find_first_of("(:", end + 1)) {
    const std::string file = student_file(text.substr(0, end), files);
    if (!file.empty()) return SourceLine{file, number_at(text.substr(end + 1))};
  }
  return std::nullopt;
}

/// What an error line says, without its place; empty for any other line.
std::string_view error_text(std::string_view line) {
  // Source lines are echoed with an indent.
  if (line.starts_with(' ') || line.starts_with("collect2:") || line.find("aborted due to errors") != nowhere)
    return {};
  for (const std::string_view mark : {"undefined reference to", "multiple definition of"}) {
    if (const std::size_t at = line.find(mark); at != nowhere) return line.substr(at, line.find(';') - at);
  }
  std::size_t first = nowhere;
  for (const std::string_view mark : {" error: ", " error #", " Error: ", " error   : ", " fatal   : "}) {
    first = std::min(first, line.find(mark));
  }
  if (first == nowhere || line.find(": ", first) == nowhere) return {};
  return trimmed(line.substr(line.find(": ", first) + 2));
}

std::string with_plain_names(std::string_view message) {
  std::string text(message);
  const std::size_t quote = text.find("'_Z");
  const std::size_t end = text.find('\'', quote + 1);
  if (quote == nowhere || end == nowhere) return text;
  return text.replace(quote + 1, end - quote - 1, demangled(text.substr(quote + 1, end - quote - 1)));
}

// For an error inside a toolkit or system header, the front ends name the student's line below the error
// and GCC names it above.
SourceLine place_near(std::span<const std::string_view> lines, std::size_t error, const FileSet& files) {
  if (const auto place = place_in(lines[error], files)) return *place;
  for (std::size_t i = error + 1; i < lines.size() && error_text(lines[i]).empty(); ++i) {
    if (lines[i].find(" at line ") == nowhere) continue;
    if (const auto place = place_in(lines[i], files)) return *place;
  }
  for (std::size_t i = error; i-- > 0 && error_text(lines[i]).empty();) {
    if (const auto place = place_in(lines[i], files); place && place->line > 0) return *place;
  }
  return {};
}

/// Whether the parser has lost its way, so that what it says next is noise.
bool derails_parser(std::string_view message) {
  return message.starts_with("expected ") || message.starts_with("unrecognized token") ||
         message.starts_with("missing closing quote") ||
         message.starts_with("this declaration has no storage");
}

}  // namespace

std::vector<Finding> explain_errors(std::string_view log, const FileSet& files) {
  const std::vector<std::string_view> lines = lines_of(log);
  std::vector<Finding> findings;
  for (std::size_t i = 0; i < lines.size() && findings.size() < most_findings; ++i) {
    const std::string_view text = error_text(lines[i]);
    if (text.empty()) continue;
    Finding finding{.kind = FindingKind::compile_error,
                    .where = place_near(lines, i, files),
                    .message = printable(shortened(with_plain_names(text), longest_message))};
    feedback::add_hint(finding, files);
    if (feedback::add_compile_error(findings, finding) && derails_parser(text)) break;
  }
  return findings;
}

std::vector<Finding> explain_warnings(std::string_view log, const FileSet& files) {
  std::vector<Finding> findings;
  std::map<std::string, std::size_t> shown;
  // This one names only a line of CUDA's own header. The kernel becomes a trap.
  if (const std::string text = "Cannot do atomic on local memory"; log.find(": Warning: " + text) != nowhere)
    findings.push_back(feedback::compiler_warning({}, text));
  for (const std::string_view line : lines_of(log)) {
    const std::size_t mark = std::min(line.find(": warning: "), line.find(": warning #"));
    if (line.starts_with(' ') || mark == nowhere) continue;
    const std::optional<SourceLine> place = place_in(line.substr(0, mark), files);
    const std::size_t text = line.find(": ", mark + 1);
    if (!place || text == nowhere || shown[place->file] == most_findings) continue;
    const Finding warning = feedback::compiler_warning(
        *place, printable(shortened(trimmed(line.substr(text + 2)), longest_message)));
    if (feedback::add_once(findings, warning, feedback::is_at_same_line) == nullptr) ++shown[place->file];
  }
  return findings;
}

std::string_view machine_fault_in(std::string_view log) {
  for (const std::string_view line : lines_of(log)) {
    // The student's own text is echoed with an indent, or quoted by #error.
    if (line.starts_with(' ')) continue;
    if (line.find("#error") != nowhere && line.find("host_config.h") == nowhere) continue;
    if (line == "Killed") return line;
    // A full toolkit has these, so the same code compiles on another machine.
    for (const std::string header :
         {"cublas.h", "cublas_v2.h", "cuda_profiler_api.h", "cufft.h", "curand.h", "curand_kernel.h",
          "cublasLt.h", "cudnn.h", "cufftXt.h", "cusolverDn.h", "cusolverSp.h", "cusparse.h", "cusparse_v2.h",
          "npp.h", "nvjpeg.h", "nvml.h", "nvrtc.h", "omp.h"}) {
      if (line.ends_with("error: " + header + ": No such file or directory")) return line;
    }
    for (const std::string_view fault :
         {"No space left on device", "Disk quota exceeded", "File too large", "File size limit exceeded",
          "Cannot allocate memory", "out of memory allocating", "Input/output error", "Stale file handle",
          "signal terminated program", "terminated with signal", "Resource temporarily unavailable",
          "Too many open files", "cannot find -l", "unsupported GNU version",
          "error while loading shared libraries", "cannot execute", "error while writing",
          "cannot open output file"}) {
      if (line.find(fault) != nowhere) return line;
    }
  }
  return {};
}

}  // namespace cugrade::toolchain
