#include "authoring/mutants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace cugrade::authoring {
namespace {

using protocol::Mutation;
using protocol::MutationKind;

// Students cap a grid at about a thousand blocks, and forget the loop that must go with that.
constexpr int cap_of_a_row = 1024;
constexpr int cap_of_a_side = 32;

/// One site in one test.
struct Sighting {
  std::size_t test = 0;
  const protocol::SurveyedLaunch* launch = nullptr;
  /// The launch, if the answer makes it; else the kernel.
  SourceLine where;
  bool is_launched_by_answer = false;
  bool has_input = true;
};

using Sightings = std::vector<Sighting>;

template <class Item>
void add_if_new(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

Sightings sightings_in(const std::vector<TestSurvey>& surveys, const FileSet& answer,
                       const LineOfStack& line_of) {
  Sightings sightings;
  for (std::size_t test = 0; test < surveys.size(); ++test) {
    for (const protocol::SurveyedLaunch& launch : surveys[test].launches) {
      const SourceLine caller = line_of(launch.site.stack);
      const bool is_own = answer.contains(caller.file);
      const bool has_own_code = std::ranges::any_of(
          launch.in_code, [&](const Mutation& mutation) { return answer.contains(mutation.where.file); });
      if (is_own || answer.contains(launch.definition.file)) {
        sightings.push_back(
            {test, &launch, is_own ? caller : launch.definition, is_own, surveys[test].has_input});
      } else if (has_own_code) {
        sightings.push_back({test, &launch, {}, false, surveys[test].has_input});
      }
    }
  }
  return sightings;
}

Mutant of_launches(MutationKind kind, const Sightings& sightings) {
  Mutant mutant{{.kind = kind}, sightings.back().where};
  for (const Sighting& sighting : sightings) {
    add_if_new(mutant.mutation.sites, sighting.launch->site);
    add_if_new(mutant.tests, sighting.test);
  }
  return mutant;
}

/// `sightings` are all of one kernel.
void add_grid_mutants(const Sightings& sightings, int axis, std::vector<Mutant>& mutants) {
  const auto seen = [&](const Sighting& sighting) { return sighting.launch->axes[axis]; };
  const auto blocks = [&](const Sighting& sighting) { return seen(sighting).most_blocks; };
  const auto [narrowest, widest] = std::ranges::minmax(sightings, {}, blocks);
  if (!seen(widest).needs_every_block) return;
  const bool follows_the_input =
      blocks(narrowest) != blocks(widest) || std::ranges::any_of(sightings, [&](const Sighting& sighting) {
        return sighting.has_input && (seen(sighting).was_divided_evenly || seen(sighting).was_rounded_up);
      });
  const auto add = [&](MutationKind kind, int amount, const auto& is_changed) -> Mutant& {
    Mutant mutant = of_launches(kind, sightings);
    mutant.mutation.amount = amount;
    mutant.mutation.axis = axis;
    mutant.where = widest.where;
    mutant.most_blocks = blocks(widest);
    mutant.tests.clear();
    for (const Sighting& sighting : sightings) {
      if (is_changed(seen(sighting))) add_if_new(mutant.tests, sighting.test);
    }
    return mutants.emplace_back(std::move(mutant));
  };
  // Where the grid is not the student's, the like mistake is to forget blockIdx.
  const bool is_a_row =
      std::ranges::count(widest.launch->axes, true, &protocol::GridAxis::needs_every_block) == 1;
  const std::uint32_t cap = !widest.is_launched_by_answer ? 1 : is_a_row ? cap_of_a_row : cap_of_a_side;
  if (follows_the_input || blocks(widest) > cap)
    add(MutationKind::grid_capped, cap,
        [&](const protocol::GridAxis& grid) { return grid.most_blocks > cap; });
  if (!widest.is_launched_by_answer) return;
  Mutant& rounded = add(MutationKind::grid_rounded_down, 0, [](const protocol::GridAxis& grid) {
    return grid.was_rounded_up || (!grid.was_divided_evenly && grid.most_blocks > 1);
  });
  if (rounded.tests.empty() && follows_the_input) rounded.guarded = rounded.mutation.sites;
}

/// Whether the tests leave the kernel no spare thread in some direction, so that its bounds lie idle.
bool always_fills_its_blocks(const std::string& kernel, const Sightings& sightings) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    bool was_filled = false;
    for (const Sighting& sighting : sightings) {
      const protocol::GridAxis& grid = sighting.launch->axes[axis];
      if (sighting.launch->site.kernel != kernel || !grid.needs_every_block) continue;
      if (grid.was_rounded_up) return false;
      was_filled |= sighting.has_input;
    }
    return was_filled;
  });
}

void add_code_mutants(const Sightings& sightings, const FileSet& answer, std::vector<Mutant>& mutants) {
  for (const Sighting& sighting : sightings) {
    const bool is_filled = always_fills_its_blocks(sighting.launch->site.kernel, sightings);
    for (const Mutation& mutation : sighting.launch->in_code) {
      if (!answer.contains(mutation.where.file)) continue;
      auto known = std::ranges::find(mutants, mutation, &Mutant::mutation);
      if (known == mutants.end()) known = mutants.insert(known, {mutation, mutation.where});
      add_if_new(known->tests, sighting.test);
      if (mutation.kind == MutationKind::bound_off_by_one && is_filled)
        add_if_new(known->guarded, sighting.launch->site);
    }
  }
}

std::string mistake_in(const Mutation& mutation) {
  const char axis = "xyz"[mutation.axis];
  switch (mutation.kind) {
    case MutationKind::outputs_zeroed:
      return "kernels that write only zeros";
    case MutationKind::launch_skipped:
      return "skipping this launch";
    case MutationKind::grid_capped:
      if (mutation.amount == 1) return fmt::format("a kernel that ignores blockIdx.{}", axis);
      return fmt::format("a grid capped at {} blocks in {}", mutation.amount, axis);
    case MutationKind::grid_rounded_down:
      return fmt::format("a grid rounded down in {}", axis);
    case MutationKind::barrier_dropped:
      return "dropping this barrier";
    case MutationKind::bound_off_by_one:
      return "a bound here that is off by one";
    case MutationKind::atomic_made_plain:
      return "a plain load and store in place of this atomic";
    case MutationKind::precision_lowered:
      return fmt::format("a result cut to {} precision", mutation.amount == 32 ? "half" : "single");
  }
  return "";
}

std::string remedy_for(const Mutant& survivor, const Evidence& evidence) {
  const Mutation& mutation = survivor.mutation;
  if (evidence.kind == Evidence::Kind::fault) {
    return fmt::format(
        "The checkers find a fault ({}) in {}. Add a safety check that runs that test and charges it.",
        name_of(evidence.fault), evidence.test);
  }
  if (evidence.kind == Evidence::Kind::other_size && mutation.kind == MutationKind::grid_capped) {
    return fmt::format("No test needs more than {}. Add a test that needs over {}.", survivor.most_blocks,
                       mutation.amount);
  }
  if (evidence.kind == Evidence::Kind::other_size)
    return "Every test fills its last block. Add a test whose size is no multiple of the block's.";
  const bool is_about_values =
      mutation.kind == MutationKind::outputs_zeroed || mutation.kind == MutationKind::precision_lowered;
  return fmt::format("The test {} gets other results, and still passes. Add one that {}.", evidence.test,
                     is_about_values
                         ? "compares them with a tighter tolerance"
                         : "compares every result, the first and last too, with a tight tolerance");
}

}  // namespace

std::vector<Mutant> mutants_for(const std::vector<TestSurvey>& surveys, const FileSet& answer,
                                const LineOfStack& line_of) {
  const Sightings sightings = sightings_in(surveys, answer, line_of);
  Sightings placed;
  std::map<std::pair<std::string, int>, Sightings> by_line;
  std::map<std::string, Sightings> by_kernel;
  for (const Sighting& sighting : sightings) {
    if (sighting.where.line == 0) continue;
    placed.push_back(sighting);
    by_line[{sighting.where.file, sighting.where.line}].push_back(sighting);
    if (sighting.launch->definition.line != 0) by_kernel[sighting.launch->site.kernel].push_back(sighting);
  }
  std::vector<Mutant> mutants;
  if (!placed.empty()) mutants.push_back(of_launches(MutationKind::outputs_zeroed, placed));
  for (const auto& [line, group] : by_line)
    mutants.push_back(of_launches(MutationKind::launch_skipped, group));
  for (const auto& [kernel, group] : by_kernel) {
    for (int axis = 0; axis < 3; ++axis) add_grid_mutants(group, axis, mutants);
  }
  add_code_mutants(sightings, answer, mutants);
  return mutants;
}

std::string advice_on(const Mutant& survivor, const Evidence& evidence) {
  return fmt::format("full marks for {}. {}", mistake_in(survivor.mutation), remedy_for(survivor, evidence));
}

}  // namespace cugrade::authoring
