#pragma once

// What a student is told when the course is to blame.

#include <string>

namespace cugrade::feedback::course_faults {

constexpr const char* costs_nothing = "This costs you nothing. Tell the course staff.";
constexpr const char* reference_fails = "The reference fails in the same way, so this is the course's fault.";
constexpr const char* reference_fails_a_part =
    "The reference fails a part of this too, so that part is the course's fault.";

inline std::string refused_call(const std::string& file, const std::string& function) {
  return "The course's " + file + " calls " + function + ", which the sandbox refuses.";
}

inline std::string crash_with_no_reference(const std::string& file) {
  return "The crash is in the course's " + file + ", and there is no reference to try; staff must decide.";
}

}  // namespace cugrade::feedback::course_faults
