#pragma once

// The one place that merges repeats, so that a cause is reported once. `add_once` is the mechanism, and the
// functions below it say what counts as one cause at each stage, from one run up to a whole score.

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "feedback/test_finding.hpp"
#include "feedback/timers.hpp"

namespace cugrade {
struct Score;
}

namespace cugrade::feedback {

/// Appends `item` and returns null, unless `is_same(earlier, item)` for some earlier one. Then it returns the
/// first such, and the caller may fold `item` into it.
template <class Item, class Same = std::equal_to<>>
Item* add_once(std::vector<Item>& kept, const Item& item, Same is_same = {}) {
  const auto first = std::ranges::find_if(kept, [&](const Item& earlier) { return is_same(earlier, item); });
  if (first != kept.end()) return &*first;
  kept.push_back(item);
  return nullptr;
}

/// The same for the device, which passes facts on as they come and keeps only what tells them apart.
template <class... Parts>
class Causes {
 public:
  bool is_first(const Parts&... parts) { return seen_.insert({parts...}).second; }
  std::size_t size() const { return seen_.size(); }

 private:
  std::set<std::tuple<Parts...>> seen_;
};

/// Whether one is at a line that takes part in the other.
bool share_a_line(const Finding& one, const Finding& other);
/// Of one kind, and at one line.
bool is_at_same_line(const Finding& one, const Finding& other);

/// Equal for tests that failed of one cause.
std::string cause_key(const TestFinding& failure);

/// Within a run. Findings of one kind that share a line are one, and a charged one ousts notes.
void add_fault_of_a_run(std::vector<Finding>& kept, const Finding& finding);
/// Likewise across runs, where the first also gathers the tests that met it.
void add_fault_of_a_test(std::vector<Finding>& kept, const Finding& finding);

/// Equal findings are one, with the labels of all their timers.
void add_fault_of_a_timer(std::vector<TimerFinding>& kept, const TimerFinding& fault);

/// An error with the words or the line of an earlier one, or that follows from it, only adds its line to that
/// one. Returns true if it is new.
bool add_compile_error(std::vector<Finding>& kept, const Finding& error);

/// Keeps a finding under the first check that met it. The others' notes point there.
void merge_across_checks(Score& score);

}  // namespace cugrade::feedback
