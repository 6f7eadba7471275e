#include "feedback/compile_hints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

/// Advice for any of several names, which stand between spaces.
struct NameHint {
  std::string_view names;
  std::string_view hint;
};

/// Advice for a message that holds one text, on a source line that holds another.
struct MessageHint {
  std::string_view in_message;
  std::string_view in_source;
  std::string_view hint;
};

constexpr std::string_view missing_include = "Add #include ";

// clang-format off
constexpr NameHint undefined_names[] = {
    {" CUDA_CALL CUDA_CHECK CHECK_CUDA CHECK gpuErrchk checkCudaErrors HANDLE_ERROR ",
     "{} is not part of CUDA. Define it yourself, above its first use: a macro that runs the call, compares the result with cudaSuccess and reports cudaGetErrorString."},
    {" cudaThreadSynchronize ", "CUDA 13 removed {}. Call cudaDeviceSynchronize."},
    {" cudaThreadExit ", "CUDA 13 removed {}. Call cudaDeviceReset."},
    {" cudaThreadSetLimit cudaThreadGetLimit cudaThreadSetCacheConfig cudaThreadGetCacheConfig ",
     "CUDA 13 removed {}. Write cudaDevice in place of cudaThread."},
    {" texture cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture ",
     "CUDA 12 removed texture references. Use a cudaTextureObject_t, made with cudaCreateTextureObject."},
    {" __shfl __shfl_down __shfl_up __shfl_xor __ballot __any __all ", "Use {}_sync, with the mask 0xffffffff as its first argument."},
    {" __syncthread _syncthreads syncthreads __synchthreads __syncThreads ", "It is spelt __syncthreads()."},
    {" threadidx threadIDx threadId threadID ThreadIdx blockidx blockId blockID BlockIdx blockdim griddim ",
     "The built-in variables are spelt threadIdx, blockIdx, blockDim and gridDim."},
    {" _global_ __global global _device_ __device _shared_ __shared ",
     "CUDA's keywords have two underscores on each side: __global__, __device__, __shared__."},
    {" printf fprintf stderr stdout scanf puts FILE ", "Add #include <cstdio>."},
    {" assert ", "Add #include <cassert>."},
    {" uint8_t uint16_t uint32_t uint64_t uintptr_t ", "Add #include <cstdint>."},
    {" FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX ", "Add #include <cfloat>."},
    {" gettimeofday ", "Add #include <sys/time.h>."},
    {" cout cerr endl cin ", "Add #include <iostream>, and write std::cout and std::endl."},
    {" vector ", "Add #include <vector>, and write std::vector."},
    {" chrono ", "Add #include <chrono>, and write std::chrono."},
    {" half __half half2 ", "Add #include <cuda_fp16.h>."},
    {" LARGE_INTEGER QueryPerformanceCounter QueryPerformanceFrequency GetTickCount ",
     "{} exists only on Windows. Time with std::chrono::steady_clock."},
    {" getch _getch scanf_s printf_s Sleep ", "{} exists only on Windows, and the grader runs Linux. Remove it, or use the standard function."}};

// The properties that CUDA 13 removed, and the attributes that replace them.
constexpr NameHint removed_properties[] = {
    {" clockRate ", "cudaDevAttrClockRate"},
    {" memoryClockRate ", "cudaDevAttrMemoryClockRate"},
    {" deviceOverlap ", "cudaDevAttrAsyncEngineCount"},
    {" computeMode ", "cudaDevAttrComputeMode"},
    {" kernelExecTimeoutEnabled ", "cudaDevAttrKernelExecTimeout"},
    {" singleToDoublePrecisionPerfRatio ", "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {" maxTexture1DLinear ", "cudaDevAttrMaxTexture1DLinearWidth"}};

constexpr NameHint missing_headers[] = {
    {" windows.h conio.h stdafx.h pch.h tchar.h io.h direct.h intrin.h ",
     "{} belongs to Windows, and the grader runs Linux. Remove the #include, and use the standard library (std::chrono for timing)."},
    {" helper_cuda.h helper_functions.h helper_timer.h helper_math.h cutil.h cutil_inline.h ",
     "{} comes with NVIDIA's samples, not with CUDA. Remove the #include and write the few lines that you use from it, such as an error-checking macro."}};

constexpr std::string_view wrapped_launch =
    "A launch has no result to check. Write it as a statement of its own, and check cudaGetLastError() on the next line.";

constexpr std::string_view memory_location =
    "CUDA 13 takes a cudaMemLocation in place of a device number: cudaMemPrefetchAsync(pointer, bytes, cudaMemLocation{cudaMemLocationTypeDevice, device}, 0, stream), and likewise cudaMemAdvise.";

constexpr std::string_view ptx_on_the_host =
    "This asm is in host code, so the CPU's assembler reads it. PTX belongs in a __device__ or __global__ function.";

constexpr MessageHint message_hints[] = {
    {"a value of type \"void\"", "<<<", wrapped_launch},
    {"argument of type \"void\"", "<<<", wrapped_launch},
    {"arguments, but takes just", "<<<", wrapped_launch},
    {"expression must have", "<<<", wrapped_launch},
    {"expression must have", ">>(", "A launch has three angle brackets on each side: name<<<blocks, threads>>>(arguments)."},
    {"calling a __host__ function", "", "Device code can call only __device__ functions. Mark your own function __host__ __device__; for the standard library's, use CUDA's (min, max, sqrtf, printf)."},
    {"calling a constexpr __host__ function", "", "Device code cannot call this part of the standard library. Use CUDA's own function, such as min or max with no std::."},
    {"calling a __device__ function", "", "Host code cannot call a __device__ function. Launch a __global__ kernel that calls it, or mark it __host__ __device__."},
    {"is undefined in device code", "", "Device code cannot reach the host's variables and functions. Pass the value as an argument, or use __device__ or __constant__; print with printf."},
    {"call must be configured", "", "Launch a kernel as name<<<blocks, threads>>>(arguments)."},
    {"cannot be configured", "", "Only a __global__ function can be launched with <<< >>>."},
    {"must have a void return type", "", "A kernel returns void. Write its result through a pointer to device memory."},
    {"cudaMemLocation", "", memory_location},
    {"too few arguments", "cudaMemPrefetchAsync", memory_location},
    {"requires separate compilation", "", "A kernel can launch a kernel only if the flags for nvcc include -rdc=true, and these lack it. Launch it from the host."},
    {"too few arguments", "cudaMemcpy(", "cudaMemcpy takes the destination, the source, the size in bytes and the direction."},
    {"", "cudaMalloc(", "cudaMalloc takes the address of your pointer and a size in bytes: cudaMalloc(&pointer, n * sizeof(float))."},
    {"a value of type \"void *\"", "alloc(", "CUDA is C++, so cast the result: (float*)malloc(bytes)."},
    {"constant value", "__shared__", "The size of a __shared__ array must be a constant. For one chosen at run time, write extern __shared__ and pass the bytes as the launch's third argument."},
    {"too much shared data", "", "A block can declare at most 48 KB of __shared__ memory. Use smaller tiles."},
    {"requires .target", "", "The architecture that this assignment is built for lacks this feature. Do without it."},
    {"Unresolved extern function", "", "This __device__ function is declared but not defined. Define it in the same file, or in a header."},
    {"undefined reference", "", "This function is declared but never defined. Check that its definition has the same name and parameter types."},
    {"multiple definition", "", "This is defined in two files. Keep one definition, or mark the one in a header inline."},
    {"unrecognized token", "", "This line holds a character that C++ does not allow, such as a curly quote pasted from a document. Type it again."},
    {"no such instruction", "asm", ptx_on_the_host},
    {"bad register name", "asm", ptx_on_the_host},
    {"", "<<<<<<<", "This is a marker of an unfinished git merge. Keep one version and remove the markers."},
    {"expected a \"}\"", "", "A brace is not closed. Check the blocks above this line."}};
// clang-format on

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<std::string> hint_for_name(std::span<const NameHint> table, std::string_view name,
                                         std::string_view key) {
  for (const NameHint& row : table) {
    if (!key.empty() && holds(row.names, fmt::format(" {} ", key)))
      return fmt::format(fmt::runtime(row.hint), name);
  }
  return std::nullopt;
}

/// The last text in quotation marks.
std::string_view quoted_name(std::string_view message) {
  const std::size_t close = message.find_last_of("\"'");
  if (close == std::string_view::npos || close == 0) return {};
  const std::size_t open = message.rfind(message[close], close - 1);
  return open == std::string_view::npos ? "" : message.substr(open + 1, close - open - 1);
}

std::string hint_for_header(std::string_view header) {
  if (auto hint = hint_for_name(missing_headers, header, lowercase(header))) return *hint;
  if (header != trimmed(header)) return "Remove the space inside the brackets of this #include.";
  return fmt::format("Check the spelling and letter case of {}. If it is your own, hand it in with the rest.",
                     header);
}

std::string hint_for(std::string_view message, std::string_view statement) {
  for (const std::string_view absent : {": No such file or directory", ": Permission denied"}) {
    if (message.ends_with(absent)) return hint_for_header(message.substr(0, message.size() - absent.size()));
  }
  const std::string_view name = quoted_name(message);
  if (message.ends_with("is undefined") || holds(message, "has no member") ||
      holds(message, "is not a template") || holds(message, "was not declared")) {
    const std::string_view key =
        message.ends_with("is not a template") ? message.substr(0, message.find(' ')) : name;
    if (const auto attribute = hint_for_name(removed_properties, name, name);
        attribute && holds(message, "cudaDeviceProp")) {
      return fmt::format("CUDA 13 removed this property. Call cudaDeviceGetAttribute(&value, {}, device).",
                         *attribute);
    }
    return hint_for_name(undefined_names, key, key)
        .value_or("Check the spelling, and that it is declared above this line and in this scope.");
  }
  for (const MessageHint& row : message_hints) {
    if (holds(message, row.in_message) && holds(statement, row.in_source)) return std::string(row.hint);
  }
  return "";
}

std::string_view code_of(std::string_view line) { return trimmed(line.substr(0, line.find("//"))); }

bool is_a_notebook_command(std::string_view code) {
  return code.starts_with("%%") || code.starts_with("!nvcc");
}

bool ends_statement(std::string_view code) {
  return code.empty() || holds(";{}", code.substr(code.size() - 1)) || code.starts_with('#');
}

/// The whole statement around a line, which may span a few.
std::string statement_at(std::span<const std::string_view> lines, std::size_t index) {
  constexpr std::size_t reach = 5;
  std::size_t first = index;
  while (first > 0 && index - first < reach && !ends_statement(code_of(lines[first - 1]))) --first;
  std::string statement;
  for (std::size_t i = first; i < lines.size() && i <= index + reach; ++i) {
    statement += code_of(lines[i]);
    if (i >= index && ends_statement(code_of(lines[i]))) break;
  }
  return statement;
}

// The compiler notices a missing semicolon only at the next statement.
void blame_unfinished_line(Finding& error, std::span<const std::string_view> lines) {
  error.hint = "A semicolon is missing.";
  for (int before = error.where.line - 1; before > 0; --before) {
    const std::string_view code = code_of(lines[before - 1]);
    if (code.empty()) continue;
    const bool closes_type = code == "}" && holds(error.message, "after");
    if (closes_type || !(ends_statement(code) || holds(",(/", code.substr(code.size() - 1)))) {
      error.where.line = before;
      error.hint = "End this statement with a semicolon.";
    }
    return;
  }
}

/// The lines at which a function of this name is defined: its head starts a line, and a body follows.
std::vector<SourceLine> definitions_of(std::string_view name, const FileSet& files) {
  std::vector<SourceLine> places;
  for (const auto& [file, text] : files) {
    const std::vector<std::string_view> lines = lines_of(text);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::size_t at = lines[i].find(fmt::format("{}(", name));
      if (at == std::string_view::npos || at == 0 || !holds(" *&", lines[i].substr(at - 1, 1)) ||
          holds(" \t/#", lines[i].substr(0, 1)) || lines[i].find('{') < at) {
        continue;
      }
      const std::string head = statement_at(lines, i);
      if (head.find('{') < head.find(';')) places.push_back({file, static_cast<int>(i + 1)});
    }
  }
  return places;
}

/// The linker names the call, which may be in a supplied file. The mistake is in the definition.
bool blame_other_signature(Finding& error, const FileSet& files) {
  constexpr std::string_view lead = "undefined reference to `";
  if (!error.message.starts_with(lead) || !error.message.ends_with(")'")) return false;
  const std::string wanted = error.message.substr(lead.size(), error.message.size() - lead.size() - 1);
  const std::string name = wanted.substr(0, wanted.find('('));
  const std::vector<SourceLine> definitions = definitions_of(name, files);
  if (definitions.size() != 1) return false;
  if (error.where.line > 0) error.related = {error.where};
  error.where = definitions.front();
  error.message =
      fmt::format("the program calls {}, but the {} that is defined here does not match it", wanted, name);
  error.hint = "Give it the same parameter types as its declaration, with every const.";
  return true;
}

}  // namespace

void add_hint(Finding& error, const FileSet& files) {
  if (blame_other_signature(error, files)) return;
  const auto file = files.find(error.where.file);
  const auto lines = file != files.end() ? lines_of(file->second) : std::vector<std::string_view>();
  if (error.where.line < 1 || static_cast<std::size_t>(error.where.line) > lines.size()) {
    error.hint = hint_for(error.message, "");
    return;
  }
  if (is_a_notebook_command(code_of(lines[error.where.line - 1]))) {
    error.hint = "This line is a notebook command, not C++. Remove it.";
  } else if (error.message.starts_with("expected a \";\"") || error.message.starts_with("expected ';'")) {
    blame_unfinished_line(error, lines);
  } else {
    error.hint = hint_for(error.message, statement_at(lines, error.where.line - 1));
  }
}

bool follows_from(const Finding& later, const Finding& earlier) {
  return later.hint == earlier.hint && (later.hint.starts_with(missing_include) ||
                                        later.hint == wrapped_launch || later.hint == memory_location);
}

}  // namespace cugrade::feedback
