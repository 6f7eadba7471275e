#include "toolchain/binary_libraries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "toolchain/toolkit.hpp"

namespace cugrade::toolchain {
namespace {

struct BinaryLibrary {
  /// Of its functions, before a capital letter or an underscore.
  std::string_view prefix;
  /// Empty if the rubric must name it.
  std::string_view name;
  bool needs_a_card = true;
};

constexpr std::string_view driver_library = "cuda";

// The first that fits counts. OpenMP's pragmas are ignored, as by plain nvcc, unless the flags ask for them.
constexpr BinaryLibrary binary_libraries[] = {{"cublasLt", "cublasLt"},
                                              {"cublas", "cublas"},
                                              {"curand", "curand"},
                                              {"cufft", "cufft"},
                                              {"cusparse", "cusparse"},
                                              {"cusolver", "cusolver"},
                                              {"cudnn", "cudnn"},
                                              {"cu", driver_library},
                                              {"cutensor", ""},
                                              {"nccl", ""},
                                              {"nppi", ""},
                                              {"npps", ""},
                                              {"nvjpeg", ""},
                                              {"nvrtc", "nvrtc", false},
                                              {"omp", "gomp", false}};

const BinaryLibrary* library_of(std::string_view symbol) {
  const auto* found = std::ranges::find_if(binary_libraries, [&](const BinaryLibrary& library) {
    if (!symbol.starts_with(library.prefix) || symbol == library.prefix) return false;
    const char next = symbol[library.prefix.size()];
    return library.prefix == "omp" ? next == '_' : std::isupper(next) != 0;
  });
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return found != std::end(binary_libraries) && std::ranges::all_of(symbol, is_plain) ? found : nullptr;
}

/// With no driver to link against, only its header tells its functions from a student's own.
bool is_of_the_driver(const std::string& symbol) {
  static const std::string header = read_file(toolkit().include_folder / "cuda.h");
  return header.find(" " + symbol.substr(0, symbol.find('_')) + "(") != std::string::npos;
}

bool works_on_the_host(std::string_view function) {
  const auto has = [&](std::string_view part) { return function.find(part) != std::string_view::npos; };
  // The emulator's generators are the library's own for the host, so all that sets one up serves.
  if (function.starts_with("curand")) {
    return has("GeneratorHost") || has("GenerateSeeds") || has("curandGet") ||
           (has("curandSet") && !has("Stream"));
  }
  // A cusparseMatDescr_t is a plain struct.
  if (function.starts_with("cusparse") && (has("MatDescr") || has("etMat"))) return true;
  if (function == "cufftGetVersion") return true;
  constexpr std::string_view endings[] = {"GetProperty", "StatusString", "StatusName", "ErrorString",
                                          "ErrorName"};
  return std::ranges::any_of(endings, [&](std::string_view ending) { return function.ends_with(ending); });
}

// Only the emulator's runtime defines these.
constexpr const char* declarations_for_guards = R"(extern "C" {
__attribute__((weak)) void cugrade_unsupported(const char*);
__attribute__((weak)) void (*cugrade_library_function(const char*))();
}
)";

// An indirect function is chosen as the program loads, so it passes on any arguments and costs a card
// nothing.
std::string guard_of(const std::string& function, bool is_linked) {
  return fmt::format(R"(extern "C" {{
{1}void __real_{0}();
static void cugrade_stop_{0}() {{ cugrade_unsupported("{0}"); }}
static void (*cugrade_choose_{0}())() {{
  if (!cugrade_unsupported) return __real_{0};
  void (*const emulated)() = cugrade_library_function("{0}");
  return emulated ? emulated : cugrade_stop_{0};
}}
__attribute__((visibility("hidden"), ifunc("cugrade_choose_{0}"))) void __wrap_{0}();
}}
)",
                     function, is_linked ? "" : "__attribute__((weak)) ");
}

}  // namespace

LibraryLinks links_for(const std::set<std::string>& undefined_symbols, bool has_card) {
  LibraryLinks links{.guards = declarations_for_guards};
  for (const std::string& symbol : undefined_symbols) {
    const BinaryLibrary* library = library_of(symbol);
    if (library == nullptr || (library->name == driver_library && !is_of_the_driver(symbol))) continue;
    const bool is_linked = has_card || library->name != driver_library;
    if (is_linked && !library->name.empty()) links.libraries.emplace(library->name);
    if (is_linked && library->name != driver_library && (!library->needs_a_card || works_on_the_host(symbol)))
      continue;
    links.guarded.push_back(symbol);
    links.guards += guard_of(symbol, is_linked);
  }
  return links;
}

}  // namespace cugrade::toolchain
