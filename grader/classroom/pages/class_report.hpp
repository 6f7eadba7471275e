#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "classroom/gradebook/standing.hpp"

namespace cugrade::classroom {

/// The page for staff. It takes the scores one at a time, so a class is never in memory at once.
class ClassReport {
 public:
  void add(const std::string& student, const Score& score);

  std::string html_page(const Classroom& classroom, const std::vector<Standing>& standings,
                        const std::vector<ScoreChange>& changes) const;

  struct Mistake {
    std::string example;
    std::vector<std::string> students;
  };
  /// By check, kind and hint: messages differ from student to student, but one cause has one hint.
  using Mistakes = std::map<std::tuple<std::string, FindingKind, std::string>, Mistake>;
  /// By student.
  using Concerns = std::map<std::string, std::vector<std::string>>;

 private:
  Mistakes mistakes_;
  Concerns concerns_;
};

}  // namespace cugrade::classroom
