// The grader's end of a test host.

#include "feedback/run_notes.hpp"
#include "protocol/wire.hpp"
#include "runs/script.hpp"
#include "runs/test_files.hpp"
#include "support/errors.hpp"

namespace cugrade::runs {

using namespace testkit;

namespace {

constexpr double host_seconds_per_step = 120;

class HostedTest : public Script {
 public:
  HostedTest(const Test& test, const Assignment& assignment, std::uint64_t seed)
      : test_(test), assignment_(assignment), seed_(seed) {
    start();
  }

  bool is_large() override {
    if (!large_ && !step_) receive();
    return large_;
  }

  Opening opening() override {
    const Step& step = next();
    return {std::get_if<RunProgram>(&step), std::get_if<protocol::Invocation>(&step),
            files_.empty() ? -1 : files_.front().get()};
  }

  void play(Session& session) override {
    bool is_first = true;
    session.in_any_arrangement([&] {
      if (!std::exchange(is_first, false)) start();
      play_once(session);
    });
  }

 private:
  void play_once(Session& session) {
    for (; !std::holds_alternative<Ended>(next()); step_.reset()) {
      if (const auto* invocation = std::get_if<protocol::Invocation>(&next())) {
        channel_.send(protocol::to_wire(session.invoke(*invocation, files_.at(0).get(), files_.at(1).get())));
      } else if (const auto* program = std::get_if<RunProgram>(&next())) {
        channel_.send(protocol::to_wire(session.run(*program)));
      } else if (const auto* compared = std::get_if<Compared>(&next())) {
        session.comparisons.push_back(*compared);
      } else if (std::holds_alternative<Shown>(next())) {
        const std::string bytes = read_from_start(files_.at(0).get(), std::string::npos);
        session.transcript->exchanges.back().comparisons.push_back(
            protocol::from_wire<ShownComparison>(bytes).value());
      } else {
        throw EndTest{session.placed(std::get<Failed>(next()).failure)};
      }
    }
    const std::string& undecided = std::get<Ended>(next()).undecided;
    if (!undecided.empty())
      throw EndTest{.pending = feedback::notes::test_decided_nothing(test_.name, test_.hidden, undecided)};
  }

  void start() {
    step_.reset();
    auto [ours, theirs] = protocol::Channel::pair();
    channel_ = std::move(ours);
    host_ =
        std::make_unique<sandbox::Process>(start_test_host(test_, assignment_, seed_, theirs.descriptor()));
  }

  void receive() {
    if (std::exchange(waits_to_go_on_, false)) channel_.send(protocol::to_wire(Answer()));
    std::optional<protocol::Packet> packet;
    if (host_->wait_readable(channel_.descriptor(), host_seconds_per_step)) packet = channel_.receive();
    if (!packet) {
      step_ = Ended{feedback::clauses::process_ended(host_->stop())};
      return;
    }
    Step step = protocol::from_wire<Step>(packet->bytes).value();
    if (std::holds_alternative<IsLarge>(step)) {
      large_ = waits_to_go_on_ = true;
    } else {
      step_ = std::move(step);
      files_ = std::move(packet->files);
    }
  }

  const Step& next() {
    while (!step_) receive();
    return *step_;
  }

  Test test_;
  const Assignment& assignment_;
  std::uint64_t seed_;
  protocol::Channel channel_;
  std::unique_ptr<sandbox::Process> host_;
  bool large_ = false;
  bool waits_to_go_on_ = false;
  std::optional<Step> step_;
  std::vector<Descriptor> files_;
};

}  // namespace

std::unique_ptr<Script> start_hosted_test(const Test& test, const Assignment& assignment,
                                          std::uint64_t seed) {
  return std::make_unique<HostedTest>(test, assignment, seed);
}

}  // namespace cugrade::runs
