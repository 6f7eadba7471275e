#include "classroom/example_class.hpp"

#include <fmt/core.h>

#include "classroom/pages/class_files.hpp"
#include "classroom/resources.hpp"
#include "grading/tally.hpp"
#include "rubric/course.hpp"
#include "sandbox/process.hpp"

namespace cugrade::classroom {
namespace {

Moment in_detroit(const std::string& time) {
  Calendar calendar;
  calendar.set_zone("America/Detroit");
  return calendar.read_moment(time);
}

CheckScore pretend_check(const Check& check, const std::string& source, bool has_card) {
  CheckScore score{
      .id = check.id, .kind = check.kind, .status = CheckStatus::passed, .max_score = check.points};
  if (check.kind == "manual" || (check.kind == "speed" && !has_card)) {
    score.status = CheckStatus::pending;
    score.pending = check.points;
    if (check.kind == "speed") score.figures["needs_gpu"] = 1;
    return score;
  }
  score.score = check.kind != "tests" ? check.points : std::atof(source.c_str());
  if (score.score == check.points) return score;
  score.status = score.score > 0 ? CheckStatus::partial : CheckStatus::failed;
  score.findings = {{.where = {"a.cu", 1},
                     .message = "a <b>sum</b> is wrong",
                     .hint = "Add.",
                     .staff_detail = "hidden input"}};
  return score;
}

}  // namespace

ExampleClass::ExampleClass() {
  write({{"course/starter/lab/a.cu", "starter"},
         {"course/roster.csv",
          "username,name,email,github\nann,Ann Roe,ann@school.example,ann-codes\nbob,Bob Poe,,\ncyd,Cyd "
          "Müller,,\n"}});
  set_course("");
  set_more_checks("");
  set_clock("2027-02-03 12:00");
  request_.course = path("course");
  request_.submissions = path("in");
  options_.grade = [this](const auto&... arguments) { return grade(arguments...); };
}

void ExampleClass::set_course(const std::string& more, const std::string& for_lab) const {
  write({{"course/course.yaml",
          "time_zone: America/Detroit\nroster: roster.csv\nlate: {percent_per_day: 10}\n"
          "assignments: {lab: {due: 2027-02-03, " +
              for_lab + "}}\n" + more}});
}

void ExampleClass::set_more_checks(const std::string& checks) const {
  write({{"course/assignments/lab/assignment.yaml",
          "title: Lab\nfiles: [a.cu]\nchecks: [{id: tests, kind: tests, points: 100}, " + checks + "]\n"}});
}

void ExampleClass::set_clock(const std::string& time) {
  request_.clock = [now = in_detroit(time)] { return now; };
}

void ExampleClass::commit(const std::string& folder, const FileSet& files, const std::string& date) const {
  write_files(path(folder), files);
  const sandbox::Outcome outcome = sandbox::run_trusted(
      {.arguments =
           {"sh", "-c",
            "git init -q && git add . && git -c user.name=s -c user.email=s@example.com commit -qm work"},
       .environment = {{"GIT_COMMITTER_DATE",
                        fmt::format("{} +0000", in_detroit(date).time_since_epoch().count())}},
       .folder = path(folder)});
  ASSERT_TRUE(outcome.succeeded()) << outcome.errors;
}

Score ExampleClass::grade(const Assignment& assignment, const submission::Snapshot& snapshot,
                          const checks::Settings& settings, const std::vector<CheckScore>& settled) {
  const std::lock_guard lock(mutex_);
  const std::string source = snapshot.usable() ? snapshot.files.at("a.cu") : "0";
  Score score{.assignment = assignment.name,
              .submission = {snapshot.commit, snapshot.digest},
              .environment = {.backend = settings.backend(),
                              .device = settings.card ? settings.card->name : "",
                              .seed = settings.seed},
              .findings = snapshot.findings};
  std::map<std::string, grading::Ruling> rulings;
  for (const Check& check : assignment.checks) {
    const auto known = std::find_if(settled.begin(), settled.end(),
                                    [&](const CheckScore& one) { return one.id == check.id; });
    if (known == settled.end()) checks_run_.push_back(source + ':' + check.id);
    score.checks.push_back(known != settled.end() ? *known
                                                  : pretend_check(check, source, settings.card.has_value()));
    const grading::Gate gate = grading::gate_of(
        check, [&](const std::string& id) -> const grading::Ruling& { return rulings.at(id); });
    rulings[check.id] = grading::pass_through(gate, grading::ruling_from(score.checks.back()).verdict);
    if (gate.state != grading::Gate::State::open && !ignores_needs_)
      score.checks.back() = grading::points_for(check, rulings[check.id]);
    score.score += score.checks.back().score;
    score.max_score += check.points;
  }
  if (meddle_) meddle_(score);
  return score;
}

void ExampleClass::run() {
  const Assignment assignment = Course(path("course")).load("lab");
  const Enrolment request = request_;
  request_.matches = request_.patches = request_.regrades = request_.releases = checks_run_ = {};
  folder().create();
  enrol(request, assignment, folder());
  move_to_version(version_, folder(), assignment, !options_.cards.empty());
  const Classroom classroom(folder());
  if (!options_.cards.empty()) folder().claim_card_model(options_.cards.front().name);
  const ScoreStore before(classroom);
  failures_ = grade_class(classroom, assignment, before,
                          work_left(classroom, assignment, before, !options_.cards.empty()), options_);
  const ScoreStore after(classroom);
  write_class_files(classroom, assignment, after, standings_of(classroom, after));
  changes_ = after.changes();
  after.remember();
}

ExampleClass::Grades ExampleClass::grades() const {
  const Classroom classroom(folder());
  Grades grades;
  for (const Standing& standing : standings_of(classroom, ScoreStore(classroom))) {
    grades[standing.handin->student->id] =
        standing.grade ? fmt::format("{:g}", *standing.grade) : std::string(name_of(standing.state));
  }
  return grades;
}

std::string ExampleClass::reason_for(const std::string& student) const {
  const Classroom classroom(folder());
  return standings_of(classroom, ScoreStore(classroom))
      .at(&classroom.handin_of(student) - classroom.handins().data())
      .reason;
}

std::vector<std::string> ExampleClass::unmatched() const {
  const Classroom classroom(folder());
  std::vector<std::string> handles;
  for (const Match* match : classroom.unmatched()) handles.push_back(match->handle);
  return handles;
}

std::string ExampleClass::gradebook(Gradebook kind) const {
  const Classroom classroom(folder());
  return for_gradebook(kind, classroom, standings_of(classroom, ScoreStore(classroom)));
}

}  // namespace cugrade::classroom
