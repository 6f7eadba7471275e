#include "runs/case_times.hpp"

namespace cugrade::runs {

using namespace testkit;

// The handouts of release 0.1.0 hold the reference's output with its times unmarked.
bool CaseTimes::output_is_the_references() const {
  if (!case_.output) return true;
  return !case_.times_marked && Path(case_.output->file).parent_path().parent_path().filename() == "recorded";
}

std::optional<Answer> CaseTimes::try_reference(const ReferenceHost& host) const {
  RunProgram request = request_;
  request.may_fail = true;
  try {
    return ask_reference_(request, host);
  } catch (const EndTest&) {
    return std::nullopt;
  }
}

std::vector<Answer> CaseTimes::run_under_each_clock(bool skip_kernels) const {
  std::vector<Answer> answers;
  // Far enough apart that a time in whole seconds varies, and so does the rate of a few bytes in GB/s.
  for (const double seconds : {1.7, 1e-4, 1e-8}) {
    const protocol::Experiment experiment{
        .skip_kernels = skip_kernels, .trace = true, .made_up_seconds = seconds};
    if (std::optional<Answer> answer = try_reference(experiment)) answers.push_back(*std::move(answer));
    if (answers.empty()) break;
  }
  return answers;
}

// Kernels that are beyond the emulator are skipped: the results are then wrong, but alike in every run.
const std::vector<Answer>& CaseTimes::runs() {
  if (runs_) return *runs_;
  runs_.emplace();
  if (is_wanted() && !case_.large) runs_ = run_under_each_clock(false);
  if (is_wanted() && runs_->empty()) runs_ = run_under_each_clock(true);
  return *runs_;
}

Expected CaseTimes::marked(Expected expected) {
  if (output_is_the_references()) return marked(std::move(expected), Guess::every_number);
  const bool only_a_card_runs_it =
      is_in_doubt() && try_reference(protocol::Experiment{.skip_kernels = case_.large});
  return marked(std::move(expected), only_a_card_runs_it ? Guess::all_but_bare_integers : Guess::nothing);
}

Expected CaseTimes::marked(Expected expected, Guess guess) {
  if (!is_wanted()) return expected;
  if (expected.output) {
    std::vector<std::string> outputs;
    for (const Answer& run : runs()) outputs.push_back(run.output);
    expected.output = with_times_marked(*expected.output, outputs, guess);
    if (output_is_the_references()) expected.output = without_time_reports(*expected.output);
  }
  for (auto& [name, content] : expected.files) {
    std::vector<std::string> versions;
    for (const Answer& run : runs()) {
      if (run.files.contains(name)) versions.push_back(run.files.at(name));
    }
    content = with_times_marked(content, versions, Guess::nothing);
  }
  return expected;
}

}  // namespace cugrade::runs
