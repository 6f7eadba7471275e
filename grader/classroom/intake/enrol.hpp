#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classroom/intake/collect.hpp"

namespace cugrade::classroom {

/// All that one call of `cugrade class` asks for, short of grading.
struct Enrolment {
  Path course;
  /// A folder, an LMS's download, or a roster with repositories. Empty means to collect nothing new.
  Path submissions;
  /// In place of the course's.
  Path roster;
  /// Forget what earlier runs collected.
  bool forget_earlier = false;
  std::optional<std::uint64_t> seed;
  /// "NAME=STUDENT".
  std::vector<std::string> matches;
  /// "STUDENT=PATH", or "STUDENT=" to drop the patch.
  std::vector<std::string> patches;
  /// Students to grade afresh; "all" means everyone.
  std::vector<std::string> regrades;
  /// Students whose grade stands, whatever the last run asked about it; "all" means everyone.
  std::vector<std::string> releases;

  std::size_t threads = 1;
  Progress progress;
  std::function<Moment()> clock = [] {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  };
};

/// Brings the class folder's record up to date. The caller holds the folder's lock.
void enrol(const Enrolment& request, const Assignment& assignment, const ClassFolder& folder);

/// Changes with the rubric, the tests, the starter and the reference, and not with the handout's text.
std::string rubric_digest_of(const Assignment& assignment);

}  // namespace cugrade::classroom
