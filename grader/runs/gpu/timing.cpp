#include "runs/gpu/timing.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <deque>
#include <random>
#include <thread>

#include "feedback/run_notes.hpp"
#include "runs/gpu/card_lock.hpp"
#include "runs/gpu/keeper.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "testkit/output_file.hpp"

namespace cugrade::runs {

using namespace testkit;

struct ReferenceWorker : SharedWorker {
  std::string assignment;
  /// Whose call it holds.
  std::atomic<const Timing*> staged_by = nullptr;
  std::atomic<std::size_t> users = 0;
  /// Kept from call to call, as its pages are slow to get.
  std::optional<OutputFile> outputs;
};

namespace {

/// Staging a call and comparing its outputs take far longer than timing it, so a class has several workers.
struct ReferenceWorkers {
  ReferenceWorker& join() {
    constexpr std::size_t users_of_a_worker = 2;
    const std::lock_guard lock(joining);
    const auto users_of = [](const ReferenceWorker& worker) { return worker.users.load(); };
    const auto quietest = std::ranges::min_element(workers, {}, users_of);
    const bool has_room = quietest != workers.end() && quietest->users < users_of_a_worker;
    ReferenceWorker& chosen = has_room ? *quietest : workers.emplace_back();
    ++chosen.users;
    return chosen;
  }

  std::mutex joining;
  std::deque<ReferenceWorker> workers;
};

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_rounds = 4;
/// Before another round. Whatever makes or ends a context disturbs the card for far longer than a round
/// takes.
constexpr double seconds_to_let_noise_pass[most_rounds] = {0, 0.05, 0.3, 1};
constexpr std::size_t fewest_pairs_in_a_round = 13;
constexpr double seconds_for_a_round = 1;
constexpr double seconds_for_a_steady_ratio = 0.1;
constexpr double slow_beyond_doubt_seconds = 0.05;
constexpr std::uint64_t sampled_elements = 4096;
// An idle card runs a tiny kernel sooner than this. A busy one first lets its other user finish a time slice.
constexpr double idle_latency_seconds = 200e-6;

// The grade's seed is no secret from a student who chose it.
std::uint64_t secret_number() {
  std::random_device source;
  return std::uint64_t{source()} << 32 | source();
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Whatever stops the reference is not the student's fault.
auto for_the_reference(auto work) {
  try {
    return work();
  } catch (const EndTest& end) {
    throw EndTest{.pending =
                      end.pending.empty() ? feedback::notes::reference_failed_on_the_card : end.pending};
  }
}

double bytes_of(const protocol::Invocation& invocation, bool inputs_only) {
  double bytes = 0;
  for (const protocol::Argument& argument : invocation.arguments) {
    bytes += argument.bytes() * ((argument.is_input ? 1 : 0) + (argument.is_output && !inputs_only ? 1 : 0));
  }
  return bytes;
}

}  // namespace

Timing::Timing(const Stage& stage, SharedWorker& shared, Spec spec, Service& service)
    : stage_(stage),
      shared_(shared),
      spec_(std::move(spec)),
      service_(service),
      script_(stage.start(spec_, service)),
      share_([scale = spec_.speed](double ratio) { return scale->share_for(ratio); }),
      reference_(&lasting_worker_on<ReferenceWorkers>(*stage.setup().card).join(),
                 [](ReferenceWorker* left) { --left->users; }) {
  const Opening opening = script_->opening();
  is_program_ = opening.program != nullptr;
  if (is_program_) {
    keep_open(*stage.setup().card);
    for (int run = 0; run < 2 && stage_.reference() != nullptr; ++run) {
      const auto [record, seconds] = time_program(*stage_.reference());
      if (record.passed() && seconds > 0) reference_program_seconds_.push_back(seconds);
    }
    start_program();
    return;
  }
  shared_.warm_up(card_options(spec_.whose));
  if (opening.invocation == nullptr || stage_.reference() == nullptr) return;
  const std::unique_lock lock(reference_->in_use, std::try_to_lock);
  try {
    if (lock && reference_->staged_by == nullptr) stage_reference(*opening.invocation, opening.inputs);
  } catch (const EndTest&) {
    // It is tried again, and reported, when it is needed.
    reference_->worker.reset();
  }
}

Timing::~Timing() {
  const Timing* self = this;
  reference_->staged_by.compare_exchange_strong(self, nullptr);
}

Record Timing::measure() {
  const Subject& subject = stage_.subject(spec_.whose);
  return is_program_ ? measure_program(subject) : measure_call(subject);
}

void Timing::stage_reference(const protocol::Invocation& invocation, int inputs) {
  reference_->staged_by = nullptr;
  const std::string& assignment = stage_.setup().assignment.name;
  if (std::exchange(reference_->assignment, assignment) != assignment) reference_->worker.reset();
  reference_->retire_if_worn();
  std::optional<OutputFile>& outputs = reference_->outputs;
  if (!outputs || outputs->size() != invocation.output_file_bytes)
    outputs.emplace(invocation.output_file_bytes);
  reference_session_.emplace(*stage_.reference(), card_options(Whose::reference), reference_->worker);
  reference_session_->keeps_calls = true;
  reference_session_->invoke(invocation, inputs, outputs->descriptor());
  reference_->staged_by = this;
}

Record Timing::measure_call(const Subject& subject) {
  const std::lock_guard lock(shared_.in_use);
  shared_.retire_if_worn();
  Session session(subject, card_options(spec_.whose), shared_.worker);
  session.keeps_calls = true;
  Record record = stage_.play(spec_.test, *script_, session);
  note_the_card(record, shared_, *stage_.setup().card, subject);
  if (!record.passed()) return record;
  if (session.comparisons.empty()) {
    throw InputError(fmt::format(
        "the speed test {} must end with a call whose result a cugrade matcher checks", spec_.test.name));
  }
  record.measurement = Measurement();
  try {
    take_turns(session, *record.measurement);
  } catch (const EndTest& end) {
    stage_.note_early_end(end, record);
  }
  record.card = card_;
  return record;
}

double Timing::neighbours_delay() const {
  const double latency = reference_session_ ? reference_->worker->card_now().latency_seconds : 0;
  return latency > idle_latency_seconds ? latency : 0;
}

void Timing::take_turns(Session& session, Measurement& measurement) {
  const protocol::Invocation& invocation = session.kept().invocation;
  const bool has_reference = stage_.reference() != nullptr;
  outputs_ = Mapping(invocation.output_file_bytes, PROT_READ, MAP_SHARED, session.kept().outputs.get());
  measurement.bytes = bytes_of(invocation, false);
  card_ = shared_.worker->card_at_start();

  const std::lock_guard lock(reference_->in_use);
  if (has_reference && (reference_->staged_by != this || session.kept().calls > 1)) {
    for_the_reference([&] { stage_reference(invocation, session.kept().inputs.get()); });
  }
  std::vector<Pair> pairs;
  for (std::size_t round = 0; round < most_rounds; ++round) {
    if (measurement.disturbed)
      std::this_thread::sleep_for(std::chrono::duration<double>(seconds_to_let_noise_pass[round]));
    const CardLock alone(stage_.setup().card->uuid, CardLock::Need::timing);
    const double delay_before = neighbours_delay();
    const Clock::time_point start = Clock::now();
    const std::size_t count = fewest_pairs_in_a_round + secret_number() % 5;
    const auto earns_nothing = [&](const std::vector<Pair>& taken) {
      return has_reference && std::ranges::all_of(taken, [&](const Pair& pair) {
               return pair.seconds > slow_beyond_doubt_seconds &&
                      share_(pair.seconds / pair.reference_seconds / 4) == 0;
             });
    };
    const auto wants_another = [&](std::size_t taken) {
      if (taken < count)
        return taken < 2 || seconds_since(start) < (earns_nothing(pairs) ? 0 : seconds_for_a_round);
      // A steadier figure changes no points, so it is not worth keeping others waiting.
      return has_reference && !alone.was_contended() && seconds_since(start) < seconds_for_a_steady_ratio &&
             !is_settled(pairs);
    };
    // Noise may have passed, but the least overhead only gets surer with more pairs.
    if (measurement.disturbed) pairs.clear();
    // Cores differ in how quickly they launch, so both turns use ours, which is free while we wait. On a busy
    // machine it may not be.
    const bool seems_quiet = round == 0 && !alone.was_contended();
    for (std::size_t i = 0; wants_another(i); ++i) {
      pairs.push_back(take_pair(session, measurement, i % 2 == 0, seems_quiet ? sched_getcpu() : any_core));
      alone.keep_alive();
    }
    // A short kernel queued behind the flush keeps its time slice. Anything else can be made to wait.
    const bool exposed =
        !invocation.is_launch || std::max(pairs.back().seconds, pairs.back().reference_seconds) > 1e-3;
    summarise(measurement, pairs, exposed ? std::max(delay_before, neighbours_delay()) : 0, share_);
    if (!measurement.disturbed && measurement.suspicion.empty()) break;
  }
  if (!has_reference) return;
  verify(session, last_replies_.first, last_replies_.second, true);
  const double peak = card_.peak_bytes_per_second;
  if (measurement.ratio < 0.7 && peak > 0 && bytes_of(invocation, true) > 1.05 * peak * measurement.seconds) {
    measurement.suspicion = feedback::clauses::faster_than_memory;
  }
}

Pair Timing::take_pair(Session& session, Measurement& measurement, bool submission_first, int core) {
  const protocol::Refill refill{secret_number(), core};
  Pair pair;
  const auto turn = [&](Session& whose, double& seconds, double& overhead) {
    // This also makes the card switch to the right context before our clock starts.
    whose.ask(refill);
    const Clock::time_point start = Clock::now();
    protocol::Reply reply = whose.ask(protocol::TimeCall{core});
    const double round_trip = seconds_since(start);
    seconds = std::min(reply.seconds, round_trip);
    overhead = round_trip - seconds;
    return reply;
  };
  const auto references_turn = [&] {
    if (!reference_session_) return;
    last_replies_.second = for_the_reference(
        [&] { return turn(*reference_session_, pair.reference_seconds, pair.reference_overhead); });
  };
  if (!submission_first) references_turn();
  last_replies_.first = turn(session, pair.seconds, pair.overhead);
  if (submission_first) references_turn();
  measurement.leaves_threads =
      measurement.leaves_threads || last_replies_.first.new_threads > last_replies_.second.new_threads;
  if (reference_session_) verify(session, last_replies_.first, last_replies_.second, false);
  return pair;
}

void Timing::verify(Session& session, const protocol::Reply& found, const protocol::Reply& expected,
                    bool whole) {
  const protocol::Sample sample{secret_number(), whole ? UINT64_MAX : sampled_elements};
  session.ask(sample);
  for_the_reference([&] { return reference_session_->ask(sample); });
  const protocol::Invocation& invocation = session.kept().invocation;
  const std::string found_result = session.result_in(found),
                    expected_result = reference_session_->result_in(expected);
  for (const Compared& compared : session.comparisons) {
    // Each of the two may be a whole tolerance from the truth.
    const Closeness closeness{compared.closeness.field, 2 * compared.closeness.absolute,
                              2 * compared.closeness.relative};
    Comparison comparison{found_result.data(), expected_result.data(), 1, invocation.result, {}, closeness};
    if (compared.argument < invocation.arguments.size()) {
      const protocol::Argument& argument = invocation.arguments[compared.argument];
      comparison.found = outputs_.data() + argument.output_offset;
      comparison.expected = reference_->outputs->data() + argument.output_offset;
      comparison.count = std::min(argument.count, sample.count);
      comparison.element = argument.type;
    } else if (closeness.field.size != invocation.result.size) {
      comparison.closeness.field = invocation.result;
    }
    if (comparison.count == 0 ||
        std::memcmp(comparison.found, comparison.expected, comparison.count * comparison.element.size) == 0 ||
        agrees(comparison)) {
      continue;
    }
    throw EndTest{session.placed(feedback::wrong_when_repeated())};
  }
}

Options Timing::card_options(Whose whose) const {
  const Patience patience = whose == Whose::reference ? Patience::generous : Patience::usual;
  Options options = stage_.options_for({.whose = whose, .manner = Manner::timed, .patience = patience});
  options.time_kernels = is_program_;
  return options;
}

void Timing::start_program() {
  if (!script_) script_ = stage_.start(spec_, service_);
  if (!program_)
    program_ = std::make_unique<Worker>(card_options(spec_.whose), script_->opening().program->input);
}

std::pair<Record, double> Timing::time_program(const Subject& subject) {
  start_program();
  card_ = program_->card_at_start();
  std::unique_ptr<Worker> unused;
  Session session(subject, card_options(spec_.whose), unused);
  session.early_program = std::move(program_);
  const CardLock alone(stage_.setup().card->uuid, CardLock::Need::timing);
  Record record = stage_.play(spec_.test, *std::exchange(script_, nullptr), session);
  double seconds = 0;
  for (const Execution& execution : record.executions) seconds += execution.kernel_seconds;
  return {std::move(record), seconds};
}

// Each run costs a process and a context, so there are few, and the quickest counts: noise only ever adds.
Record Timing::measure_program(const Subject& subject) {
  Record record = Record::undecided(spec_.test, feedback::notes::reference_failed_on_the_card);
  Measurement measurement;
  record.measurement = measurement;
  if (stage_.reference() != nullptr) {
    if (reference_program_seconds_.empty()) return record;
    measurement.reference_seconds = std::ranges::min(reference_program_seconds_);
  }
  std::vector<double> times;
  do {
    std::tie(record, times.emplace_back()) = time_program(subject);
    // With no reference a case may have nothing to be compared with, but it still has a time.
    if (stage_.reference() == nullptr && !record.failed() && times.back() > 0) record.status = Status::passed;
    if (!record.passed()) return record;
    std::ranges::sort(times);
    measurement.seconds = times.front();
    if (measurement.reference_seconds == 0 || measurement.seconds == 0) break;
    measurement.ratio = measurement.seconds / measurement.reference_seconds;
    const bool confirmed = times.size() > 1 && (times[1] < 1.1 * times[0] || share_(measurement.ratio) == 0);
    const bool crowded = card_.latency_seconds > idle_latency_seconds && measurement.seconds > 1e-3;
    measurement.disturbed = crowded || (share_(measurement.ratio) < 1 && !confirmed);
  } while (measurement.disturbed && times.size() < most_rounds);
  if (measurement.ratio > 0 && measurement.ratio < 0.1)
    measurement.suspicion = feedback::clauses::faster_than_is_likely;
  record.card = card_;
  record.measurement = measurement;
  return record;
}

}  // namespace cugrade::runs
