#include "toolchain/supplied_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "support/digest.hpp"
#include "support/parallel.hpp"
#include "support/source_names.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/flags.hpp"

namespace cugrade::toolchain {
namespace {

// A cache entry holds one of the two.
constexpr const char* member_object = "object.o";
constexpr const char* member_errors = "errors.log";

}  // namespace

SuppliedLibrary::SuppliedLibrary(const CompileRequest& request, const Targets& targets, const Cache& cache)
    : request_(request), members_(request.library.size()) {
  parallel_for(members_.size(), usable_cores(),
               [&](std::size_t i) { members_[i] = compiled(request.library[i], targets, cache); });
}

SuppliedLibrary::Member SuppliedLibrary::compiled(const LibrarySource& source, const Targets& targets,
                                                  const Cache& cache) const {
  const CompileRequest alone{.files = source.includes_the_answer ? request_.files : request_.supplied,
                             .sources = {source.name},
                             .flags = request_.flags,
                             .card = targets.card,
                             .host_optimization = request_.host_optimization,
                             .limits = request_.limits,
                             .author = request_.author};
  const std::string key = fmt::format(
      "object {} {} {} {} {}", recipe_of(alone), targets.emulated.name(), targets.emulated_capability,
      targets.card ? targets.for_card.name() : "", Digest().add(alone.files).hex());
  const Path entry = cache.find_or_make(key, [&](const Path& folder) {
    try {
      write_files(folder, {{member_object, build_object(alone, targets, cache)}});
    } catch (const StepFailed& failure) {
      const sandbox::Outcome& outcome = failure.outcome;
      if (source.includes_the_answer || failure.stage == Stage::card_alone ||
          outcome.ending != sandbox::Ending::exited || !machine_fault_in(outcome.output).empty())
        throw;
      write_files(folder, {{member_errors, outcome.output}});
    }
  });
  if (exists(entry / member_errors))
    return {.source = source.name, .errors = read_file(entry / member_errors)};
  const ElfFile file(entry / member_object);
  return {source.name, entry / member_object, "", file.offered_symbols(), file.undefined_symbols()};
}

bool SuppliedLibrary::mentions(const Member& member, const std::string& function) const {
  const std::string& text = request_.files.at(member.source);
  return text.find(function + '(') != std::string::npos || text.find(function + " (") != std::string::npos;
}

const SuppliedLibrary::Member* SuppliedLibrary::holder_of_main() const {
  const auto has_main = [](const Member& member) { return member.defined.contains("main"); };
  return std::ranges::count_if(members_, has_main) == 1 ? &*std::ranges::find_if(members_, has_main)
                                                        : nullptr;
}

std::vector<Path> SuppliedLibrary::needed_by(const std::vector<Path>& objects) const {
  if (members_.empty()) return {};
  std::set<std::string> defined;
  std::vector<std::string> wanted;
  for (const Path& object : objects) {
    const ElfFile file(object);
    defined.merge(file.offered_symbols());
    for (std::string& name : file.undefined_symbols()) wanted.push_back(std::move(name));
  }
  std::vector<Path> needed;
  const auto take = [&](const Member& member) {
    if (member.object.empty() || std::ranges::count(needed, member.object) > 0) return;
    needed.push_back(member.object);
    defined.insert(member.defined.begin(), member.defined.end());
    wanted.insert(wanted.end(), member.undefined.begin(), member.undefined.end());
  };
  if (const Member* holder = holder_of_main(); holder != nullptr && !defined.contains("main")) take(*holder);
  // What device code calls in another file is not among the host's symbols.
  const bool links_device_code = read_flags(request_.flags).has_relocatable_device_code();
  for (const Member& member : members_) {
    if (links_device_code && is_cuda_source(member.source) && !member.defined.contains("main")) take(member);
  }
  while (!wanted.empty()) {
    const std::string name = std::move(wanted.back());
    wanted.pop_back();
    if (defined.contains(name)) continue;
    const auto holder =
        std::ranges::find_if(members_, [&](const Member& member) { return member.defined.contains(name); });
    if (holder != members_.end()) take(*holder);
  }
  return needed;
}

std::string SuppliedLibrary::errors_behind(const std::string& link_log) const {
  const std::regex missing(R"(undefined reference to `(?:\w+::)*(\w+))");
  std::string errors;
  for (const Member& member : members_) {
    const auto is_mentioned = [&](const std::smatch& name) { return mentions(member, name.str(1)); };
    if (!member.errors.empty() &&
        std::any_of(std::sregex_iterator(link_log.begin(), link_log.end(), missing), {}, is_mentioned))
      errors += member.errors;
  }
  return errors;
}

}  // namespace cugrade::toolchain
