#include "runs/watched_runs.hpp"

#include <algorithm>
#include <deque>

#include "feedback/program_arrays.hpp"
#include "protocol/precision.hpp"
#include "protocol/transfers.hpp"
#include "protocol/wire.hpp"
#include "runs/early_end.hpp"
#include "runs/missing_arrays.hpp"
#include "runs/stale_results.hpp"
#include "support/text.hpp"
#include "testkit/times.hpp"

namespace cugrade::runs {
namespace {

using protocol::ProgramArray;
using protocol::Route;

// All the orders of four arrays.
constexpr std::size_t most_attempts = 24;

bool is_replaced(const ProgramArray& array) { return array.use == ProgramArray::Use::replaces_upload; }

/// Of one direction, or of both.
std::vector<const ProgramArray*> arrays_in(const ProgramInput& input, std::optional<bool> uploads = {}) {
  std::vector<const ProgramArray*> arrays;
  for (const ProgramArray& array : input.arrays) {
    const bool is_upload = array.use != ProgramArray::Use::download;
    if (array.count > 0 && uploads.value_or(is_upload) == is_upload) arrays.push_back(&array);
  }
  return arrays;
}

/// What managed or pinned memory held in one of these transfers, at the place of `part`.
std::optional<std::string_view> shared_content(const std::vector<Transfer>& transfers,
                                               const ArrayPlace& part) {
  const Transfer& first = *part.pieces.front().transfer;
  if (first.route == Route::copy) return std::nullopt;
  for (const Transfer& whole : transfers) {
    if (whole.route != Route::copy && whole.device <= first.device &&
        first.device + part.bytes <= whole.device + whole.content.size())
      return whole.content.substr(first.device - whole.device, part.bytes);
  }
  return std::nullopt;
}

bool is_shared(const ArrayPlace& place) { return place.pieces.front().transfer->route != Route::copy; }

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

/// What a program prints and writes, but for its times.
std::pair<std::vector<std::string_view>, FileSet> report_of(const Execution& execution) {
  std::vector<std::string_view> lines = lines_of(execution.outcome.output);
  std::erase_if(lines, testkit::looks_like_timing);
  return {lines, execution.files};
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
  Attempt(WatchedRuns& runs, const ProgramInput& input, const Logged& survey, const RunOnce& run_once)
      : runs_(runs),
        run_once_(run_once),
        input_(input),
        survey_(survey),
        uploaded_(arrays_in(input, true)),
        downloaded_(arrays_in(input, false)),
        result_{survey.execution} {}

  WatchedRun perform() {
    try {
      if (is_usable(survey_)) follow_the_survey();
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

  void follow_the_survey() {
    place_uploads();
    if (std::ranges::any_of(uploaded_, [](const ProgramArray* array) { return is_replaced(*array); })) {
      second_.emplace(run_once_, protocol::to_wire(replacements_), true);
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
    const Arrangement downloads = arrange(
        false, second_ ? *second_ : survey_,
        [&](const std::vector<Transfer>& all, std::uint64_t bytes) { return results_in(all, bytes); });
    require_fresh(downloads);
    if (std::ranges::any_of(downloads, is_shared)) require_the_last_step_reported();
    for (std::size_t i = 0; i < downloaded_.size(); ++i) deliver(*downloaded_[i], downloads[i]);
    if (!input_.lists_copies) return;
    result_.uploads = copies_in(transfers().uploads);
    result_.downloads = copies_in(transfers().downloads);
  }

  /// This attempt's arrangement. Where the sizes give none, the arrays may be padded or packed.
  Arrangement arrange(bool is_of_uploads, const Logged& run, const auto& find_places) {
    const ArrayList arrays = is_of_uploads ? uploaded_ : downloaded_;
    const std::vector<Transfer>& whole = is_of_uploads ? run.transfers.uploads : run.transfers.downloads;
    const PlacesOfSize places = [&](std::uint64_t bytes) { return find_places(whole, bytes); };
    std::vector<Arrangement> all = arrangements_of(arrays, places, most_attempts + 1);
    if (is_of_uploads && 2 * all.size() <= most_attempts) add_twins(all, arrays, places);
    if (all.empty()) {
      const bool stopped_early = &run != &survey_ && gave_up(run.execution) && !whole.empty() &&
                                 whole.size() < survey_.transfers.downloads.size();
      if (stopped_early) throw EndTest{.pending = feedback::notes::stopped_before_its_downloads};
      const EndTest missing = end_for({arrays, whole, places, run.execution, runs_.may_copy_unseen_});
      const std::vector<Transfer>& parts = cut_transfers_.emplace_back(cut_to_fit(whole, arrays_in(input_)));
      all = arrangements_of(
          arrays, [&](std::uint64_t bytes) { return find_places(parts, bytes); }, most_attempts + 1);
      if (all.empty()) throw EndTest(missing);
      if (!runs_.unless_a_guess_passes_) runs_.unless_a_guess_passes_ = missing;
    }
    return std::move(all[runs_.choose(is_of_uploads, all.size())]);
  }

  void place_uploads() {
    uploads_ = arrange(true, survey_, uploads_of_size);
    for (std::size_t i = 0; i < uploaded_.size(); ++i) {
      const ProgramArray& array = *uploaded_[i];
      replacements_.arrays.push_back(
          protocol::in_precision(array.content, array.type.size, uploads_[i].bytes / array.count));
      if (!is_replaced(array)) continue;
      const auto replace = [&](const ArrayPlace::Twin& part) {
        replacements_.uploads[part.transfer->name].push_back(
            {i, part.offset, part.bytes, part.transfer->cut_at.value_or(0) + part.at});
      };
      for (const auto& [transfer, offset] : uploads_[i].pieces)
        replace({transfer, offset, 0, transfer->content.size()});
      std::ranges::for_each(uploads_[i].twins, replace);
    }
  }

  /// The same uploads, but for repeats that the program did not get to.
  ArrayPlace in_the_last_run(const ArrayPlace& surveyed) {
    return surveyed.among(transfers().uploads, cut_transfers_.emplace_back());
  }

  /// Threads that take chunks from a queue may take other ones than in the survey.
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
      const auto repeats = [](const ArrayPlace::Piece& piece) { return piece.transfer->repeats_data; };
      if (std::ranges::any_of(place.pieces, repeats)) throw EndTest{feedback::repeated_upload()};
      if (place.content() != replacements_.arrays[i] || !is_in_one_piece(place) || place.pieces.empty())
        throw EndTest{.pending = feedback::notes::uploads_vary};
      if (uploaded_[i]->may_change) continue;
      unchanged_inputs_[place.pieces.front().transfer->device] = replacements_.arrays[i];
      const auto left = shared_content(transfers().downloads, place);
      if (left && left != replacements_.arrays[i]) runs_.changed_an_input_ = true;
    }
  }

  /// Runs the program on the test's data again.
  const Logged& run_with(const ChangeToTheRun& change) {
    protocol::Replacements changed = replacements_;
    change(changed);
    const std::string wire = protocol::to_wire(changed);
    return changed_runs_.try_emplace(wire, run_once_, wire, true).first->second;
  }

  const Logged& run_until_launch(std::uint64_t launch) {
    return run_with([&](protocol::Replacements& run) { run.skips_from_launch = launch; });
  }

  /// A program may work out its own reference, from the test's data, in managed memory.
  bool is_the_hosts_work(const ArrayPlace& place) {
    return shared_content(run_until_launch(0).transfers.downloads, place) == place.content();
  }

  /// Of two managed buffers that take turns, no download shows which the host takes for the result. But if it
  /// reports on the kernels' work and not on the last launch's, it most likely takes the wrong one.
  void require_the_last_step_reported() {
    const auto is_managed = [](const ArrayPlace::Twin& twin) { return twin.transfer->route != Route::copy; };
    const auto has_one = [&](const ArrayPlace& place) {
      return std::ranges::any_of(place.twins, is_managed);
    };
    if (!second_ || transfers().launches == 0 || std::ranges::none_of(uploads_, has_one)) return;
    const auto is_the_same = [&](const Logged& run) {
      return report_of(run.execution) == report_of(second_->execution);
    };
    if (!is_the_same(run_until_launch(0)) && is_the_same(run_until_launch(transfers().launches - 1)))
      throw EndTest{.pending = feedback::notes::last_step_unreported};
  }

  void require_fresh(const Arrangement& results) {
    const auto in_another_run = [&](const ArrayPlace& place, const ChangeToTheRun& change) {
      const ArrayPlace same =
          place.among(run_with(change).transfers.downloads, cut_transfers_.emplace_back());
      return same.pieces.size() == place.pieces.size() ? std::optional(same) : std::nullopt;
    };
    if (const auto found = stale_result_among(results, downloaded_, in_another_run))
      throw EndTest{feedback::stale_result(found->stale, found->count)};
  }

  std::vector<ArrayPlace> results_in(const std::vector<Transfer>& downloads, std::uint64_t bytes) {
    std::vector<ArrayPlace> places = downloads_of_size(downloads, bytes);
    const auto is_an_input = [&](const ArrayPlace& place) {
      const auto input = unchanged_inputs_.find(place.pieces.front().transfer->device);
      return input != unchanged_inputs_.end() && input->second == place.content();
    };
    const auto is_untouched = [&](const ArrayPlace& place) {
      return shared_content(transfers().uploads, place) == place.content();
    };
    std::erase_if(places, [&](const ArrayPlace& place) { return is_shared(place) && is_an_input(place); });
    if (std::ranges::count_if(places, is_shared) > 1) {
      std::erase_if(places, [&](const ArrayPlace& place) {
        return is_shared(place) && !is_untouched(place) && is_the_hosts_work(place);
      });
    }
    for (ArrayPlace& place : places)
      place.is_last_resort = place.is_last_resort || is_an_input(place) || is_untouched(place);
    return places;
  }

  void deliver(const ProgramArray& array, const ArrayPlace& place) {
    result_.execution.arrays[&array - input_.arrays.data()] =
        protocol::in_precision(place.content(), place.bytes / array.count, array.type.size);
  }

  WatchedRuns& runs_;
  const RunOnce& run_once_;
  const ProgramInput& input_;
  const Logged& survey_;
  const std::vector<const ProgramArray*> uploaded_;
  const std::vector<const ProgramArray*> downloaded_;
  WatchedRun result_;
  /// In the survey.
  Arrangement uploads_;
  protocol::Replacements replacements_;
  std::optional<Logged> second_;
  /// By their replacements.
  std::map<std::string, Logged> changed_runs_;
  /// Places point into these.
  std::deque<std::vector<Transfer>> cut_transfers_;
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

WatchedRun WatchedRuns::run(const ProgramInput& input, const RunOnce& run_once, bool may_copy_unseen) {
  if (!input.is_watched()) return {run_once({}, false)};
  may_copy_unseen_ = may_copy_unseen;
  ProgramInput own = input;
  own.arrays.clear();
  std::unique_ptr<Logged>& survey = surveys_[protocol::to_wire(own)];
  if (!survey)
    survey = std::make_unique<Logged>(run_once, protocol::to_wire(protocol::Replacements()), false);
  return Attempt(*this, input, *survey, run_once).perform();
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

EndTest WatchedRuns::verdict(EndTest first) const {
  if (unless_a_guess_passes_) return *unless_a_guess_passes_;
  if (!first.pending.empty()) return first;
  if (attempts_ > most_attempts) first.pending = feedback::notes::too_many_arrangements;
  if (always_changed_an_input_) first.pending = feedback::notes::managed_input_changed;
  return first;
}

}  // namespace cugrade::runs
