#pragma once

// One test, laid out for a student. It is plain data, which report/ renders as text or as a page. Its strings
// may come from the student's program, and are not yet safe to show.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "score/finding.hpp"

namespace cugrade::debugging {

struct Entry {
  enum class Look : std::uint8_t { plain, wrong, unwritten, written, read };

  std::string text;
  Look look = Look::plain;
  /// In a frame: the thread that wrote or read it, as a number and as its coordinates.
  std::uint32_t thread = 0;
  std::string thread_label;
  std::string remark;
};

/// Part of a matrix, some arrays above one another, or the first lines of a text.
struct Grid {
  std::string title;
  /// Either may be empty.
  std::vector<std::string> column_labels;
  std::vector<std::string> row_labels;
  std::vector<std::vector<Entry>> rows;
  bool is_text = false;
  /// The next grid has what was found in its place.
  bool is_expected = false;
};

/// Where an output's wrong elements lie.
struct WrongMap {
  std::string name;
  bool is_matrix = false;
  std::size_t elements = 0;
  /// Of the output. One that is no matrix is folded into rows, of which the last may be short.
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// What one mark stands for.
  std::size_t rows_per_mark = 1;
  std::size_t columns_per_mark = 1;
  /// Of '.' for right, 'x' for wrong and '?' for never written.
  std::vector<std::string> marks;
  /// The grids show every element already.
  bool is_small = false;
};

struct RacePicture {
  struct Side {
    std::string thread;
    /// "writes it".
    std::string deed;
    SourceLine where;
    std::string source;
  };

  std::string element;
  /// In the order that the code seems to mean.
  std::array<Side, 2> sides;
  /// What is missing between them.
  std::string gap;
};

/// What one thread did, or what happened to one element.
struct History {
  struct Step {
    SourceLine where;
    /// Empty in a thread's own history.
    std::string actor;
    std::string deed;
    /// Empty for a barrier or a launch.
    std::string element;
    std::string value;
    std::string remark;
    bool is_alarming = false;
  };

  std::string title;
  std::vector<Step> steps;
  bool is_cut = false;
};

/// The arrays that a block reached between two barriers.
struct Frame {
  std::string title;
  std::vector<Grid> grids;
};

struct Walkthrough {
  enum class Outcome : std::uint8_t {
    passed,
    /// The results are right, but a checker found a fault.
    faulty,
    failed,
    undecided,
    not_built,
  };

  std::string test;
  /// Empty unless the assignment has several.
  std::string program;
  Outcome outcome = Outcome::passed;
  /// Each call, launch by the test, or command line. The values are those of the last.
  std::vector<std::string> calls;
  std::vector<std::string> launches;
  /// Compile errors, or what the checkers found, or why the program ended.
  std::vector<Finding> faults;
  std::vector<RacePicture> races;
  std::vector<Grid> grids;
  std::vector<WrongMap> maps;
  std::optional<Finding> wrong_result;
  /// How the first wrong element came by its value, from the last step back.
  std::vector<std::string> origin;
  /// The thread that wrote it, or else the one at fault, and the options that follow that thread.
  std::string thread_to_follow;
  std::string options_to_follow;
  std::vector<History> histories;
  std::string frames_title;
  std::vector<Frame> frames;
  std::vector<std::string> printed;
  std::size_t more_printed = 0;
  /// It printed more than is kept, so `more_printed` is too low.
  bool is_printing_cut = false;
  std::vector<Finding> warnings;
  /// Why it is undecided, what was not looked at, and how the other tests did.
  std::vector<std::string> notes;
};

}  // namespace cugrade::debugging
