#include "debugging/race_picture.hpp"

#include "feedback/fact_words.hpp"
#include "feedback/names.hpp"
#include "support/text.hpp"

namespace cugrade::debugging {
namespace {

constexpr const char* race_deeds[] = {"reads it", "writes it", "updates it"};

/// By fact::Race::Pattern.
constexpr const char* race_gaps[] = {
    "nothing waits for the copy",
    "these atomics hold only within a block",
    "no __threadfence() between them",
    "no __threadfence() at the lock",
    "nothing makes the new value visible",
    "either write can come last",
    "blocks run in any order",
    "not atomic, so one update can be lost",
    "no __syncwarp() or __syncthreads() between them",
    "no __syncthreads() between them",
};

std::string_view code_at(const FileSet& sources, const SourceLine& where) {
  const auto file = sources.find(where.file);
  if (file == sources.end() || where.line <= 0) return "";
  const std::vector<std::string_view> lines = lines_of(file->second);
  return std::size_t(where.line) > lines.size() ? "" : trimmed(lines[where.line - 1]);
}

/// Then the race is with the loop's next round, and the lower line is meant to come first.
bool has_a_barrier_between(const SourceLine& upper, const SourceLine& lower, const FileSet& sources) {
  for (SourceLine line = upper;
       line.file == lower.file && line.line < lower.line && line.line < upper.line + 200; ++line.line) {
    const std::string_view text = code_at(sources, line), code = text.substr(0, text.find("//"));
    if (code.find("__sync") != std::string_view::npos || code.find("sync()") != std::string_view::npos)
      return true;
  }
  return false;
}

}  // namespace

std::optional<RacePicture> race_picture_of(const protocol::Fact& fact, const FileSet& sources) {
  const auto* race = std::get_if<fact::Race>(&fact.what);
  if (race == nullptr) return std::nullopt;
  const auto side = [&](const fact::Thread& thread, fact::Access access, const SourceLine& where) {
    return RacePicture::Side{feedback::thread_name(thread), feedback::row_for(access, race_deeds), where,
                             std::string(code_at(sources, where))};
  };
  RacePicture picture{feedback::element_name(race->element),
                      {side(race->other_thread, race->other_access, race->other_line),
                       side(race->thread, race->access, fact.where)},
                      feedback::row_for(race->pattern, race_gaps)};
  auto& [first, second] = picture.sides;
  if (race->pattern == fact::Race::Pattern::copy_in_flight) {
    first.deed = "starts the copy";
    return picture;
  }
  if (second.where.line < first.where.line) std::swap(first, second);
  if (has_a_barrier_between(first.where, second.where, sources)) std::swap(first, second);
  return picture;
}

}  // namespace cugrade::debugging
