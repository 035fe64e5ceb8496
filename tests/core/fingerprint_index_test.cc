#include "core/fingerprint_index.h"

#include <gtest/gtest.h>

namespace crawlsight {
namespace {

void expect_each_to_keep_its_number(FingerprintIndex index, uint32_t count, auto key_of) {
  for (uint32_t number = 0; number < count; ++number) {
    ASSERT_EQ(index.find(key_of(number)), FingerprintIndex::absent);
    ASSERT_EQ(index.glance(key_of(number)), FingerprintIndex::absent);
    ASSERT_EQ(index.find_or_add(key_of(number), [&] { return number; }), number);
  }
  EXPECT_EQ(index.size(), count);
  for (uint32_t number = 0; number < count; ++number) {
    ASSERT_EQ(index.find_or_add(key_of(number), [&] { return count; }), number);
    const uint32_t glanced = index.glance(key_of(number));
    ASSERT_TRUE(glanced == number || glanced == FingerprintIndex::absent);
  }
  index.clear();
  EXPECT_EQ(index.find(key_of(0)), FingerprintIndex::absent);
}

TEST(FingerprintIndex, KeepsEveryNumberAsItGrows) {
  const auto key_of = [](uint32_t number) { return fingerprint_of_words(number, 0); };
  expect_each_to_keep_its_number(FingerprintIndex(), 50'000, key_of);
  expect_each_to_keep_its_number(FingerprintIndex(FingerprintIndex::Fit::tight), 50'000, key_of);
}

TEST(FingerprintIndex, TellsApartKeysThatShareEitherPart) {
  // The first of these is all zeros, as an empty slot is. The last crowd the last bucket, and wrap around.
  expect_each_to_keep_its_number(FingerprintIndex(), 1000, [](uint32_t number) { return Fingerprint{number, 0}; });
  expect_each_to_keep_its_number(FingerprintIndex(), 1000,
                                 [](uint32_t number) { return Fingerprint{UINT64_MAX, number}; });
}

TEST(FingerprintIndex, AGlanceFindsNearlyAll) {
  FingerprintIndex index;
  constexpr uint32_t count = 1000;
  for (uint32_t number = 0; number < count; ++number)
    index.find_or_add(fingerprint_of_words(number, 0), [&] { return number; });
  uint32_t found = 0;
  for (uint32_t number = 0; number < count; ++number)
    found += index.glance(fingerprint_of_words(number, 0)) == number ? 1U : 0U;
  EXPECT_GT(found, count * 3 / 4);
}

}  // namespace
}  // namespace crawlsight
