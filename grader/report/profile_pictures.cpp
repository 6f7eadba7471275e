#include "report/profile_pictures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "feedback/tuning.hpp"
#include "support/text.hpp"

namespace cugrade::report {
namespace {

using protocol::WarpAccess;
namespace card = protocol::modelled_card;

constexpr unsigned lanes_in_a_warp = 32;
constexpr double left_edge = 64, lane_width = 28,
                 picture_width = left_edge + lanes_in_a_warp * lane_width + 4;
constexpr double lanes_bottom = 26, targets_top = 96;

double middle_of(unsigned index) { return left_edge + (index + 0.5) * lane_width; }

std::vector<unsigned> lanes_of(const WarpAccess& access) {
  std::vector<unsigned> lanes;
  for (unsigned lane = 0; lane < lanes_in_a_warp; ++lane) {
    if ((access.lanes >> lane & 1) != 0) lanes.push_back(lane);
  }
  return lanes;
}

Html row_label(double y, std::string_view text) {
  return html(R"(<text class="label" x="0" y="{:.0f}">{}</text>)", y, text);
}

Html numbered_box(unsigned index, double top, std::string_view look, const std::string& tip) {
  return html(
      R"(<g class="{}"><title>{}</title><rect x="{:.1f}" y="{:.0f}" width="{:.0f}" height="22" rx="3"/>)"
      R"(<text x="{:.1f}" y="{:.0f}">{}</text></g>)",
      look, tip, middle_of(index) - lane_width / 2 + 1, top, lane_width - 2, middle_of(index), top + 15,
      index);
}

Html wire(unsigned lane, double x) {
  const double bend = (lanes_bottom + targets_top) / 2;
  return html(R"(<path class="wire" d="M{0:.1f} {1:.0f}C{0:.1f} {2:.0f} {3:.1f} {2:.0f} {3:.1f} {4:.0f}"/>)",
              middle_of(lane), lanes_bottom, bend, x, targets_top);
}

Html framed(const WarpAccess& access, const Html& targets, double height) {
  Html lanes = row_label(19, "lane");
  for (unsigned lane = 0; lane < lanes_in_a_warp; ++lane) {
    const bool is_on = (access.lanes >> lane & 1) != 0;
    lanes += numbered_box(lane, lanes_bottom - 22, is_on ? "box" : "box off",
                          is_on ? feedback::place_of_lane(access, lane) : "switched off");
  }
  return html(
      R"(<div class="scrolls"><svg class="warp {}" viewBox="0 0 {:.0f} {:.0f}" role="img" aria-label="{}">{}{}</svg></div>)",
      access.cost > access.least_cost + (access.is_shared ? 0 : 1) ? "failed" : "passed", picture_width,
      height, feedback::caption_of(access), targets, lanes);
}

/// Under each bank is the queue of the different words that it has to serve.
Html picture_of_banks(const WarpAccess& access) {
  constexpr double queue_top = targets_top + 26;
  std::array<std::set<std::uint64_t>, lanes_in_a_warp> queues;
  Html drawing = html("{}{}", row_label(targets_top + 15, "bank"), row_label(queue_top + 11, "queue"));
  for (const unsigned lane : lanes_of(access)) {
    const std::uint64_t word = access.offsets[lane] / 4;
    for (std::uint64_t i = 0; i < std::clamp(access.bytes / 4, 1U, 4U); ++i)
      queues[(word + i) % queues.size()].insert(word + i);
    drawing += wire(lane, middle_of(word % queues.size()));
  }
  std::size_t longest = 1;
  for (const auto& queue : queues) longest = std::max(longest, queue.size());
  const double step = std::min(14.0, 128.0 / static_cast<double>(longest));
  for (unsigned bank = 0; bank < queues.size(); ++bank) {
    drawing += numbered_box(bank, targets_top, queues[bank].empty() ? "box off" : "box",
                            counted(queues[bank].size(), "word"));
    for (std::size_t i = 0; i < queues[bank].size(); ++i) {
      drawing += html(R"(<rect class="used" x="{:.1f}" y="{:.1f}" width="{:.0f}" height="{:.1f}"/>)",
                      middle_of(bank) - lane_width / 2 + 3, queue_top + static_cast<double>(i) * step,
                      lane_width - 6, step * 0.75);
    }
  }
  return framed(access, drawing, queue_top + static_cast<double>(longest) * step + 4);
}

/// Sectors that are no neighbours in memory have a gap between them.
Html picture_of_sectors(const WarpAccess& access) {
  constexpr std::uint64_t sector_bytes = 32;
  constexpr double gap = 0.25, height = 26;
  std::map<std::uint64_t, double> places;
  for (const unsigned lane : lanes_of(access)) places[access.offsets[lane] / sector_bytes];
  double extent = 0;
  for (auto& [sector, place] : places) {
    place = extent + (extent == 0 || places.contains(sector - 1) ? 0 : gap);
    extent = place + 1;
  }
  const double width = std::min(8 * lane_width, lanes_in_a_warp * lane_width / std::max(extent, 1.0));
  Html drawing = row_label(targets_top + 17, "sector");
  for (const unsigned lane : lanes_of(access)) {
    const std::uint64_t offset = access.offsets[lane];
    const double used = width * std::min<double>(access.bytes, sector_bytes) / sector_bytes;
    const double x = left_edge + width * (places[offset / sector_bytes] +
                                          static_cast<double>(offset % sector_bytes) / sector_bytes);
    drawing += html(R"(<rect class="used" x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}"/>{})", x,
                    targets_top, used, height, wire(lane, x + used / 2));
  }
  for (const auto& [sector, place] : places) {
    drawing += html(
        R"(<rect class="sector" x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}"><title>sector {}</title></rect>)",
        left_edge + width * place, targets_top, width, height, sector);
  }
  drawing += html(
      R"(<text class="label" x="{:.0f}" y="{:.0f}">Each box is 32 bytes that memory moves. The warp wants the filled part.</text>)",
      left_edge, targets_top + height + 18);
  return framed(access, drawing, targets_top + height + 24);
}

/// Both axes are logarithmic: 0.01 to 10,000 operations for each byte, and 1 to 1,000,000 GFLOP/s.
struct RooflineAxes {
  static constexpr int first_x = -2, last_x = 4, first_y = 0, last_y = 6;
  static constexpr double left = 80, right = 700, top = 10, bottom = 280;

  static double x_of(double flops_per_byte) {
    return left +
           (right - left) * std::clamp((std::log10(flops_per_byte) - first_x) / (last_x - first_x), 0.0, 1.0);
  }
  static double y_of(double flops_per_second) {
    return bottom -
           (bottom - top) *
               std::clamp((std::log10(flops_per_second / 1e9) - first_y) / (last_y - first_y), 0.0, 1.0);
  }

  static Html drawn() {
    Html axes;
    for (int power = first_x; power <= last_x; ++power) {
      const double value = std::pow(10.0, power);
      axes += html(
          R"(<path class="grid" d="M{0:.0f} {1:.0f}V{2:.0f}"/><text x="{0:.0f}" y="{3:.0f}">{4:g}</text>)",
          x_of(value), top, bottom, bottom + 16, value);
    }
    for (int power = first_y; power <= last_y; ++power) {
      const double value = std::pow(10.0, power), y = y_of(value * 1e9);
      axes += html(
          R"(<path class="grid" d="M{:.0f} {:.0f}H{:.0f}"/><text class="end" x="{:.0f}" y="{:.0f}">{:.0f}</text>)",
          left, y, right, left - 6, y + 4, value);
    }
    const double ridge = card::flops / card::dram_bytes_per_second, least = std::pow(10.0, first_x);
    axes += html(R"(<path class="roof" d="M{:.0f} {:.0f}L{:.0f} {:.0f}H{:.0f}"/>)", left,
                 y_of(least * card::dram_bytes_per_second), x_of(ridge), y_of(card::flops), right);
    axes += html(R"(<text class="end" x="{:.0f}" y="{:.0f}">the card's peak in float</text>)", right - 6,
                 y_of(card::flops) - 7);
    axes += html(R"(<text class="end" x="{:.0f}" y="{:.0f}">DRAM's rate</text>)", x_of(1),
                 y_of(card::dram_bytes_per_second) - 7);
    axes += html(R"(<text x="{:.0f}" y="{:.0f}">floating-point operations for each byte through DRAM</text>)",
                 (left + right) / 2, bottom + 36);
    return html(R"svg({}<text transform="translate(12 {:.0f}) rotate(-90)">GFLOP/s</text>)svg", axes,
                (top + bottom) / 2);
  }
};

}  // namespace

Html picture_of(const WarpAccess& access) {
  return access.is_shared ? picture_of_banks(access) : picture_of_sectors(access);
}

Html roofline_of(const std::vector<protocol::KernelProfile>& kernels) {
  Html points;
  for (const protocol::KernelProfile& kernel : kernels) {
    if (!(kernel.flops > 0 && kernel.dram_bytes > 0)) continue;
    const double intensity = kernel.flops / kernel.dram_bytes, x = RooflineAxes::x_of(intensity);
    const double y = RooflineAxes::y_of(kernel.flops / kernel.seconds);
    const bool is_far_right = x > (RooflineAxes::left + RooflineAxes::right) / 2;
    points += html(
        R"(<path class="headroom" d="M{0:.0f} {1:.0f}V{2:.0f}"/><circle cx="{0:.0f}" cy="{1:.0f}" r="5"/>)"
        R"(<text class="kernel {3}" x="{4:.0f}" y="{5:.0f}">{6}: {7:.0f} GFLOP/s</text>)",
        x, y, RooflineAxes::y_of(std::min(card::flops, intensity * card::dram_bytes_per_second)),
        is_far_right ? "end" : "start", x + (is_far_right ? -8 : 8), y + 16, shortened(kernel.name, 30),
        kernel.flops / kernel.seconds / 1e9);
  }
  if (points.empty()) return {};
  return html(
      R"(<div class="scrolls"><svg class="roofline" viewBox="0 0 720 324" role="img" aria-label="Roofline">{}{}</svg></div>)",
      RooflineAxes::drawn(), points);
}

}  // namespace cugrade::report
