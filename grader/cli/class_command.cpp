#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <set>

#include "classroom/grader_version.hpp"
#include "classroom/intake/enrol.hpp"
#include "classroom/pages/class_files.hpp"
#include "classroom/pages/class_summary.hpp"
#include "classroom/resources.hpp"
#include "classroom/run.hpp"
#include "classroom/slurm.hpp"
#include "cli/shared_options.hpp"
#include "grading/grade.hpp"
#include "report/status_line.hpp"
#include "sandbox/mechanism.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/installation.hpp"

namespace cugrade::cli {
namespace {

using classroom::Classroom;
using classroom::Handin;

/// On a shared node, people at their keyboards come first.
constexpr int shared_node_niceness = 5;

struct ClassOptions : SharedOptions {
  std::string assignment;
  std::string out;
  classroom::Enrolment enrolment;
  std::size_t jobs = 0;
  bool collect_only = false;
  bool change_card = false;
  bool slurm = false;
  std::optional<std::size_t> slurm_task;
};

/// The bar goes when the last copy of the function does.
classroom::Progress progress_bar(std::string_view activity) {
  return [activity, line = std::make_shared<report::StatusLine>(), start = std::chrono::steady_clock::now()](
             std::size_t done, std::size_t total) {
    line->show(classroom::progress_text(activity, done, total, std::chrono::steady_clock::now() - start));
  };
}

/// A class keeps its course until --course names another, whatever folder the command is run from.
Course course_for(const ClassOptions& options) {
  const classroom::ClassFolder folder(options.out);
  if (!options.course_folder.empty()) return Course(options.course_folder);
  const std::optional<Course> nearest = Course::nearest_to(present_folder());
  if (!folder.has_record()) {
    if (nearest) return *nearest;
    throw InputError(
        fmt::format("this folder is in no course; name yours with --course DIR (the example course is {})",
                    toolchain::installation().example_course.string()));
  }
  const classroom::ClassRecord record = folder.load();
  if (record.course_is_at_hand() && (!nearest || is_same_place(nearest->root(), record.course)))
    return Course(record.course);
  throw InputError(fmt::format("{} was graded with the course in {}, {}; name the one to use with --course",
                               options.out, record.course,
                               record.course_is_at_hand()
                                   ? "but this folder is in " + nearest->root().string()
                                   : "which cannot be read now"));
}

class ClassCommand {
 public:
  explicit ClassCommand(const ClassOptions& options)
      : options_(options),
        course_(course_for(options)),
        assignment_(course_.load(options.assignment)),
        folder_(options.out) {}

  int run() {
    fmt::print(stderr, "Course: {}\n", printable(course_.root().string()));
    if (!machine_.is_allocated) std::ignore = nice(shared_node_niceness);
    if (!options_.enrolment.submissions.empty()) folder_.create();
    if (options_.enrolment.submissions.empty()) folder_.load();
    folder_.share_as_the_folder_is();
    const Descriptor lock = folder_.try_lock();
    if (!lock) throw InputError(fmt::format("another cugrade is at work in {}", options_.out));
    if (job_.is_active()) {
      if (!options_.slurm)
        throw InputError("a Slurm job is grading this class; add --slurm to wait for it, or scancel it");
      fmt::print(stderr, "Waiting for the Slurm job that is grading this class.\n");
      job_.wait(progress_bar("Grading on Slurm"));
    }
    job_.mark_gathered();
    folder_.sweep();
    collect();
    if (options_.change_card) folder_.forget_card_model();
    if (!options_.collect_only) settle_version();
    const Classroom classroom(folder_);
    if (!options_.collect_only)
      options_.slurm ? grade_on_slurm(classroom) : grade_here(classroom, std::nullopt);
    return gather(classroom);
  }

  /// The last task to end gathers the class, unless the command that submitted the job still waits to.
  int run_slurm_task(std::size_t task) {
    folder_.share_as_the_folder_is();
    const Classroom classroom(folder_);
    if (classroom.record().rubric_digest != classroom::rubric_digest_of(assignment_)) {
      throw InputError("the assignment has changed since this job was submitted; run `cugrade class` again");
    }
    if (classroom.record().graded_by != classroom::grader_version())
      throw InputError("cugrade has changed since this job was submitted; run `cugrade class` again");
    const std::vector<std::string> students = job_.students_of_task(task);
    grade_here(classroom, std::set(students.begin(), students.end()));
    job_.mark_finished(task);
    const Descriptor lock = job_.unfinished_tasks().empty() ? folder_.try_lock() : Descriptor();
    return lock ? gather(classroom) : report_failures();
  }

 private:
  std::size_t jobs_for(const std::vector<classroom::CardState>& cards) const {
    return options_.jobs > 0 ? options_.jobs : polite_jobs(machine_, cards);
  }

  void collect() const {
    classroom::Enrolment enrolment = options_.enrolment;
    enrolment.course = course_.root();
    enrolment.seed = options_.seed;
    enrolment.threads = jobs_for({});
    enrolment.progress = progress_bar("Collecting");
    enrol(enrolment, assignment_, folder_);
  }

  void settle_version() const {
    const std::string version = classroom::grader_version(), earlier = folder_.load().graded_by;
    if (earlier == version) return;
    const bool has_card = options_.slurm ? options_.backend != "cpu" : !usable_cards().empty();
    const std::string origin =
        "The scores so far are from cugrade " + (earlier.empty() ? "0.1.0" : printable(earlier));
    if (move_to_version(version, folder_, assignment_, has_card)) {
      fmt::print(stderr, "{}, so {} grades everyone again.\n", origin, version);
    } else if (folder_.load().graded_by != version && exists(folder_.root() / "scores")) {
      fmt::print(stderr, "{}, and stand. With --regrade all, {} grades everyone again.\n", origin, version);
    }
  }

  std::vector<classroom::CardState> usable_cards() const {
    std::vector<classroom::CardState> usable;
    if (!options_.card()) return usable;
    for (const toolchain::Card& card : toolchain::cards()) {
      if (toolchain::why_unusable(card)) continue;
      usable.push_back({card, toolchain::load_of(card)});
      if (const auto why = toolchain::why_exclusive(card)) fmt::print(stderr, "{}\n", *why);
    }
    return usable;
  }

  void grade_here(const Classroom& classroom, const std::optional<std::set<std::string>>& only) {
    std::vector<classroom::CardState> cards = usable_cards();
    const auto work_in = [&](const classroom::ScoreStore& scores) {
      std::vector<const Handin*> work = work_left(classroom, assignment_, scores, !cards.empty());
      if (only) std::erase_if(work, [&](const Handin* handin) { return !only->contains(handin->owner); });
      return work;
    };
    // A class that is done needs no card of any model.
    if (!folder_.card_model().empty() && work_in(classroom::ScoreStore(classroom)).empty()) return;
    sandbox::require_mechanism();
    sandbox::require_hidden({course_.root(), folder_.root(), options_.enrolment.submissions});
    const auto is_speed = [](const Check& check) { return check.kind == "speed"; };
    cards = choose_cards(cards, folder_,
                         std::any_of(assignment_.checks.begin(), assignment_.checks.end(), is_speed));
    classroom::RunOptions run{.grade = grading::grade,
                              .build_ahead = grading::build_ahead,
                              .jobs = jobs_for(cards),
                              .progress = progress_bar("Grading")};
    for (const classroom::CardState& state : cards) run.cards.push_back(state.card);
    const classroom::ScoreStore scores(classroom);
    const std::vector<const Handin*> work = work_in(scores);
    // A card that came free since `settle_version` must not add this version's scores to another's.
    if (classroom.record().graded_by != classroom::grader_version()) return;
    graded_now_ = work.size();
    fmt::print(stderr, "Grading {} on {}, {} at a time.\n", counted(work.size(), "submission"),
               cards.empty() ? "the CPU" : counted(cards.size(), "card"), run.jobs);
    failures_ = grade_class(classroom, assignment_, scores, work, run);
  }

  void grade_on_slurm(const Classroom& classroom) {
    const classroom::ScoreStore scores(classroom);
    std::vector<std::string> students;
    // Only a task can tell whether it has a card, and if not it leaves at once what needs one.
    const bool may_have_card = options_.backend != "cpu";
    for (const Handin* handin : work_left(classroom, assignment_, scores, may_have_card))
      students.push_back(handin->owner);
    if (students.empty()) return;
    graded_now_ = students.size();
    std::vector<std::string> command = {std::filesystem::read_symlink("/proc/self/exe"), "class",
                                        assignment_.name};
    command.insert(command.end(),
                   {"--out", folder_.root(), "--course", course_.root(), "--backend", options_.backend,
                    "--jobs", std::to_string(options_.jobs), "--slurm-task"});
    const std::string id = job_.submit(students, command, classroom.settings().slurm);
    fmt::print(stderr, "Slurm job {} is grading {}. It goes on if you stop this command.\n", id,
               counted(students.size(), "submission"));
    job_.wait(progress_bar("Grading on Slurm"));
    job_.mark_gathered();
    for (const std::size_t task : job_.unfinished_tasks()) {
      failures_.push_back(
          fmt::format("task {1} did not finish; see {2}/{0}_{1}.log", id, task, job_.log_folder().string()));
    }
    if (failures_.empty()) note_ungraded(classroom, students);
  }

  void note_ungraded(const Classroom& classroom, const std::vector<std::string>& students) {
    const classroom::ScoreStore scores(classroom);
    for (const std::string& student : students) {
      const classroom::Totals* totals = scores.current(classroom.handin_of(student));
      if (totals != nullptr && totals->error.empty()) continue;
      failures_.push_back(
          fmt::format("{}: not graded; see the logs in {}", student, job_.log_folder().string()));
    }
  }

  int gather(const Classroom& classroom) const {
    const classroom::ScoreStore scores(classroom);
    const auto standings = standings_of(classroom, scores);
    classroom::write_class_files(classroom, assignment_, scores, standings);
    write_all(STDOUT_FILENO,
              options_.wants_yaml()
                  ? classroom::class_yaml(classroom, standings, scores.changes(), graded_now_)
                  : classroom::changes_summary(scores.changes()) +
                        classroom::class_summary(classroom, standings) +
                        fmt::format("Report: {}\n", (Path(options_.out) / "report.html").string()));
    // Last, so that a run that is stopped before this lists the same changes again.
    scores.remember();
    return report_failures();
  }

  int report_failures() const {
    if (failures_.empty()) return exit_done;
    fmt::print(stderr, "cugrade: some work is left, which the same command will take up:\n");
    for (const std::string& failure : failures_) fmt::print(stderr, "    {}\n", printable(failure));
    return exit_grader_failed;
  }

  const ClassOptions& options_;
  const Course course_;
  const Assignment assignment_;
  const classroom::ClassFolder folder_;
  const classroom::SlurmJob job_{folder_};
  const Machine machine_ = Machine::here();
  std::size_t graded_now_ = 0;
  std::vector<std::string> failures_;
};

}  // namespace

Action class_command(CLI::App& command) {
  const auto options = std::make_shared<ClassOptions>();
  classroom::Enrolment& enrolment = options->enrolment;
  const auto add_repeatable = [&](const char* name, std::vector<std::string>& values, const char* form,
                                  const char* help) {
    command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  };
  command.add_option("assignment", options->assignment, "Its name, as `cugrade list` shows it")->required();
  auto* submissions = command.add_option_function<std::string>(
      "submissions", [&](const std::string& path) { enrolment.submissions = path; },
      "A folder of folders or clones, D2L's, Canvas's or Blackboard's download, or a roster with git URLs "
      "(default: what is already collected)");
  command.add_option("--out", options->out, "The class folder, for scores, feedback and the report")
      ->required()
      ->type_name("DIR");
  command
      .add_option_function<std::string>(
          "--roster", [&](const std::string& path) { enrolment.roster = path; },
          "A CSV of the students (default: course.yaml's)")
      ->type_name("FILE");
  add_repeatable("--match", enrolment.matches, "NAME=STUDENT",
                 "Say whose a submission is, or NAME=ignore; it is remembered");
  add_repeatable("--patch", enrolment.patches, "STUDENT=PATH",
                 "Grade a corrected copy instead; STUDENT= undoes it");
  add_repeatable("--regrade", enrolment.regrades, "STUDENT",
                 "Grade a student, or all, afresh though nothing changed");
  add_repeatable("--release", enrolment.releases, "STUDENT",
                 "Accept the grade of a student, or all, whom the last run held with a question");
  auto* collect_only =
      command.add_flag("--collect-only", options->collect_only, "Record what is there now, as at a deadline");
  command.add_flag("--forget-earlier", enrolment.forget_earlier, "Drop what earlier runs collected")
      ->needs(submissions);
  command.add_flag("--change-card", options->change_card,
                   "Time everyone again on this machine's model of card");
  command.add_flag("--slurm", options->slurm, "Grade in a Slurm job array")->excludes(collect_only);
  command.add_option("--slurm-task", options->slurm_task)->group("");
  command
      .add_option("-j,--jobs", options->jobs,
                  "Submissions at a time (default: by the idle or allocated cores)")
      ->check(CLI::Range(0, 1024).description(""))
      ->each(SharedOptions::limit_threads);
  options->declare_course(command);
  command.get_option("--course")
      ->description("The course (default: the class's own, else the nearest upward)");
  options->declare_backend(command);
  options->declare_seed(command);
  options->declare_format(command);
  command.footer(
      "The same command again does only what is left or has changed.\n\n"
      "Examples:\n"
      "  cugrade class vector-add download.zip --roster roster.csv --out graded/lab2\n"
      "  cugrade class vector-add --out graded/lab2 --match 'Jane Doe=doejane1'\n"
      "  cugrade class vector-add clones/ --out graded/lab2 --slurm");
  return [options] {
    ClassCommand run(*options);
    return options->slurm_task ? run.run_slurm_task(*options->slurm_task) : run.run();
  };
}

}  // namespace cugrade::cli
