#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "rubric/fields.hpp"

namespace cugrade {

/// A stage of the work, as `cugrade watch` leads a student through it. It decides no point.
struct TodoStep {
  std::string title;
  /// The numbers of the starter's comments "TODO 3".
  std::vector<std::size_t> todos;
  /// It is done when none of these has lost anything.
  std::vector<std::string> checks;
  /// Each gives more away than the one before.
  std::vector<std::string> hints;
};

/// `read_check_id` refuses what is not the id of one of the rubric's checks.
std::vector<TodoStep> read_steps(const Field& list,
                                 const std::function<std::string(const Field&)>& read_check_id);

}  // namespace cugrade
