#pragma once
#include "report/html_report.hpp"
#include "support/text.hpp"
namespace cugrade::report {
struct LineComment { SourceLine where; std::string text; };
struct PageExtras { std::string title; Html above; Html notice; Html below; std::vector<LineComment> comments; std::string_view style; };
inline std::string for_html(const Score& s, const Assignment& a, const FileSet& f, const PageExtras& e) {
  std::string p = for_html(s, a, f, e.notice);
  p = replaced(p, "<main>", "<main>" + e.above.markup());
  p = replaced(p, "</main>", e.below.markup() + "</main>");
  p = replaced(p, "<div class=\"source\"", "<div data-file=\"" + (f.empty() ? "" : f.begin()->first) + "\" class=\"source\"");
  return replaced(p, "</style>", std::string(e.style) + "</style>");
}
}
