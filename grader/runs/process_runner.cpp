#include "runs/process_runner.hpp"

#include "runs/emulated/budget.hpp"
#include "runs/emulated/estimate.hpp"
#include "runs/emulated/large.hpp"
#include "runs/gpu/card_lock.hpp"
#include "runs/gpu/keeper.hpp"
#include "runs/gpu/sanitizer.hpp"
#include "runs/kept_records.hpp"
#include "runs/test_files.hpp"

namespace cugrade::runs {
namespace {

// These bound the memory that waiting tests hold.
constexpr std::size_t most_started_tests = 32;
constexpr std::size_t most_early_contexts = 4;
// A small test that takes longer than this on a card may be stuck.
constexpr double patience_seconds = 0.3;

/// A started run serves any patience, and any experiment but an estimate.
std::string beginning_of(const Spec& spec) {
  Spec plain = spec.as(spec.manner);
  plain.patience = Patience::usual;
  return (spec.experiment.estimating ? "estimate " : "") + plain.key();
}

std::uint64_t bytes_of(const Opening& opening) {
  if (opening.invocation != nullptr)
    return opening.invocation->input_file_bytes + opening.invocation->output_file_bytes;
  if (opening.program == nullptr) return 0;
  std::uint64_t bytes = opening.program->input.input.size();
  for (const auto& [name, content] : opening.program->input.files) bytes += content.size();
  for (const protocol::ProgramArray& array : opening.program->input.arrays) bytes += array.bytes();
  return bytes;
}

}  // namespace

ProcessRunner::ProcessRunner(Setup setup)
    : stage_(std::move(setup)), tests_(std::async(std::launch::deferred, [this] {
        return runs::compiled_tests(stage_.setup().assignment, stage_.setup().cache);
      })) {}

ProcessRunner::Started ProcessRunner::start(const Spec& spec, Service& service) {
  if (spec.experiment.estimating) return {start_for_an_estimate(spec, stage_, service)};
  if (spec.manner != Manner::timed) return {stage_.start(spec, service)};
  return {.timing = std::make_unique<Timing>(stage_, card_worker(spec.whose), spec, service)};
}

void ProcessRunner::set_aside(const Spec& spec, Started started) {
  const std::lock_guard lock(starting_);
  started_.emplace(beginning_of(spec), std::move(started));
}

ProcessRunner::Started ProcessRunner::take_started(const Spec& spec, Service& service) {
  std::unique_lock lock(starting_);
  if (auto found = started_.extract(beginning_of(spec))) return std::move(found.mapped());
  lock.unlock();
  return start(spec, service);
}

bool ProcessRunner::is_worth_preparing(const Spec& spec) {
  if (spec.manner == Manner::timed) return true;
  const std::lock_guard lock(starting_);
  if (spec.runs_if_large) return large_tests_.contains(beginning_of(spec));
  std::set<std::string>& prepared = prepared_[spec.manner];
  return spec.whose == Whose::submission && prepared.size() < most_started_tests &&
         prepared.insert(spec.key()).second;
}

void ProcessRunner::prepare(const Spec& spec, Service& service) {
  if (!is_worth_preparing(spec)) return;
  // A large test's host has been started already, and waits to hear whether its inputs are wanted.
  Started started = spec.runs_if_large ? take_started(spec, service) : start(spec, service);
  if (spec.runs_if_large && budget_for_large(service, spec)) started.script->opening();
  if (spec.experiment.estimating) started.script->opening();
  if (!stage_.setup().card && spec.manner == Manner::emulated && started.script->is_large()) {
    const std::lock_guard lock(starting_);
    large_tests_.insert(beginning_of(spec));
  }
  const Opening opening = spec.manner == Manner::on_card ? started.script->opening() : Opening();
  if (opening.invocation != nullptr) card_worker(spec.whose).warm_up(stage_.options_for(spec));
  if (opening.program != nullptr) keep_open(*stage_.setup().card);
  if (opening.program != nullptr && early_contexts_++ < most_early_contexts)
    started.program = std::make_unique<Worker>(stage_.options_for(spec), opening.program->input);
  set_aside(spec, std::move(started));
}

Record ProcessRunner::perform(const Spec& spec, Service& service) {
  if (spec.manner == Manner::card_check) return check_card(spec);
  if (spec.whose == Whose::submission && spec.manner == Manner::emulated && !spec.experiment.estimating)
    return runaways_.run(spec, [&](const Spec& limited) { return make(limited, service); });
  if (spec.whose == Whose::submission || spec.manner == Manner::timed) return make(spec, service);
  return kept_or_made(spec, stage_, [&] { return make(spec, service); });
}

Record ProcessRunner::make(const Spec& spec, Service& service) {
  Started started = take_started(spec, service);
  if (spec.manner == Manner::timed) return started.timing->measure();
  if (spec.manner == Manner::on_card) return on_card(spec, std::move(started), service);
  if (spec.manner == Manner::sanitized) return sanitize(spec, *started.script, stage_);
  if (spec.experiment.estimating) return play_for_an_estimate(spec, *started.script, stage_);
  if (started.script->is_large() && !spec.experiment.skip_kernels &&
      (!spec.runs_if_large || bytes_of(started.script->opening()) > most_bytes_of_a_large_test)) {
    if (!spec.runs_if_large) set_aside(spec, std::move(started));
    return left_to_a_card(spec.test);
  }
  return stage_.play_alone(spec, *started.script, stage_.options_for(spec));
}

Record ProcessRunner::on_card(const Spec& spec, Started started, Service& service) {
  const Subject& subject = stage_.subject(spec.whose);
  const bool large = started.script->is_large();
  // A program has a process of its own, and may be run while a test of the same build holds the shared one.
  SharedWorker unshared;
  SharedWorker& shared = spec.main ? unshared : card_worker(spec.whose);
  const std::lock_guard lock(shared.in_use);
  shared.retire_if_worn();
  Session session(subject, stage_.options_for(spec, large), shared.worker);
  session.early_program = std::move(started.program);
  if (!large && !spec.main)
    session.impatience = {patience_seconds,
                          [&] { return emulate(service, spec.as(Manner::emulated)).timed_out(); }};
  const toolchain::Card& card = *stage_.setup().card;
  const CardLock after_any_timing(card.uuid, CardLock::Need::testing);
  Record record = stage_.play(spec.test, *started.script, session);
  note_the_card(record, shared, card, subject);
  return record;
}

Record ProcessRunner::check_card(const Spec& spec) {
  SharedWorker& shared = card_worker(spec.whose);
  const std::lock_guard lock(shared.in_use);
  shared.worker.reset();
  shared.worker = std::make_unique<Worker>(stage_.options_for(spec));
  return {.card = shared.worker->card_at_start()};
}

CallSite ProcessRunner::site_of(Whose whose, const protocol::HostStack& stack) {
  const toolchain::LineTable& lines = stage_.subject(whose).lines();
  return {lines.student_frames(stack), lines.called_by_library(stack), lines.called_through_thrust(stack)};
}

}  // namespace cugrade::runs
