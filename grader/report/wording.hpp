#pragma once

// The phrases that every rendering of a score shares.

#include <string>
#include <string_view>
#include <vector>

#include "feedback/causes.hpp"
#include "score/score.hpp"

namespace cugrade::report {

constexpr const char* effects_heading = "This probably also explains:";
constexpr const char* printed_heading = "Your code printed:";

/// Printable, with spaces for newlines.
std::string on_one_line(std::string_view text);

/// "a.cu:44", "a.cu", or nothing.
std::string place_of(const SourceLine& where);

/// "race", or "leak (not charged)".
std::string kind_of(const Finding& finding);

/// "in A.B, A.C and 2 more; see also a.cu:7", or nothing.
std::string circumstances_of(const Finding& finding);

/// The check's note, after its time if it has one: "0.42 ms, 81% of the card's peak."
std::string note_of(const CheckScore& check);

/// "lab, on the CPU, public tests only".
std::string heading_of(const Score& score);

/// What follows the points earned: "/ 100, and 70 pending (provisional)", or in a handout "of the 60 points
/// that can be checked here".
std::string beside_the_points(const Score& score);
/// "Score: 20 / 100".
std::string total_of(const Score& score);

/// Those about the whole submission, then each check's.
std::vector<Finding> findings_of(const Score& score);

/// "wrong-result in A.B and 2 more: out[3] is 0, but should be 1".
std::string effect_of(const Finding& effect);

/// Unchecked calls come by the dozen, and other mistakes now and then. Each is fixed in the same way.
bool lists_repeats_briefly(const feedback::Cause& cause);
/// One for each message: "a.cu:11, 12: when cudaMalloc fails, the program does not notice".
std::vector<std::string> brief_repeats_of(const feedback::Cause& cause);

/// "cugrade test Small.Square", or nothing.
std::string replay_command_of(const Finding& finding);

/// A check with pending points is shown by what it has decided: as failed once it has lost any, and in a
/// handout as passed if its public tests did.
CheckStatus shown_status(const CheckScore& check, const Score& score);
/// In a handout, only the points that can be checked there, if there are any.
double shown_maximum(const CheckScore& check, const Score& score);
/// In a handout: "Checked after you hand in: 40 more points, for results (25), speed (15)."
std::string checked_later(const Score& score);

/// Whether it was graded, and lost no point.
bool is_faultless(const Score& score);

}  // namespace cugrade::report
