#pragma once

// Lets a grade wait out a runaway's limit once, and not in every test of every check.
//
// An emulated run first gets a brief try, which nearly all finish. Of those that do not, one at a time gets
// the rubric's limits. If it runs away, a brief try that ends at the same place is that runaway again. If it
// ends, the program is only slow, and later runs get the rubric's limits at once.

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "runs/record.hpp"
#include "runs/spec.hpp"

namespace cugrade::runs {

/// For one build. Any thread may use it.
class Runaways {
 public:
  using Make = std::function<Record(const Spec&)>;

  Record run(const Spec& spec, const Make& make);

 private:
  struct Found {
    SourceLine where;
    /// The experiment changed what the program saw, so it may be right in other runs.
    bool was_provoked = false;
    Record full;
  };

  void note(const Spec& spec, const Record& full, const SourceLine& where);
  std::atomic<bool>& slowness_of(const Spec& spec);

  std::mutex full_try_;
  std::vector<Found> found_;
  std::atomic<bool> is_only_slow_ = false;
  /// The same, for runs whose experiment changes what the program sees.
  std::atomic<bool> is_only_slow_if_provoked_ = false;
};

}  // namespace cugrade::runs
