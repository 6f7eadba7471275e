#include "runs/kept_records.hpp"

#include <fmt/core.h>

#include "protocol/wire.hpp"
#include "rubric/case_files.hpp"
#include "runs/emulated/budget.hpp"
#include "runs/emulated/large.hpp"
#include "runs/lent_files.hpp"
#include "toolchain/installation.hpp"

namespace cugrade::runs {
namespace {

/// All that a record which passed can hold.
struct KeptExecution {
  Execution execution;

  static auto members(auto& self) {
    auto& kept = self.execution;
    return std::tie(kept.outcome.exit_code, kept.outcome.output, kept.outcome.errors, kept.outcome.seconds,
                    kept.files, kept.report, kept.tool_log, kept.arrays);
  }
};

struct KeptRecord {
  Record record;
  std::vector<KeptExecution> executions;
  bool is_too_large = false;

  static auto members(auto& self) {
    return std::tie(self.executions, self.record.large, self.record.ran_main, self.record.kernels,
                    self.is_too_large);
  }
};

/// These may lie in the starter.
LentFiles data_behind(const Spec& spec, const Assignment& assignment) {
  LentFiles files = data_of(assignment);
  if (spec.main) files.insert(spec.main->lent.begin(), spec.main->lent.end());
  if (const ProgramCase* const program_case = spec.test.program_case) {
    files.insert(program_case->data.begin(), program_case->data.end());
    for (const Content& content : contents_of(*program_case)) files[content.file] = content.file;
  }
  return files;
}

// A test may read any file of the assignment, and another build of cugrade may count differently.
std::string key_of(const Spec& spec, const Stage& stage) {
  const Setup& setup = stage.setup();
  const Limits& limits = setup.assignment.limits;
  return fmt::format("record {} {} {} {} {} {} {} {}", spec.key(),
                     stage.subject(spec.whose).library().string(),
                     spec.manner == Manner::emulated ? "" : setup.card->uuid, limits.seconds,
                     limits.memory_mb, stamp_of(setup.assignment.folder), toolchain::installation_stamp(),
                     stamp_of_all(data_behind(spec, setup.assignment)));
}

}  // namespace

Record kept_or_made(const Spec& spec, const Stage& stage, const std::function<Record()>& make) {
  constexpr const char* file_name = "record";
  try {
    const Path entry = stage.setup().cache.find_or_make(key_of(spec, stage), [&](const Path& folder) {
      KeptRecord kept{make()};
      kept.is_too_large = kept.record.large && (kept.record.needs_gpu || spent_budget(kept.record));
      if (!kept.record.passed() && !kept.is_too_large) throw std::move(kept);
      for (Execution& execution : kept.record.executions) kept.executions.push_back({std::move(execution)});
      write_files(folder, {{file_name, protocol::to_wire(kept)}});
    });
    KeptRecord kept = protocol::from_wire<KeptRecord>(read_file(entry / file_name)).value();
    if (kept.is_too_large) return left_to_a_card(spec.test);
    kept.record.test = spec.test;
    for (KeptExecution& part : kept.executions) kept.record.executions.push_back(std::move(part.execution));
    return std::move(kept.record);
  } catch (KeptRecord& not_kept) {
    return std::move(not_kept.record);
  }
}

}  // namespace cugrade::runs
