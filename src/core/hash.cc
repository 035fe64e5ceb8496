#include "core/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <random>

namespace crawlsight::hashing {

const std::array<uint64_t, longest_by_blocks / 8 + 4> secret = [] {
  std::random_device entropy;
  std::mt19937_64 random(uint64_t{entropy()} << 32 | entropy());
  std::array<uint64_t, longest_by_blocks / 8 + 4> words{};
  for (uint64_t& word : words) word = random();
  return words;
}();

Fingerprint by_xxhash(std::string_view text, uint64_t salt) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(text.data(), text.size(), secret[0] + salt);
  return {hash.high64, hash.low64};
}

}  // namespace crawlsight::hashing
