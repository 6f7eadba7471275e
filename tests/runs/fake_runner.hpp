#pragma once

// A Runner that starts no process: the test says what each run gives.

#include <gmock/gmock.h>

#include "runs/service.hpp"

namespace cugrade::runs {

class FakeRunner : public Runner {
 public:
  Record perform(const Spec& spec, Service& /*service*/) override {
    {
      const std::lock_guard lock(mutex_);
      performed.push_back(spec);
    }
    Record record = answer(spec);
    record.test = spec.test;
    return record;
  }

  std::vector<Test> compiled_tests() override { return tests; }
  bool has_reference() override { return with_reference; }
  /// A stack's numbers are its lines.
  CallSite site_of(Whose /*whose*/, const protocol::HostStack& stack) override {
    CallSite site;
    for (const std::uint64_t line : stack) site.lines.push_back({"a.cu", static_cast<int>(line)});
    return site;
  }

  std::size_t count(Manner manner, Whose whose = Whose::submission) const {
    return std::ranges::count_if(
        performed, [&](const Spec& spec) { return spec.manner == manner && spec.whose == whose; });
  }

  std::function<Record(const Spec&)> answer;
  std::vector<Test> tests;
  bool with_reference = true;
  std::vector<Spec> performed;

 private:
  std::mutex mutex_;
};

/// With one process, whose record is whole.
inline Record passed(protocol::RuntimeReport report = {.launches = 1}) {
  report.is_whole = true;
  return {.executions = {{.report = std::move(report)}}};
}

inline Record failed(FindingKind kind, int line = 1, protocol::RuntimeReport report = {.launches = 1}) {
  Record record = passed(std::move(report));
  record.status = Status::failed;
  record.failure = {.finding = {.kind = kind, .where = {"a.cu", line}, .message = std::string(name_of(kind))},
                    .is_fault = kind != FindingKind::wrong_result};
  return record;
}

inline Record proven_endless() {
  const fact::UnfinishedKernel loop{fact::UnfinishedKernel::Ending::endless_loop};
  return failed(FindingKind::timeout, 1, {.facts = {{.what = loop}}, .stop = protocol::Stop::budget});
}

class WithFakeRuns : public testing::Test {
 protected:
  Assignment assignment_{.name = "lab", .files = {"a.cu"}};
  FakeRunner runner_;
  Service service_{runner_, assignment_, 2};
};

}  // namespace cugrade::runs
