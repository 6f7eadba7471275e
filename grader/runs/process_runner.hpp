#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "runs/gpu/shared_worker.hpp"
#include "runs/gpu/timing.hpp"
#include "runs/runaways.hpp"
#include "runs/stage.hpp"

namespace cugrade::runs {

/// The real Runner: it starts test hosts and workers.
class ProcessRunner : public Runner {
 public:
  explicit ProcessRunner(Setup setup);

  Record perform(const Spec& spec, Service& service) override;
  void prepare(const Spec& spec, Service& service) override;
  std::vector<Test> compiled_tests() override { return tests_.get(); }
  bool has_reference() override { return stage_.reference() != nullptr; }
  CallSite site_of(Whose whose, const protocol::HostStack& stack) override;

 private:
  /// A run that has begun, while the submission is still being compiled.
  struct Started {
    std::unique_ptr<Script> script;
    std::unique_ptr<Worker> program;
    std::unique_ptr<Timing> timing;
  };

  bool is_worth_preparing(const Spec& spec);
  Started start(const Spec& spec, Service& service);
  void set_aside(const Spec& spec, Started started);
  /// Starts it, if none was set aside.
  Started take_started(const Spec& spec, Service& service);
  Record make(const Spec& spec, Service& service);
  Record on_card(const Spec& spec, Started started, Service& service);
  Record check_card(const Spec& spec);
  SharedWorker& card_worker(Whose whose) { return card_workers_[static_cast<int>(whose)]; }

  Stage stage_;
  std::shared_future<std::vector<Test>> tests_;
  /// The reference has its own, which the submission cannot have spoilt.
  SharedWorker card_workers_[2];
  Runaways runaways_;
  std::mutex starting_;
  std::multimap<std::string, Started> started_;
  std::map<Manner, std::set<std::string>> prepared_;
  /// Those that have said so when they were prepared.
  std::set<std::string> large_tests_;
  std::atomic<std::size_t> early_contexts_ = 0;
};

}  // namespace cugrade::runs
