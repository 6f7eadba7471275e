#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "runs/script.hpp"
#include "runs/service.hpp"
#include "toolchain/cache.hpp"

namespace cugrade::runs {

struct Setup {
  const Assignment& assignment;
  toolchain::Cache cache;
  std::optional<toolchain::Card> card;
  sandbox::Author author = sandbox::Author::someone_else;
  /// Waits for the student's shared object. Throws Abandoned if there will be none.
  std::function<Path()> submission;
  /// Builds the reference's. Empty where the course has none, as in a handout.
  std::function<std::optional<Path>()> reference = [] { return std::nullopt; };
};

/// What every real run needs: the builds, a script, and a worker's options. Any thread may use it.
class Stage {
 public:
  explicit Stage(Setup setup);

  const Setup& setup() const { return setup_; }
  /// Waits for that build.
  const Subject& subject(Whose whose) const;
  /// Null where the course has none.
  const Subject* reference() const { return reference_.get().get(); }

  std::unique_ptr<Script> start(const Spec& spec, Service& service) const;
  Options options_for(const Spec& spec, bool large = false) const;

  /// Plays a script to its end.
  Record play(const Test& test, Script& script, Session& session) const;
  /// The same in workers of its own, which it ends.
  Record play_alone(const Spec& spec, Script& script, const Options& options) const;
  /// Makes the record say why the test ended early.
  void note_early_end(const EndTest& end, Record& record) const;

 private:
  Setup setup_;
  std::shared_future<std::unique_ptr<Subject>> submission_;
  std::shared_future<std::unique_ptr<Subject>> reference_;
};

}  // namespace cugrade::runs
