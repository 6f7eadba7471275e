#include "report/walkthrough_pictures.hpp"

#include <algorithm>

#include "report/terminal.hpp"
#include "report/walkthrough_words.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using debugging::Entry;
using debugging::Grid;
using debugging::RacePicture;
using Look = Entry::Look;

// All in pixels. A letter is that of the style sheet's monospace font.
constexpr int letter = 8;
constexpr int text_line = 18;
constexpr int side_of_a_mark = 18;
constexpr int letters_in_a_race_box = 50;
constexpr int race_box_width = letters_in_a_race_box * letter + 20;
constexpr int between_race_boxes = 24;

int pixels_for(std::size_t letters) { return static_cast<int>(letters) * letter; }

Html figure_of(const std::string& caption, std::string_view label, int width, int height,
               const Html& drawing) {
  return html(R"(<figure><figcaption>{0}</figcaption><div class="scrolls"><svg role="img" aria-label="{1}" )"
              R"(width="{2}" height="{3}" viewBox="0 0 {2} {3}">{4}</svg></div></figure>)",
              caption, label, width, height, drawing);
}

Html label_at(int x, int y, std::string_view look, std::string_view text) {
  return html(R"(<text x="{}" y="{}" class="{}">{}</text>)", x, y, look, text);
}

bool is_by_a_thread(const Entry& entry) { return entry.look == Look::written || entry.look == Look::read; }

Html cell_picture(const Entry& entry, int x, int y, int width, int height) {
  static constexpr std::string_view looks[] = {"plain", "wrong", "unwritten", "written", "read"};
  Html inside = label_at(x + width / 2, y + 17, "value", entry.text);
  if (!entry.remark.empty()) inside = html("<title>{}</title>{}", entry.remark, inside);
  if (is_by_a_thread(entry)) inside += label_at(x + width / 2, y + 31, "thread", entry.thread_label);
  // Steps of the golden angle keep neighbours apart, along x and along y.
  const std::uint64_t hue = entry.thread * std::uint64_t{275} / 2 % 360;
  return html(
      R"(<g class="cell {}" style="--hue:{}"><rect x="{}" y="{}" width="{}" height="{}" rx="3"/>{}</g>)",
      looks[static_cast<int>(entry.look)], hue, x + 1, y + 1, width - 3, height - 3, inside);
}

Html text_picture(const Grid& grid) {
  Html lines;
  for (std::size_t i = 0; i < grid.rows.size(); ++i) {
    const Entry& line = grid.rows[i].front();
    lines += html("<span class=\"faint\">{:>3}</span>  <span class=\"{}\">{}</span>\n", grid.row_labels[i],
                  line.look == Look::plain ? "" : "alarming", line.text);
  }
  return html("<figure><figcaption>{}</figcaption><pre>{}</pre></figure>", grid.title, lines);
}

/// A box with what one thread does, and its height.
std::pair<Html, int> race_box(const RacePicture::Side& side, int x, int y) {
  const std::string source = shortened(on_one_line(side.source), 4 * std::size_t{letters_in_a_race_box});
  const std::string folded = wrapped(source, 0, 2, {.columns = letters_in_a_race_box});
  Html lines = label_at(x + 10, y + 20, "strong", fmt::format("{}: {}", line_label(side.where), side.deed));
  int height = 20;
  for (const std::string_view line : lines_of(folded))
    lines += label_at(x + 10, y + (height += text_line), "code", shortened(line, letters_in_a_race_box));
  height += 12;
  return {html(R"(<rect class="deed" x="{}" y="{}" width="{}" height="{}" rx="4"/>{})", x, y, race_box_width,
               height, lines),
          height};
}

}  // namespace

Html picture_of(const Grid& grid) {
  if (grid.is_text) return text_picture(grid);
  int margin = 0, width = 28, height = 26;
  std::size_t columns = 0;
  for (const std::string& label : grid.row_labels) margin = std::max(margin, pixels_for(label.size() + 1));
  for (const std::string& label : grid.column_labels) width = std::max(width, pixels_for(label.size()) + 6);
  for (const std::vector<Entry>& row : grid.rows) {
    columns = std::max(columns, row.size());
    for (const Entry& entry : row) {
      width =
          std::max({width, pixels_for(entry.text.size()) + 14, pixels_for(entry.thread_label.size()) + 4});
      if (is_by_a_thread(entry)) height = 39;
    }
  }
  const int top = grid.column_labels.empty() ? 0 : text_line;
  Html drawing;
  for (int i = 0; i < std::ssize(grid.column_labels); ++i)
    drawing += label_at(margin + i * width + width / 2, 12, "column", grid.column_labels[i]);
  for (int i = 0; i < std::ssize(grid.rows); ++i) {
    const int y = top + i * height;
    if (i < std::ssize(grid.row_labels)) drawing += label_at(margin - 5, y + 17, "row", grid.row_labels[i]);
    for (int j = 0; j < std::ssize(grid.rows[i]); ++j)
      drawing += cell_picture(grid.rows[i][j], margin + j * width, y, width, height);
  }
  return figure_of(grid.title, grid.title.empty() ? "The test's values" : grid.title,
                   margin + static_cast<int>(columns) * width,
                   top + static_cast<int>(grid.rows.size()) * height, drawing);
}

Html picture_of(const debugging::WrongMap& map) {
  const int margin = pixels_for(std::to_string(first_index_in(map, map.marks.size() - 1)).size() + 1);
  const int across = static_cast<int>(map.marks.front().size()), down = static_cast<int>(map.marks.size());
  const auto mark_at = [](int x, int y, char mark) {
    return html(R"(<g class="cell {}"><rect x="{}" y="{}" width="{}" height="{}" rx="2"/>{}</g>)",
                mark == '.'   ? "right"
                : mark == 'x' ? "wrong"
                              : "unwritten",
                x, y, side_of_a_mark - 2, side_of_a_mark - 2,
                mark == '.' ? Html() : label_at(x + 8, y + 12, "value", {&mark, 1}));
  };
  Html drawing;
  for (int j = 0; j < across; j += 4) {
    drawing += label_at(margin + j * side_of_a_mark, 12, "scale",
                        fmt::format("{}{}", map.is_matrix ? "" : "+", j * map.columns_per_mark));
  }
  for (int i = 0; i < down; ++i) {
    const int y = text_line + i * side_of_a_mark;
    drawing += label_at(margin - 5, y + 12, "row", std::to_string(first_index_in(map, i)));
    for (int j = 0; j < std::ssize(map.marks[i]); ++j)
      drawing += mark_at(margin + j * side_of_a_mark, y, map.marks[i][j]);
  }
  const int legend = text_line + down * side_of_a_mark + 10;
  int x = margin;
  for (const char mark : {'.', 'x', '?'}) {
    drawing +=
        html("{}{}", mark_at(x, legend, mark), label_at(x + 22, legend + 12, "scale", meaning_of(mark)));
    x += 36 + pixels_for(meaning_of(mark).size());
  }
  return figure_of(caption_of(map), caption_of(map), std::max(x, margin + across * side_of_a_mark),
                   legend + side_of_a_mark, drawing);
}

Html picture_of(const RacePicture& race) {
  const int right = 1 + race_box_width + between_race_boxes, width = right + race_box_width + 1;
  const auto [upper, upper_height] = race_box(race.sides[0], 1, 34);
  const int gap = 34 + upper_height + 30;
  const auto [lower, lower_height] = race_box(race.sides[1], right, gap + 16);
  const int height = gap + 16 + lower_height + 12;
  Html drawing;
  for (const int side : {0, 1}) {
    const int middle = side * right + race_box_width / 2;
    drawing += html(R"(<path class="lifeline" d="M{} 22V{}"/>{})", middle, height,
                    label_at(middle, 14, "strong middle", race.sides[side].thread));
  }
  drawing += html(R"({}{}<path class="gap" d="M0 {}H{}"/>{})", upper, lower, gap, width,
                  label_at(width / 2, gap - 8, "gap-label middle", race.gap));
  const std::string caption = "Race on " + race.element;
  return figure_of(caption, fmt::format("{}: {}", caption, race.gap), width, height, drawing);
}

}  // namespace cugrade::report
