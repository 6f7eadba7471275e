#include "feedback/hidden_tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "feedback/causes.hpp"
#include "feedback/repeats.hpp"
#include "feedback/runaways.hpp"
#include "support/text.hpp"

namespace cugrade::feedback {
namespace {

constexpr const char* try_other_inputs = "Try other sizes and inputs under 'cugrade inspect'.";

struct OwnWords {
  FindingKind kind;
  const char* message;
  const char* hint;
};

constexpr OwnWords own_words[] = {
    {FindingKind::out_of_bounds, "memory outside an array was accessed",
     "Compare each index with the length before you use it, and check the sizes of allocations and copies."},
    {FindingKind::misaligned, "an address is not a multiple of its type's size",
     "Check pointers that you cast to a wider type."},
    {FindingKind::use_after_free, "memory was used after it was freed", "Free memory after its last use."},
    {FindingKind::host_pointer, "a host pointer was used on the device, or a device pointer on the host",
     "Kernels need memory from cudaMalloc, and the host reaches that only through cudaMemcpy."},
    {FindingKind::uninitialized_read, "a value that nothing had written was read here, and used",
     "Variables, shared memory and device memory start as garbage. Write each before it is read, for any "
     "length."},
    {FindingKind::race,
     "two threads use one element and at least one writes it, but nothing makes one wait for the other",
     "Put __syncthreads() between the two accesses, use an atomic, or write to a second buffer."},
    {FindingKind::missing_wait, "the host did not wait for work on the device",
     "Call cudaDeviceSynchronize(), or wait for the stream, before the host uses what that work uses."},
    {FindingKind::wrong_free, "memory was freed twice, or by the wrong function",
     "Pair each cudaMalloc with one cudaFree, and each cudaMallocHost with one cudaFreeHost."},
    {FindingKind::overlapping_copy, "a copy's source and destination overlap", "Go through a second buffer."},
    {FindingKind::leak, "memory allocated here is never freed",
     "Free it after its last use, and before every return."},
    {FindingKind::timeout, "a kernel, or a loop that launches it, does not finish",
     "Check that every loop can end, in each thread and on the host, for any length."},
    {FindingKind::barrier_divergence, "threads wait at a barrier that others never reach",
     "Every thread of the block must reach the same __syncthreads."},
    {FindingKind::api_error, "a CUDA call was refused here",
     "Check its pointers, its size and its direction."},
    {FindingKind::unsupported, "the emulator lacks something that is used here", "A GPU can grade it."},
    {FindingKind::crash, "the program failed on the device", try_other_inputs},
};

constexpr std::pair<std::string_view, const char*> words_by_hint[] = {
    {order_the_streams, "work in two streams uses the same memory, but nothing makes one wait for the other"},
    {unregister_first, "memory was registered that is registered already"},
    {look_at_the_loop, "the host keeps making CUDA calls, and does not end"},
    {align_the_fragment, "a fragment's address or pitch is misaligned"},
};

void use_own_words(Finding& finding) {
  for (const auto& [hint, message] : words_by_hint) {
    if (finding.hint != hint) continue;
    finding.message = fmt::format("in a hidden test, {}", message);
    return;
  }
  const auto* wording = std::ranges::find(own_words, finding.kind, &OwnWords::kind);
  const bool known = wording != std::end(own_words);
  finding.message =
      known ? fmt::format("in a hidden test, {}", wording->message) : "a hidden test found this fault";
  finding.hint = known ? wording->hint : try_other_inputs;
}

bool is_only_counted(const TestName& test, const Assignment& assignment) {
  return test.hidden && assignment.hidden_feedback == HiddenFeedback::count;
}

bool has_same_cause(const UnpassedTest* first, const UnpassedTest* later) {
  // A large test is not replayed, so its fault has no line. Most likely a small test has found it.
  const bool lacks_own_cause = later->is_large && later->failure.is_fault;
  return first->is_pending == later->is_pending && (cause_key(first->failure) == cause_key(later->failure) ||
                                                    (lacks_own_cause && first->failure.is_fault));
}

std::string first_lines_of(std::string_view printed) {
  constexpr std::size_t most_lines = 6, longest_line = 160;
  const std::vector<std::string_view> lines = lines_of(printed);
  std::string shown;
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i)
    shown += printable(shortened(lines[i], longest_line)) + '\n';
  return lines.size() <= most_lines
             ? shown
             : fmt::format("{}... and {}\n", shown, counted(lines.size() - most_lines, "more line"));
}

}  // namespace

void forget_foreign_lines(Finding& finding, const Assignment& assignment) {
  const auto is_foreign = [&](const SourceLine& where) {
    return std::ranges::count(assignment.files, where.file) +
               std::ranges::count(assignment.supplied, where.file) ==
           0;
  };
  if (is_foreign(finding.where)) finding.where = {};
  std::erase_if(finding.related, is_foreign);
  finding.related.resize(std::min<std::size_t>(finding.related.size(), 2));
}

Finding fit_for_student(Finding finding, const TestName& test, const Assignment& assignment,
                        const std::string& summary) {
  finding.tests = {test.name};
  finding.replay = test.hidden ? "" : test.name;
  if (!test.hidden || assignment.hidden_feedback == HiddenFeedback::full) return finding;
  finding.staff_detail =
      fmt::format("{}: {}\n{}", test.name, finding.message, std::exchange(finding.detail, ""));
  forget_foreign_lines(finding, assignment);
  finding.message = summary;
  if (summary.empty()) use_own_words(finding);
  return finding;
}

Finding fault_for_student(Finding finding, const TestName& test, const Assignment& assignment,
                          const std::string& summary) {
  if (!test.name.empty()) finding = fit_for_student(std::move(finding), test, assignment, summary);
  if (!is_only_counted(test, assignment)) return finding;
  return {.kind = finding.kind,
          .message = "a hidden test found this fault",
          .hint = try_other_inputs,
          .staff_detail = finding.staff_detail,
          .advisory = finding.advisory};
}

std::vector<Finding> findings_of(const std::vector<UnpassedTest>& results, const Assignment& assignment) {
  std::vector<Finding> findings;
  std::vector<const UnpassedTest*> firsts;
  Finding only_counted{.hint = "Think of the sizes and values that the public tests do not try."};
  std::size_t counted_failures = 0;
  for (const UnpassedTest& result : results) {
    if (result.failure.finding.message.empty()) continue;
    Finding finding =
        fit_for_student(result.failure.finding, result.test, assignment, result.failure.summary);
    finding.advisory = result.is_pending;
    finding.unexamined = result.is_large && stage_of(finding.kind) > Stage::refused_call &&
                         stage_of(finding.kind) <= Stage::wrong_result && finding.kind != FindingKind::limit;
    if (result.launched_nothing && finding.hint == store_and_copy_back) finding.hint = launch_a_kernel;
    if (!result.test.hidden) finding.printed = first_lines_of(result.printed);
    if (is_only_counted(result.test, assignment)) {
      if (result.is_pending) continue;
      only_counted.staff_detail += finding.staff_detail;
      ++counted_failures;
    } else if (const auto* first = add_once(firsts, &result, has_same_cause)) {
      Finding& shown = findings[first - firsts.data()];
      shown.tests.push_back(result.test.name);
      if (shown.replay.empty()) shown.replay = finding.replay;
    } else {
      findings.push_back(std::move(finding));
    }
  }
  only_counted.message = counted(counted_failures, "hidden test") + " failed";
  if (counted_failures > 0) findings.push_back(only_counted);
  return findings;
}

}  // namespace cugrade::feedback
