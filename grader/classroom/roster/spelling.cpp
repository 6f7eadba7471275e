#include "classroom/roster/spelling.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <optional>

#include "support/text.hpp"

namespace cugrade {
namespace {

constexpr std::size_t longest_slug = 120;

std::optional<std::string> mapped(std::string_view text, int options,
                                  utf8proc_custom_func replace = nullptr) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map_custom(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                          static_cast<utf8proc_ssize_t>(text.size()), &result,
                                          static_cast<utf8proc_option_t>(options), replace, nullptr);
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  if (length < 0) return std::nullopt;
  return std::string(result, result + length);
}

/// 0 for a letter to drop. The two joiners stay: they are part of Persian and Indian names.
utf8proc_int32_t as_it_looks(utf8proc_int32_t letter, void* /*unused*/) {
  const utf8proc_category_t category = utf8proc_category(letter);
  if (category == UTF8PROC_CATEGORY_CF && letter != U'\u200c' && letter != U'\u200d') return 0;
  return category == UTF8PROC_CATEGORY_ZS ? ' ' : letter;
}

utf8proc_int32_t space_unless_alphanumeric(utf8proc_int32_t letter, void* /*unused*/) {
  const utf8proc_category_t category = utf8proc_category(letter);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO ? letter : ' ';
}

/// Unicode does not take these apart into a letter and a mark.
utf8proc_int32_t without_stroke(utf8proc_int32_t letter, void* /*unused*/) {
  constexpr std::u32string_view stroked = U"łøđħı", plain = U"lodhi";
  const std::size_t index = stroked.find(letter);
  return index == stroked.npos ? letter : static_cast<utf8proc_int32_t>(plain[index]);
}

}  // namespace

bool is_utf8(std::string_view text) { return mapped(text, 0).has_value(); }

std::string without_invisible_letters(std::string_view text) {
  std::string visible = mapped(text, UTF8PROC_COMPOSE, as_it_looks).value_or(std::string(text));
  std::erase(visible, '\0');
  return visible;
}

std::string folded(std::string_view text) {
  constexpr int options =
      UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE;
  return std::string(trimmed(mapped(mapped(text, options).value_or(""), 0, without_stroke).value_or("")));
}

std::string letters_of(std::string_view text) {
  std::string letters = mapped(folded(text), 0, space_unless_alphanumeric).value_or("");
  std::erase(letters, ' ');
  return letters;
}

std::string slug_of(std::string_view text) {
  const auto keep_joiners = [](utf8proc_int32_t letter, void* unused) {
    return letter == '.' || letter == '_' || letter == '-' ? letter
                                                           : space_unless_alphanumeric(letter, unused);
  };
  const std::string words = mapped(folded(printable(text)), 0, keep_joiners).value_or("");
  std::string slug;
  for (const char letter : trimmed(words)) {
    if (slug.empty() && (letter == '.' || letter == '-' || letter == ' ')) continue;
    if (letter != ' ' || !slug.ends_with('-')) slug += letter == ' ' ? '-' : letter;
  }
  return shortened(slug, longest_slug);
}

}  // namespace cugrade
