#include "toolchain/precompiled_headers.hpp"

#include <fmt/core.h>

#include <mutex>

#include "support/digest.hpp"

namespace cugrade::toolchain {
namespace {

// g++ takes the second in place of the first if it suits the options, and else reads the text.
constexpr const char* header_name = "cugrade-runtime.h";
constexpr const char* precompiled_name = "cugrade-runtime.h.gch";

/// From the header's first line marker to the pragma that ends it. Empty if the text has another shape.
std::string_view runtime_headers_in(std::string_view text) {
  constexpr std::string_view ending = "/cuda_runtime.h\"\n#pragma GCC diagnostic pop\n";
  const std::size_t end = text.find(ending);
  if (end == std::string_view::npos) return {};
  const std::size_t start = text.rfind('\n', text.find("/cuda_runtime.h\"\n")) + 1;
  return text.substr(start, end + ending.size() - start);
}

bool was_seen_before(const std::string& key, const Cache& cache) {
  bool was_seen = true;
  cache.find_or_make("seen " + key, [&](const Path& /*folder*/) { was_seen = false; });
  return was_seen;
}

// In a folder with nothing of the student's, as others will use the result.
void precompile(const FileSet& header, const HostCompiler& compiler, const Path& entry) {
  const TemporaryFolder folder;
  write_files(folder.path(), header);
  if (compiler.run(
          fmt::format("{} -w -x c++-header {} -o {}", compiler.command, header_name, precompiled_name),
          folder.path()))
    copy_file(folder.path() / precompiled_name, entry / precompiled_name);
}

}  // namespace

void use_precompiled_headers(const Path& host_file, const HostCompiler& compiler, const Cache& cache) {
  std::string text = read_file(host_file);
  const std::string_view headers = runtime_headers_in(text);
  if (headers.empty()) return;
  const FileSet header = {{header_name, std::string(headers)}};
  // Also if they are not precompiled, so that the object file is the same either way.
  const Path folder = host_file.parent_path();
  text.erase(headers.data() - text.data(), headers.size());
  write_files(folder, {{host_file.filename(), fmt::format("#include \"{}\"\n{}", header_name, text)}});
  write_files(folder, header);

  const std::string key = "headers " + Digest().add(compiler.recipe).add(header).hex();
  if (!was_seen_before(key, cache)) return;
  std::optional<Path> entry = cache.find(key);
  if (!entry) {
    // Doing without is quicker than waiting for another thread to make them.
    static std::mutex making;
    if (const std::unique_lock lock(making, std::try_to_lock); lock)
      entry = cache.find_or_make(key, [&](const Path& draft) { precompile(header, compiler, draft); });
  }
  if (entry && exists(*entry / precompiled_name))
    copy_file(*entry / precompiled_name, folder / precompiled_name);
}

}  // namespace cugrade::toolchain
