#include "authoring/handout_course.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "checks/chosen_tests.hpp"
#include "checks/estimated_speed.hpp"
#include "feedback/endings.hpp"
#include "grading/build.hpp"
#include "rubric/programs.hpp"
#include "rubric/test_sources.hpp"
#include "runs/lent_files.hpp"
#include "runs/process_runner.hpp"
#include "runs/script.hpp"
#include "runs/test_files.hpp"
#include "runs/watched_runs.hpp"
#include "runs/worker.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::authoring {
namespace {

bool is_key(const YAML::Node& key, std::string_view name) {
  std::string spelling = lowercase(trimmed(key.Scalar()));
  std::replace(spelling.begin(), spelling.end(), '-', '_');
  return spelling == name;
}

std::vector<YAML::Node> items_under(const YAML::Node& mapping, std::string_view key) {
  for (const auto& entry : mapping) {
    if (!is_key(entry.first, key) || entry.second.IsNull()) continue;
    if (!entry.second.IsSequence()) return {entry.second};
    return {entry.second.begin(), entry.second.end()};
  }
  return {};
}

// A copy, because an anchor can make two checks share one node.
YAML::Node without_keys(const YAML::Node& mapping, std::initializer_list<std::string_view> keys) {
  YAML::Node copy(YAML::NodeType::Map);
  for (const auto& entry : mapping) {
    const bool is_dropped =
        std::ranges::any_of(keys, [&](std::string_view key) { return is_key(entry.first, key); });
    if (!is_dropped) copy[entry.first.Scalar()] = YAML::Clone(entry.second);
  }
  return copy;
}

class PublicCourse {
 public:
  PublicCourse(const Assignment& assignment, const checks::Settings& settings)
      : assignment_(assignment), settings_(settings), root_(assignment.folder.parent_path().parent_path()) {
    for (const auto* names : {&assignment.files, &assignment.supplied, &assignment.data}) {
      for (const std::string& name : *names) add_file(assignment.starter_folder / name);
    }
    for (const auto& [path, content] : test_sources_of(assignment, false)) add_file(path);
    files_[name_in_course(assignment.folder / "assignment.yaml")] = public_rubric();
  }

  const FileSet& files() const { return files_; }

 private:
  std::string name_in_course(const Path& path) const {
    return path.lexically_normal().lexically_relative(root_);
  }

  void add_file(const Path& path) {
    const std::string name = name_in_course(path);
    if (!is_regular_file(path))
      throw InputError(fmt::format("the handout needs {}, which does not exist", path.string()));
    if (!name.starts_with("assignments/") && !name.starts_with("starter/")) {
      throw InputError(fmt::format(
          "a public test needs {}, but only files below assignments/ and starter/ can go in a handout",
          name));
    }
    files_[name] = read_file(path);
  }

  // Written anew, which also leaves the staff's comments behind.
  std::string public_rubric() {
    const YAML::Node whole = YAML::Load(decoded_text(read_file(assignment_.folder / "assignment.yaml")));
    YAML::Node rubric = without_keys(whole, {"checks"});
    const std::vector<YAML::Node> entries = items_under(whole, "checks");
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Check& check = assignment_.checks.at(i);
      const TestSelection* selection = selection_of(check);
      const Assignment& program = program_of(assignment_, check);
      YAML::Node entry =
          selection != nullptr ? public_check(entries[i], *selection, program) : YAML::Clone(entries[i]);
      if (std::holds_alternative<SpeedSpec>(check.spec)) add_reference_estimates(entry, check.id, program);
      rubric["checks"].push_back(entry);
      if (const SmallRun* run = small_run_of(check)) {
        for (const auto& [name, path] : run->sources) add_file(path);
      }
    }
    return YAML::Dump(rubric) + '\n';
  }

  YAML::Node public_check(const YAML::Node& entry, const TestSelection& selection,
                          const Assignment& program) {
    YAML::Node check = without_keys(entry, {"cases", "withheld"});
    const std::vector<YAML::Node> cases = items_under(entry, "cases");
    if (!cases.empty()) check["cases"] = YAML::Node(YAML::NodeType::Sequence);
    for (const ProgramCase& program_case : selection.cases) {
      if (program_case.hidden) continue;
      check["cases"].push_back(
          public_case(entry_for(program_case, cases.at(program_case.entry)), program_case, program));
    }
    const auto compiled = [&] { return runs::compiled_tests(assignment_, settings_.cache); };
    const std::size_t withheld =
        selection.withheld +
        std::ranges::count(runs::select_tests(assignment_, selection, compiled), true, &runs::Test::hidden);
    if (withheld > 0) check["withheld"] = withheld;
    return check;
  }

  /// So that a student's estimate has something to be compared with.
  void add_reference_estimates(YAML::Node& entry, const std::string& id, const Assignment& program) const {
    checks::Settings settings = settings_;
    settings.card.reset();
    settings.public_only = true;
    runs::ProcessRunner runner({program, settings.cache, std::nullopt, settings.author,
                                []() -> Path { throw runs::Abandoned(); },
                                [&] { return grading::build_reference(program, settings); }});
    runs::Service service(runner, program, settings.threads);
    const checks::Context context{program, settings, service};
    const auto& spec = std::get<SpeedSpec>(std::ranges::find(program.checks, id, &Check::id)->spec);
    for (const runs::Test& test : checks::choose_tests(spec.selection, context).tests) {
      if (const std::optional<double> seconds = checks::reference_estimate(test, spec, context))
        entry["estimated_reference_ms"][test.name] = fmt::format("{:.6g}", 1e3 * *seconds);
    }
  }

  /// An entry with `for_each` becomes one for each match.
  YAML::Node entry_for(const ProgramCase& program_case, const YAML::Node& written) {
    if (program_case.for_each.empty()) return written;
    for (const auto& [name, path] : program_case.data) add_file(path);
    YAML::Node entry = without_keys(written, {"for_each"});
    entry["for_each"] = program_case.for_each;
    return entry;
  }

  /// A recorded case has copies, but `for_each` and `supplied` may still name the files.
  void add_contents(const ProgramCase& program_case, bool is_recorded) {
    for (const Content& content : contents_of(program_case)) {
      if (content.file.empty()) continue;
      if (!is_recorded || !program_case.for_each.empty() ||
          is_within(content.file, assignment_.starter_folder))
        add_file(content.file);
    }
  }

  YAML::Node public_case(const YAML::Node& entry, const ProgramCase& program_case,
                         const Assignment& program) {
    const auto ask_reference = [&](const testkit::RunProgram& request, const runs::ReferenceHost& host) {
      try {
        return reference_on(request.input, program_case, program, host.value());
      } catch (const InputError& error) {
        // A case can do without the runs that look for times.
        if (host.value().trace) throw runs::EndTest{.pending = error.what()};
        throw;
      }
    };
    // A large one could be neither run here nor carried.
    const auto recorded =
        program_case.large ? std::nullopt
                           : runs::with_recorded_answer(program_case, program, settings_.seed, ask_reference);
    add_contents(program_case, recorded.has_value());
    return recorded ? recorded_case(entry, *recorded) : YAML::Clone(entry);
  }

  YAML::Node recorded_case(const YAML::Node& entry, const ProgramCase& recorded) {
    const Path folder = fmt::format("recorded/{}", ++recorded_cases_);
    const auto stored = [&](const Path& name, const Content& content) {
      files_[name_in_course(assignment_.folder / folder / name)] = content.text;
      return std::map<std::string, std::string>{{"file", folder / name}};
    };
    YAML::Node node = without_keys(
        entry, {"input", "files", "output", "output_files", "times_marked", "uploads", "downloads"});
    if (recorded.times_marked) node["times_marked"] = true;
    if (!recorded.input.text.empty()) node["input"] = stored("input.txt", recorded.input);
    for (const auto& [name, content] : recorded.files)
      node["files"][name] = stored("given" / Path(name), content);
    if (recorded.output) node["output"] = stored("output.txt", *recorded.output);
    for (const auto& [name, content] : recorded.output_files) {
      node["output_files"][name] = stored("expected" / Path(name), content.value());
    }
    const auto store_arrays = [&](const std::string& key, const std::vector<CaseArray>& arrays) {
      for (std::size_t i = 0; i < arrays.size(); ++i) {
        YAML::Node array(stored(fmt::format("{}/{}.txt", key, i + 1), arrays[i].values));
        array["count"] = arrays[i].count;
        array["columns"] = arrays[i].columns;
        array["type"] = std::string(name_of(arrays[i].type));
        node[key].push_back(array);
      }
    };
    store_arrays("uploads", recorded.uploads);
    store_arrays("downloads", recorded.downloads);
    return node;
  }

  testkit::Answer reference_on(const protocol::ProgramInput& input, const ProgramCase& program_case,
                               const Assignment& program, const protocol::Experiment& experiment) const {
    const auto reference = grading::build_reference(program, settings_);
    if (!reference)
      throw InputError(fmt::format("case '{}' expects the reference's output, and there is no reference",
                                   program_case.name));
    const runs::Options options{.experiment = experiment,
                                .limits = program.limits,
                                .author = sandbox::Author::user,
                                .lent = runs::data_of(program)};
    const runs::WatchedRun watched =
        runs::WatchedRuns().run(input, [&](std::initializer_list<int> files, bool replaces) {
          return runs::Worker(replaces ? runs::with_room_to_flood(options) : options, input)
              .run_main(*reference, {}, files);
        });
    if (watched.end)
      throw InputError(fmt::format(
          "in case '{}', with the reference, {}", program_case.name,
          watched.end->pending.empty() ? watched.end->failure.finding.message : watched.end->pending));
    const runs::Execution& run = watched.execution;
    if (run.outcome.ending != sandbox::Ending::exited ||
        run.outcome.exit_code != static_cast<int>(program_case.exit_status)) {
      throw InputError(
          fmt::format("in case '{}' the reference {}", program_case.name, feedback::describe(run.outcome)));
    }
    return {.output = run.outcome.output, .files = run.files, .arrays = run.arrays};
  }

  const Assignment& assignment_;
  const checks::Settings& settings_;
  Path root_;
  FileSet files_;
  int recorded_cases_ = 0;
};

}  // namespace

FileSet public_course(const Assignment& assignment, const checks::Settings& settings) {
  return PublicCourse(assignment, settings).files();
}

}  // namespace cugrade::authoring
