#include "runs/watched_runs.hpp"

#include <algorithm>

#include "feedback/program_arrays.hpp"
#include "protocol/precision.hpp"
#include "protocol/transfers.hpp"
#include "protocol/wire.hpp"
#include "runs/early_end.hpp"

namespace cugrade::runs {
namespace {

using protocol::ProgramArray;
using ArrayList = std::vector<const ProgramArray*>;

// All the orders of four arrays.
constexpr std::size_t most_attempts = 24;

bool is_replaced(const ProgramArray& array) { return array.use == ProgramArray::Use::replaces_upload; }

ArrayList arrays_in(const ProgramInput& input, bool uploads) {
  ArrayList arrays;
  for (const ProgramArray& array : input.arrays) {
    if (array.count > 0 && uploads == (array.use != ProgramArray::Use::download)) arrays.push_back(&array);
  }
  return arrays;
}

bool could_be(const ProgramArray& array, std::uint64_t bytes) {
  return bytes == array.bytes() ||
         (array.is_float_or_double && bytes == array.count * protocol::other_precision(array.type.size));
}

/// Why no arrangement was found.
EndTest missing_array(const ArrayList& arrays, const std::vector<Transfer>& transfers,
                      const PlacesOfSize& places_of_size) {
  std::size_t placed = 0;
  while (!arrangements_of(std::span(arrays).first(placed + 1), places_of_size, 1).empty()) ++placed;
  const ProgramArray& array = *arrays[placed];
  const auto is_alike = [&](const ProgramArray* other) { return other->bytes() == array.bytes(); };
  const feedback::MissingArray missing{
      .array = array,
      .wanted = static_cast<std::size_t>(std::ranges::count_if(arrays, is_alike)),
      .sizes = sizes_on_the_host(transfers)};
  // It may be padded, or packed with another.
  const bool may_hold_it = std::ranges::any_of(transfers, [&](const Transfer& transfer) {
    const std::uint64_t bytes = transfer.content.size();
    return bytes > array.bytes() &&
           std::ranges::none_of(arrays, [&](const ProgramArray* any) { return could_be(*any, bytes); });
  });
  return {feedback::missing_array(missing), may_hold_it ? feedback::notes::array_not_found : ""};
}

/// As a check of its own results ends a program, or makes it print without end.
bool gave_up(const Execution& execution) {
  using sandbox::Ending;
  const Ending ending = execution.outcome.ending;
  return !execution.outcome.succeeded() && execution.obstacle.empty() && !early_end_in_record(execution) &&
         (ending == Ending::exited || ending == Ending::signalled || ending == Ending::output_limit);
}

void end_as_the_survey(Execution& execution, const Execution& survey) {
  sandbox::Outcome& outcome = execution.outcome;
  outcome.ending = sandbox::Ending::exited;
  outcome.exit_code = outcome.signal = 0;
  for (std::string* printed : {&outcome.output, &outcome.errors})
    printed->resize(std::min(printed->size(), survey.outcome.limits.output_kb << 10));
  std::vector<protocol::Fact>& facts = execution.report.facts;
  std::erase_if(facts, [](const protocol::Fact& fact) { return fact.kind == FindingKind::leak; });
  const auto own_end = static_cast<std::ptrdiff_t>(facts.size());
  for (const protocol::Fact& fact : survey.report.facts) {
    const auto is_it = [&](const protocol::Fact& own) {
      return own.kind == fact.kind && own.where == fact.where;
    };
    if (std::none_of(facts.begin(), facts.begin() + own_end, is_it)) facts.push_back(fact);
  }
}

std::vector<std::string> copies_in(const std::vector<Transfer>& transfers) {
  std::vector<std::string> contents;
  std::size_t bytes = 0;
  for (const Transfer& transfer : transfers) {
    // The log holds equal copies once.
    bytes += transfer.content.size();
    if (bytes > protocol::TransferLog::most_bytes) throw EndTest{.pending = feedback::notes::too_many_copies};
    contents.emplace_back(transfer.content);
  }
  return contents;
}

}  // namespace

/// One run with one arrangement. An EndTest leaves `execution` as it should be recorded.
class WatchedRuns::Attempt {
 public:
  Attempt(WatchedRuns& runs, const ProgramInput& input, const Logged& survey)
      : runs_(runs),
        input_(input),
        survey_(survey),
        uploaded_(arrays_in(input, true)),
        downloaded_(arrays_in(input, false)),
        result_{survey.execution} {}

  WatchedRun perform(const RunOnce& run_once) {
    try {
      if (is_usable(survey_)) follow_the_survey(run_once);
    } catch (const EndTest& end) {
      result_.end = end;
    }
    return std::move(result_);
  }

 private:
  const Transfers& transfers() const { return (second_ ? *second_ : survey_).transfers; }

  bool is_usable(const Logged& run) const {
    if (early_end_of(run.execution) && (&run == &survey_ || !gave_up(run.execution))) return false;
    if (!run.transfers.is_whole) throw EndTest{.pending = feedback::notes::too_many_copies};
    return true;
  }

  void follow_the_survey(const RunOnce& run_once) {
    place_uploads();
    if (std::ranges::any_of(uploaded_, [](const ProgramArray* array) { return is_replaced(*array); })) {
      second_.emplace(run_once, protocol::to_wire(replacements_), true);
      result_.execution = second_->execution;
      if (!is_usable(*second_)) return;
      // With nothing downloaded, it had nothing to check.
      if (!transfers().downloads.empty() || second_->execution.outcome.succeeded())
        end_as_the_survey(result_.execution, survey_.execution);
      require_replaced();
    }
    result_.execution.arrays.resize(input_.arrays.size());
    for (std::size_t i = 0; i < uploaded_.size(); ++i) {
      if (!is_replaced(*uploaded_[i])) deliver(*uploaded_[i], in_the_last_run(uploads_[i]));
    }
    const Arrangement downloads = place_downloads();
    for (std::size_t i = 0; i < downloaded_.size(); ++i) deliver(*downloaded_[i], downloads[i]);
    if (!input_.lists_copies) return;
    result_.uploads = copies_in(transfers().uploads);
    result_.downloads = copies_in(transfers().downloads);
  }

  void place_uploads() {
    const std::vector<Transfer>& uploads = survey_.transfers.uploads;
    const auto places = [&](std::uint64_t bytes) { return uploads_of_size(uploads, bytes); };
    std::vector<Arrangement> all = arrangements_of(uploaded_, places, most_attempts + 1);
    if (all.empty()) throw missing_array(uploaded_, uploads, places);
    uploads_ = std::move(all[runs_.choose(true, all.size())]);
    for (std::size_t i = 0; i < uploaded_.size(); ++i) {
      const ProgramArray& array = *uploaded_[i];
      replacements_.arrays.push_back(
          protocol::in_precision(array.content, array.type.size, uploads_[i].bytes / array.count));
      if (!is_replaced(array)) continue;
      for (const auto& [transfer, offset] : uploads_[i].pieces)
        replacements_.uploads[transfer->number] = {i, offset, transfer->content.size()};
    }
  }

  /// The same uploads, but for repeats that the program did not get to.
  ArrayPlace in_the_last_run(const ArrayPlace& surveyed) const {
    const std::vector<Transfer>& uploads = transfers().uploads;
    ArrayPlace place{.bytes = surveyed.bytes};
    for (const auto& [transfer, offset] : surveyed.pieces) {
      const auto same = std::ranges::lower_bound(uploads, transfer->number, {}, &Transfer::number);
      if (same != uploads.end() && same->content.size() == transfer->content.size())
        place.pieces.push_back({&*same, offset});
    }
    return place;
  }

  /// Threads may take their turns in another order than in the survey.
  static bool is_in_one_piece(const ArrayPlace& place) {
    const auto starts_on = [&](std::uint64_t Transfer::*side) {
      const auto start = [&](const ArrayPlace::Piece& piece) { return piece.transfer->*side - piece.offset; };
      return std::ranges::all_of(place.pieces, [&](const ArrayPlace::Piece& piece) {
        return start(piece) == start(place.pieces.front());
      });
    };
    return starts_on(&Transfer::host) || starts_on(&Transfer::device);
  }

  void require_replaced() {
    for (std::size_t i = 0; i < uploaded_.size(); ++i) {
      if (!is_replaced(*uploaded_[i])) continue;
      const ArrayPlace place = in_the_last_run(uploads_[i]);
      if (place.content() != replacements_.arrays[i] || !is_in_one_piece(place) || place.pieces.empty())
        throw EndTest{.pending = feedback::notes::uploads_vary};
      if (uploaded_[i]->may_change) continue;
      const std::uint64_t start = place.pieces.front().transfer->device;
      unchanged_inputs_[start] = replacements_.arrays[i];
      const auto was_written_over = [&](const Transfer& left) {
        return left.is_managed && left.device == start && left.content != replacements_.arrays[i];
      };
      if (place.pieces.front().transfer->is_managed &&
          std::ranges::any_of(transfers().downloads, was_written_over))
        runs_.changed_an_input_ = true;
    }
  }

  std::vector<ArrayPlace> results_of_size(std::uint64_t bytes) const {
    std::vector<ArrayPlace> places = downloads_of_size(transfers().downloads, bytes);
    for (ArrayPlace& place : places) {
      const auto input = unchanged_inputs_.find(place.pieces.front().transfer->device);
      if (input != unchanged_inputs_.end() && input->second == place.content()) place.is_last_resort = true;
    }
    return places;
  }

  Arrangement place_downloads() {
    const auto places = [&](std::uint64_t bytes) { return results_of_size(bytes); };
    std::vector<Arrangement> all = arrangements_of(downloaded_, places, most_attempts + 1);
    const std::size_t made = transfers().downloads.size();
    if (second_ && gave_up(second_->execution) && made > 0 && made < survey_.transfers.downloads.size() &&
        all.empty()) {
      throw EndTest{.pending = feedback::notes::stopped_before_its_downloads};
    }
    if (all.empty()) throw missing_array(downloaded_, transfers().downloads, places);
    return std::move(all[runs_.choose(false, all.size())]);
  }

  void deliver(const ProgramArray& array, const ArrayPlace& place) {
    result_.execution.arrays[&array - input_.arrays.data()] =
        protocol::in_precision(place.content(), place.bytes / array.count, array.type.size);
  }

  WatchedRuns& runs_;
  const ProgramInput& input_;
  const Logged& survey_;
  const ArrayList uploaded_;
  const ArrayList downloaded_;
  WatchedRun result_;
  /// In the survey.
  Arrangement uploads_;
  protocol::Replacements replacements_;
  std::optional<Logged> second_;
  /// By their address on the device. Downloading one of them gives no result.
  std::map<std::uint64_t, std::string_view> unchanged_inputs_;
};

Options with_room_to_flood(Options options) {
  constexpr std::size_t flood_kb = 64 << 10;
  options.limits.output_kb = std::max(options.limits.output_kb, flood_kb);
  return options;
}

WatchedRuns::Logged::Logged(const RunOnce& run_once, const std::string& replacements, bool replaces)
    : execution(run_once({log.descriptor(), memory_file(replacements).get()}, replaces)),
      transfers(log.read()) {}

WatchedRun WatchedRuns::run(const ProgramInput& input, const RunOnce& run_once) {
  if (!input.is_watched()) return {run_once({}, false)};
  ProgramInput own = input;
  own.arrays.clear();
  std::unique_ptr<Logged>& survey = surveys_[protocol::to_wire(own)];
  if (!survey)
    survey = std::make_unique<Logged>(run_once, protocol::to_wire(protocol::Replacements()), false);
  return Attempt(*this, input, *survey).perform(run_once);
}

std::size_t WatchedRuns::choose(bool is_of_uploads, std::size_t count) {
  for (const Choice& choice : choices_) {
    if (choice.is_of_uploads == is_of_uploads && choice.count == count) return choice.taken;
  }
  choices_.push_back({is_of_uploads, count});
  return 0;
}

bool WatchedRuns::rearrange() {
  if (!std::exchange(changed_an_input_, false)) always_changed_an_input_ = false;
  while (!choices_.empty() && choices_.back().taken + 1 == choices_.back().count) choices_.pop_back();
  if (choices_.empty() || ++attempts_ > most_attempts) return false;
  ++choices_.back().taken;
  return true;
}

std::string WatchedRuns::doubt() const {
  if (always_changed_an_input_) return feedback::notes::managed_input_changed;
  return attempts_ > most_attempts ? feedback::notes::too_many_arrangements : "";
}

}  // namespace cugrade::runs
