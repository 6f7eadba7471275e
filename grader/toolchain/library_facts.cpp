#include "toolchain/library_facts.hpp"

#include <algorithm>

#include "score/technique.hpp"
#include "support/text.hpp"
#include "toolchain/elf_file.hpp"

namespace cugrade::toolchain {
namespace {

// Header-only code is inlined into kernels, where it leaves no symbol; but the PTX lists the files that its
// instructions came from.
void add_libraries_in_kernels(std::string_view bytes, std::set<std::string>& libraries) {
  constexpr std::string_view directive = "\n.file\t";
  for (std::size_t at = bytes.find(directive); at != std::string_view::npos;
       at = bytes.find(directive, at + 1)) {
    const std::string_view line = bytes.substr(at + 1, bytes.find('\n', at + 1) - at - 1);
    const auto library = library_of_header(line.substr(line.find('"') + 1));
    if (library) libraries.emplace(name_of(*library));
  }
}

/// "void lab::scale<float>(float*)" becomes "scale".
std::string own_name_in(const std::string& signature) {
  std::string name = replaced(signature, "(anonymous namespace)", "");
  name.resize(std::min(name.size(), name.find_first_of("<([")));
  return name.substr(name.find_last_of(": ") + 1);
}

constexpr std::string_view refused_by_the_sandbox[] = {
    "popen",    "system", "fork",    "vfork",    "posix_spawn", "posix_spawnp", "socket",  "connect",
    "chmod",    "chown",  "symlink", "link",     "getaddrinfo", "flock",        "lockf",   "mkfifo",
    "shm_open", "shmget", "utime",   "truncate", "setpriority", "getpwuid",     "getlogin"};

bool copies_unseen(std::string_view function) {
  constexpr std::string_view beginnings[] = {
      "cudaGraphAddMemcpyNode", "cudaGraphAddNode", "cudaMemcpyPeer", "cudaMemcpyToArray",
      "cudaMemcpyFromArray",    "cudaMemcpy3D",     "cudaMemcpyBatch"};
  return std::ranges::any_of(beginnings, [&](std::string_view start) { return function.starts_with(start); });
}

}  // namespace

LibraryFacts facts_about(const Path& library) {
  const ElfFile file(library);
  LibraryFacts facts;
  // The link keeps only the libraries that are called.
  for (const std::string& needed : file.needed_libraries()) {
    const bool from_nvidia = needed.starts_with("libcu") || needed.starts_with("libnv") ||
                             needed.starts_with("libnpp") || needed.starts_with("libnccl");
    if (from_nvidia && !needed.starts_with("libcudart."))
      facts.binary_libraries.insert(needed.substr(3, needed.find('.') - 3));
  }
  facts.libraries = facts.binary_libraries;
  if (facts.libraries.contains("cublasLt")) facts.libraries.insert("cublas");
  add_libraries_in_kernels(file.bytes(), facts.libraries);
  for (const FunctionSymbol& function : file.defined_functions()) {
    if (function.name.starts_with("_ZN6thrust")) facts.libraries.insert("thrust");
    const std::string signature = demangled(function.name);
    facts.function_names.insert(own_name_in(signature));
    if (function.exported) facts.functions.push_back(signature.substr(0, signature.find_first_of("([")));
  }
  facts.may_use_streams = facts.may_copy_unseen = !facts.binary_libraries.empty();
  for (const std::string& name : file.undefined_symbols()) {
    if (name.starts_with("cudaStreamCreate") || name.starts_with("cudaGraphLaunch") ||
        name.ends_with("_ptsz"))
      facts.may_use_streams = true;
    if (copies_unseen(name)) facts.may_copy_unseen = true;
    if (std::ranges::count(refused_by_the_sandbox, name) > 0) facts.refused_calls.insert(name);
  }
  constexpr std::string_view target = "\n.target sm_";
  if (const std::size_t at = file.bytes().find(target); at != std::string_view::npos)
    facts.architecture = std::atoi(std::string(file.bytes().substr(at + target.size(), 3)).c_str());
  return facts;
}

}  // namespace cugrade::toolchain
