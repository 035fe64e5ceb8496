#include "core/vectors.h"

#include <gtest/gtest.h>

namespace crawlsight {
namespace {

// Calls `check(text, at)` for texts of many sizes, with `odd` at each place and at none. What follows must not count.
void for_each_text(char odd, auto check) {
  for (size_t size = 0; size < 140; ++size) {
    for (size_t at = 0; at <= size; ++at) {
      std::string text = std::string(size, 'a') + odd;
      text[at] = odd;
      check(std::string_view(text).substr(0, size), at);
    }
  }
}

TEST(Vectors, FindAByteWhereverItStands) {
  for_each_text('?', [](std::string_view text, size_t at) {
    ASSERT_EQ(find_byte(text, '?'), at) << text;
    ASSERT_EQ(narrow::find_byte(text, '?'), at) << text;
    ASSERT_EQ(narrow::places_of('?', text), at < std::min<size_t>(text.size(), 64) ? uint64_t{1} << at : 0) << text;
    std::string marked(text);
    for_each_place_of('a', text, [&](size_t place) { marked.at(place) = '?'; });
    ASSERT_EQ(marked, std::string(text.size(), '?')) << text;
  });
}

TEST(Vectors, TellWhetherAllBytesAreInRange) {
  for (const char odd : {'\0', '%', '&', '~', '\x7F', '\x80', '\xFF'}) {
    for_each_text(odd, [&](std::string_view text, size_t at) {
      const bool expected = at == text.size() || odd == '&' || odd == '~';
      ASSERT_EQ(all_printable_from('&', text), expected) << text;
      ASSERT_EQ(narrow::all_printable_from('&', text), expected) << text;
    });
  }
}

TEST(Vectors, CopyAllOfATextAndNoMore) {
  for_each_text('b', [](std::string_view text, size_t /*at*/) {
    std::string copy(text.size() + 70, '.');
    copy_text(text, copy.data());
    ASSERT_EQ(copy, std::string(text) + std::string(70, '.'));
  });
}

}  // namespace
}  // namespace crawlsight
