#include "support/decoding.hpp"

#include <gtest/gtest.h>

namespace cugrade {
namespace {

using namespace std::string_literals;

TEST(Decoding, NeverChangesValidUtf8) {
  for (const std::string& text :
       {""s, "a"s, "é"s, "name\nJosé\n"s, "// Müller wrote the sum of the elements\r\n"s, "Ã©"s, "李 😀"s,
        "a\0b"s, "\x01\x7f"s, "+AGE-"s, "a\ufeffb"s, std::string(1 << 20, 'a') + "ñ"}) {
    EXPECT_EQ(decoded_text(text), text);
  }
}

TEST(Decoding, ReadsWindows1252WithASingleAccent) {
  EXPECT_EQ(decoded_text("Jos\xe9"), "José");
  EXPECT_EQ(decoded_text("name\r\nMu\xf1oz\r\n"), "name\r\nMuñoz\r\n");
  EXPECT_EQ(decoded_text("O\x92Neil, \x8aimon, \x80\x85"), "O’Neil, Šimon, €…");
  EXPECT_EQ(decoded_text("// S\xf8ren\nint x;\n"), "// Søren\nint x;\n");
  EXPECT_EQ(decoded_text(std::string(1 << 20, 'a') + "\xdf"), std::string(1 << 20, 'a') + "ß");
}

TEST(Decoding, FollowsAndDropsAByteOrderMark) {
  EXPECT_EQ(decoded_text("\xef\xbb\xbfJosé"), "José");
  EXPECT_EQ(decoded_text("\xff\xfeJ\0\xe9\0\n\0"s), "Jé\n");
  EXPECT_EQ(decoded_text("\xfe\xff\0J\0\xe9\xd8\x3d\xde\x00"s), "Jé😀");
  EXPECT_EQ(decoded_text("\xff\xfe\0\0J\0\0\0"s), "J");
}

TEST(Decoding, LeavesOtherBytesAlone) {
  for (const std::string& bytes : {"\x81\x8d"s, "\xff\xfeJ\0K"s, "\xff\xfe\x3d\xd8J\0"s})
    EXPECT_EQ(decoded_text(bytes), bytes);
}

}  // namespace
}  // namespace cugrade
