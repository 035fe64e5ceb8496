#include "identity/phrase_finder.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "core/text.h"

namespace crawlsight {
namespace {

TEST(PhraseFinder, FindsWhatASearchAtEachPlaceFinds) {
  std::mt19937 random(1);
  // Each of these shares its low five bits with another.
  const auto random_text = [&](size_t size) {
    std::string text(size, ' ');
    for (char& c : text) c = "aA! +k"[random() % 6];
    return text;
  };
  const auto folded = [](std::string text) {
    std::ranges::replace(text, '+', ' ');
    return lower_case(text);
  };
  PhraseFinder finder;
  std::vector<std::string> phrases(60);
  for (std::string& phrase : phrases) finder.add(phrase = random_text(3 + random() % 9));
  size_t total = 0;
  for (size_t round = 0; round < 600; ++round) {
    const std::string text = random_text(round % 140) + (round % 3 == 0 ? phrases[round % phrases.size()] : "");
    std::multiset<std::pair<size_t, size_t>> expected, found;
    for (size_t number = 0; number < phrases.size(); ++number) {
      const std::string whole = folded(text);
      for (size_t at = 0; (at = whole.find(folded(phrases[number]), at)) != std::string::npos; ++at)
        expected.emplace(at, number);
    }
    finder.scan(text, [&](size_t number, size_t start, size_t end) {
      EXPECT_EQ(end - start, phrases[number].size());
      EXPECT_TRUE(found.empty() || found.rbegin()->first <= start);
      found.emplace(start, number);
    });
    ASSERT_EQ(found, expected) << text;
    total += found.size();
  }
  EXPECT_GT(total, 1000U);
}

}  // namespace
}  // namespace crawlsight
