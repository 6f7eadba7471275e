// Run by the build, linked to the toolkit's own runtime. It writes what makes ours a drop-in for that one:
//   ERRORS   the toolkit's names and texts of errors;
//   STUBS    a weak definition of each function that it exports, which stops the program by name unless the
//            guest's library defines the function in earnest;
//   ALIASES  a linker script that gives functions their names for per-thread default streams;
//   VERSIONS the linker's version script.

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <set>
#include <string>

#include "support/files.hpp"
#include "toolchain/elf_file.hpp"

namespace {

std::set<std::string> exported_functions() {
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "cudaMalloc"), &library);
  std::set<std::string> names;
  for (const auto& function : cugrade::toolchain::ElfFile(library.dli_fname).defined_functions(SHT_DYNSYM))
    names.insert(function.name);
  return names;
}

std::string error_table() {
  const auto texts_of = [](int code) {
    const auto error = static_cast<cudaError_t>(code);
    return fmt::format(R"x(return {{R"({})", R"({})"}};)x", cudaGetErrorName(error),
                       cudaGetErrorString(error));
  };
  const std::string unknown = texts_of(cudaErrorApiFailureBase + 1);
  std::string cases;
  for (int code = 0; code <= cudaErrorApiFailureBase; ++code) {
    if (texts_of(code) != unknown) cases += fmt::format("    case {}: {}\n", code, texts_of(code));
  }
  return fmt::format("ErrorText error_text(int code) {{\n  switch (code) {{\n{}  }}\n  {}\n}}\n", cases,
                     unknown);
}

// The C library's interposers stay without a version, so that they match whichever a program asks for.
// Those of the C++ library have its versions, since all other C++ names are hidden.
constexpr const char* version_script = R"(libcudart.so.{} {{ global: cuda*; __cuda*; local: _Z*; }};
GLIBCXX_3.4 {{ global: _ZNSt8ios_base15sync_with_stdioEb; _Znwm; _Znam; }};
GLIBCXX_3.4.18 {{ global: _ZNSt13random_device9_M_getvalEv; }};
)";

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) {
    fmt::print(stderr, "usage: describe_toolkit ERRORS STUBS ALIASES VERSIONS\n");
    return 2;
  }
  const std::set<std::string> functions = exported_functions();
  std::string stubs;
  std::string aliases;
  for (const std::string& name : functions) {
    const std::string base = name.substr(0, name.rfind('_'));
    if ((name.ends_with("_ptsz") || name.ends_with("_ptds")) && functions.contains(base)) {
      aliases += fmt::format("{} = {};\n", name, base);
    } else if (name.starts_with("cuda") || name.starts_with("__cuda")) {
      stubs +=
          fmt::format("extern \"C\" [[gnu::weak]] void {0}() {{ cugrade_unsupported(\"{0}\"); }}\n", name);
    }
  }
  cugrade::write_atomically(
      arguments[1],
      fmt::format("#include \"device/toolkit.hpp\"\nnamespace cugrade::device {{\n{}}}\n", error_table()));
  cugrade::write_atomically(arguments[2],
                            "extern \"C\" [[noreturn]] void cugrade_unsupported(const char*);\n" + stubs);
  cugrade::write_atomically(arguments[3], aliases);
  cugrade::write_atomically(arguments[4], fmt::format(version_script, CUDART_VERSION / 1000));
}
