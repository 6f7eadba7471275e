#pragma once

// Which printed numbers are times.
//
// The reference runs under several made-up clocks, with all else the same. A number that varies between those
// runs is a time, or comes from one, and is replaced by a mark in the expected text. How a line looks decides
// only where those runs say nothing, and whether a line that nobody expects may be ignored.

#include <span>
#include <string>
#include <string_view>

namespace cugrade::testkit {

/// In expected text, stands for any number.
inline constexpr std::string_view time_mark = "{time}";

/// The line's words in lower case. Its numbers, marks, punctuation and units of time make no difference.
std::string wording_of(std::string_view line);

/// Whether the line has a number, and a unit of time or rate or a word such as "elapsed".
bool looks_like_timing(std::string_view line);

/// What to take for a time on a line that looks like timing.
enum class Guess { nothing, all_but_bare_integers, every_number };

/// `text` with a mark for each number that varies between `runs`. Lines that fewer than two of them have are
/// left to `guess`.
std::string with_times_marked(std::string_view text, std::span<const std::string> runs, Guess guess);

/// Blanks the lines that only report marked times, such as "Kernel time: {time} ms".
std::string without_time_reports(std::string_view text);

/// The line with a mark wherever `model` has one, counting their numbers from the left.
std::string marked_like(std::string_view line, std::string_view model);

/// If `expected` starts with a mark and `found` with a number, takes them off, with their units of time.
bool take_marked_time(std::string_view& found, std::string_view& expected);

}  // namespace cugrade::testkit
