#include "support/decoding.hpp"

#include <wx/convauto.h>
#include <wx/string.h>

#include <mutex>

namespace cugrade {

// wxConvAuto goes by rules. ICU and uchardet guess from statistics, and misread short UTF-8 with one accent.
std::string decoded_text(std::string_view bytes) {
  // The library's table of converters has no lock of its own.
  static std::mutex converters;
  const std::lock_guard lock(converters);
  const wxString text(bytes.data(), wxConvAuto(wxFONTENCODING_CP1252), bytes.size());
  if (text.empty()) return std::string(bytes);
  const wxScopedCharBuffer utf8 = text.utf8_str();
  return {utf8.data(), utf8.length()};
}

}  // namespace cugrade
