// A whole-program case from the rubric, played like a test.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "feedback/run_notes.hpp"
#include "runs/case_arrays.hpp"
#include "runs/case_times.hpp"
#include "runs/script.hpp"
#include "support/decoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "testkit/compare_text.hpp"
#include "testkit/numbers.hpp"

namespace cugrade::runs {

using namespace testkit;

namespace {

bool has_timing(std::string_view text) { return std::ranges::any_of(lines_of(text), looks_like_timing); }

class CaseScript : public Script {
 public:
  CaseScript(const ProgramCase& program_case, const Assignment& assignment, std::uint64_t seed,
             AskReference ask_reference)
      : case_(program_case),
        folder_(assignment.folder),
        random_(seed),
        ask_reference_(std::move(ask_reference)) {}

  bool is_large() override { return case_.large; }

  Opening opening() override {
    if (!request_) {
      request_ = RunProgram{{case_.arguments, text_of(case_.input)}, case_.exit_status != 0};
      request_->input.lent = case_.data;
      // A program that is to write a file must not find a read-only one in its way.
      for (const auto& [name, content] : case_.output_files) request_->input.lent[name] = "";
      for (const auto& [name, content] : case_.files) request_->input.files[name] = text_of(content);
      add_arrays(request_->input.arrays);
    }
    return {.program = &*request_};
  }

  void play(Session& session) override {
    session.in_any_arrangement([&] {
      const Answer found = session.run(*opening().program);
      if (!case_.downloads.empty()) judge_downloads(found, session);
      if (compares_text()) judge_text(found, session);
    });
  }

  void judge_downloads(const Answer& found, Session& session) {
    auto* const shown = session.transcript ? &session.transcript->exchanges.back().comparisons : nullptr;
    const auto failure = compare_downloads(case_, request_->input, found.arrays, expected_downloads(), shown);
    if (failure) throw EndTest{session.placed(*failure)};
  }

  void judge_text(const Answer& found, Session& session) {
    const RunProgram& request = *opening().program;
    const bool needs_the_card = case_.large || (session.is_on_card() && depends_on_the_card());
    const Expected expected = expected_on(needs_the_card ? ReferenceHost() : protocol::Experiment());
    const auto require = [&](const std::optional<TestFinding>& failure) {
      if (failure) throw EndTest{session.placed(*failure)};
    };
    if (!request.input.is_watched() && static_cast<std::size_t>(found.status) != case_.exit_status)
      require(feedback::wrong_exit_status(found.status, case_.exit_status));
    FileSet files = found.files;
    files.insert(request.input.files.begin(), request.input.files.end());
    const std::optional<TestFinding> failure = difference(found.output, files, expected);
    if (session.transcript) transcribe(found.output, files, expected, *session.transcript);
    if (failure && times().is_in_doubt() &&
        !compare(found.output, files, times().marked(expected, Guess::all_but_bare_integers))) {
      throw EndTest{.pending = feedback::notes::may_be_a_time};
    }
    require(failure);
  }

  /// As when the reference prints the card's name.
  bool depends_on_the_card() {
    if (!compares_text()) return false;
    const Expected other = expected_on(protocol::Experiment{.as_another_card = true});
    return difference(other.output.value_or(""), other.files, expected_on(protocol::Experiment()))
        .has_value();
  }

  bool expects_the_reference() const {
    return spells_out_nothing() || !std::ranges::all_of(case_.downloads, &CaseArray::is_given) ||
           std::ranges::any_of(case_.output_files, [](const auto& file) { return !file.second; });
  }

  /// Whether the case, as its author wrote it, needs the reference to tell its times.
  bool needs_marks() {
    if (!compares_text()) return false;
    const Expected expected = expected_on(protocol::Experiment());
    return times().has_runs() &&
           (with_times(expected) != expected || has_timing(expected.output.value_or("")));
  }

  ProgramCase as_plain_text() {
    const RunProgram& request = *opening().program;
    const Expected expected = compares_text() ? with_times(expected_on(protocol::Experiment())) : Expected();
    ProgramCase plain = case_;
    plain.times_marked = true;
    plain.input = {request.input.input};
    for (const auto& [name, content] : request.input.files) plain.files[name] = {content};
    if (expected.output) plain.output = Content{*expected.output};
    for (const auto& [name, content] : expected.files) plain.output_files[name] = Content{content};
    for (std::size_t i = 0; i < plain.uploads.size(); ++i)
      plain.uploads[i].values = {content_as_text(plain.uploads[i], request.input.arrays[i].content)};
    const std::vector<std::string> downloads = expected_downloads();
    for (std::size_t i = 0; i < plain.downloads.size(); ++i)
      plain.downloads[i].values = {content_as_text(plain.downloads[i], downloads[i])};
    return plain;
  }

 private:
  bool spells_out_nothing() const {
    return !case_.output && case_.output_files.empty() && case_.exit_status == 0 && case_.downloads.empty();
  }

  bool compares_text() const {
    return case_.downloads.empty() || case_.output || !case_.output_files.empty();
  }

  std::string given_content(const CaseArray& array) {
    const std::optional<std::string> content = content_from_text(array, decoded_text(text_of(array.values)));
    if (!content) {
      reject(fmt::format("{} must hold {} {} values, and nothing else",
                         Path(array.values.file).filename().string(), array.count, name_of(array.type)));
    }
    return *content;
  }

  void add_arrays(std::vector<protocol::ProgramArray>& arrays) {
    using Use = protocol::ProgramArray::Use;
    for (const CaseArray& upload : case_.uploads) {
      arrays.emplace_back(program_array_for(upload, Use::replaces_upload)).content =
          upload.is_given() ? given_content(upload) : random_content(upload, random_);
    }
    for (const CaseArray& download : case_.downloads)
      arrays.push_back(program_array_for(download, Use::download));
  }

  std::vector<std::string> expected_downloads() {
    std::vector<std::string> expected;
    std::optional<Answer> reference;
    for (const CaseArray& download : case_.downloads) {
      if (!download.is_given() && !reference)
        reference = ask_reference_(*request_, case_.large ? ReferenceHost() : protocol::Experiment());
      expected.push_back(download.is_given() ? given_content(download)
                                             : reference->arrays.at(case_.uploads.size() + expected.size()));
    }
    return expected;
  }

  void transcribe(const std::string& output, FileSet files, const Expected& plain, Transcript& transcript) {
    const Expected expected = compare(output, files, plain) ? with_times(plain) : plain;
    std::vector<ShownComparison>& shown = transcript.exchanges.back().comparisons;
    if (expected.output) shown.push_back(shown_text(output, *expected.output, case_.rules, "output"));
    for (const auto& [name, content] : expected.files)
      shown.push_back(shown_text(files[name], content, file_rules(), name));
  }

  TextRules file_rules() const {
    return {case_.rules.absolute_tolerance, case_.rules.relative_tolerance, false};
  }

  /// The reference's times are looked for only if they could matter, since that takes three runs.
  std::optional<TestFinding> difference(const std::string& output, const FileSet& files,
                                        const Expected& expected) {
    const bool may_be_all_times =
        expected.output && std::ranges::all_of(lines_of(*expected.output), looks_like_timing);
    if (!may_be_all_times && !compare(output, files, expected)) return std::nullopt;
    return compare(output, files, with_times(expected));
  }

  std::optional<TestFinding> compare(const std::string& output, const FileSet& files,
                                     const Expected& expected) const {
    if (expected.output) {
      if (auto failure = compare_text(output, *expected.output, case_.rules, "the output")) return failure;
    }
    for (const auto& [name, content] : expected.files) {
      if (!files.contains(name)) return feedback::file_not_written(name);
      if (auto failure = compare_text(files.at(name), content, file_rules(), name)) return failure;
    }
    return std::nullopt;
  }

  CaseTimes& times() {
    if (!times_) times_.emplace(case_, *opening().program, ask_reference_);
    return *times_;
  }

  Expected with_times(const Expected& expected) {
    Expected marked = times().marked(expected);
    require_substance(marked);
    return marked;
  }

  void require_substance(const Expected& expected) const {
    if (expected.files.empty() && case_.exit_status == 0 &&
        !has_compared_lines(*expected.output, case_.rules))
      reject("it compares nothing but times and skipped lines; make the program print a result");
  }

  [[noreturn]] void reject(const std::string& reason) const {
    throw InputError(
        fmt::format("{}: case '{}': {}", (folder_ / "assignment.yaml").string(), case_.name, reason));
  }

  std::string text_of(const Content& content) {
    std::string text = content.text;
    if (!content.file.empty()) {
      if (!std::filesystem::is_regular_file(folder_ / content.file))
        reject("there is no file " + Path(content.file).lexically_proximate(folder_).string());
      text += read_file(folder_ / content.file);
    }
    if (content.random_count > 0 && !text.empty() && !text.ends_with('\n')) text += '\n';
    const double width = content.high - content.low + (content.integers ? 1 : 0);
    for (std::size_t i = 0; i < content.random_count; ++i) {
      const double number = content.low + random_.fraction() * width;
      text += content.integers ? fmt::to_string(static_cast<std::int64_t>(std::floor(number)))
                               : fmt::to_string(static_cast<float>(number));
      text += '\n';
    }
    return text;
  }

  Expected expected_on(const ReferenceHost& host) {
    const RunProgram& request = *opening().program;
    std::optional<Answer> answer;
    const auto reference = [&]() -> const Answer& {
      if (!answer) answer = ask_reference_(request, host);
      return *answer;
    };
    Expected expected;
    if (spells_out_nothing()) expected = {reference().output, reference().files};
    if (case_.output) expected.output = text_of(*case_.output);
    for (const auto& [name, content] : case_.output_files) {
      if (!content && !reference().files.contains(name)) reject("the reference does not write " + name);
      expected.files[name] = content ? text_of(*content) : reference().files.at(name);
    }
    require_substance(expected);
    return expected;
  }

  const ProgramCase& case_;
  Path folder_;
  Random random_;
  AskReference ask_reference_;
  std::optional<RunProgram> request_;
  std::optional<CaseTimes> times_;
};

}  // namespace

std::unique_ptr<Script> start_program_case(const ProgramCase& program_case, const Assignment& assignment,
                                           std::uint64_t seed, AskReference ask_reference) {
  return std::make_unique<CaseScript>(program_case, assignment, seed, std::move(ask_reference));
}

std::optional<ProgramCase> with_recorded_answer(const ProgramCase& program_case, const Assignment& assignment,
                                                std::uint64_t seed, const AskReference& ask_reference) {
  CaseScript script(program_case, assignment, seed, ask_reference);
  if (!script.expects_the_reference() && !script.needs_marks()) return std::nullopt;
  ProgramCase plain = script.as_plain_text();
  return script.depends_on_the_card() ? std::nullopt : std::optional(std::move(plain));
}

}  // namespace cugrade::runs
