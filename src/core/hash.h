// Hashes of text that clients choose. They differ from run to run, so nobody can prepare collisions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "core/vectors.h"

namespace crawlsight {

// Wide enough to stand in for the text.
struct Fingerprint {
  uint64_t high = 0;
  uint64_t low = 0;
};

namespace hashing {

using Wide = unsigned __int128;

inline constexpr size_t block_size = 16;
inline constexpr size_t longest_by_blocks = 256;

// Drawn when the program starts.
extern const std::array<uint64_t, longest_by_blocks / 8 + 4> secret;

Fingerprint by_xxhash(std::string_view text, uint64_t salt);

inline uint64_t fold(uint64_t a, uint64_t b) {
  const Wide product = Wide{a} * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline Wide block_product(size_t block, uint64_t first, uint64_t second) {
  return Wide{first + secret[4 + 2 * block]} * (second + secret[5 + 2 * block]);
}

inline Fingerprint finish(Wide sum, uint64_t size_and_salt) {
  const uint64_t a = static_cast<uint64_t>(sum) + size_and_salt;
  const auto b = static_cast<uint64_t>(sum >> 64);
  return {fold(a ^ secret[0], b ^ secret[1]), fold(a ^ secret[2], b ^ secret[3])};
}

#ifdef __x86_64__
inline constexpr auto places = [] {
  std::array<uint8_t, longest_by_blocks> all{};
  std::iota(all.begin(), all.end(), uint8_t{0});
  return all;
}();

// NH with carry-less products, for a text shorter than `longest_by_blocks`. Masked loads spare every branch on a length
// up to `UsualSize`.
template <size_t UsualSize>
[[CRAWLSIGHT_WIDE]] Fingerprint by_vectors(std::string_view text, uint64_t salt) {
  const __m512i size = _mm512_set1_epi8(static_cast<char>(text.size()));
  __m512i sum{};
#pragma GCC unroll 4
  for (size_t at = 0; at < longest_by_blocks; at += wide::size) {
    if (at >= UsualSize && at >= text.size()) break;
    const __mmask64 within = _mm512_cmplt_epu8_mask(_mm512_loadu_si512(&places[at]), size);
    const __m512i keyed = _mm512_maskz_loadu_epi8(within, text.data() + at) ^ _mm512_loadu_si512(&secret[4 + at / 8]);
    sum ^= _mm512_clmulepi64_epi128(keyed, keyed, 1);
  }
  const auto half = __builtin_shufflevector(sum, sum, 0, 1, 2, 3) ^ __builtin_shufflevector(sum, sum, 4, 5, 6, 7);
  const auto pair = __builtin_shufflevector(half, half, 0, 1) ^ __builtin_shufflevector(half, half, 2, 3);
  // Each round can be undone, so mixing loses nothing.
  const __m128i key = _mm_loadu_si128(reinterpret_cast<const __m128i*>(secret.data()));
  const __m128i mixed =
      _mm_aesenc_si128(pair ^ __builtin_shufflevector(size, size, 0, 1), _mm_cvtsi64_si128(static_cast<int64_t>(salt)));
  const __m128i words = _mm_aesenc_si128(_mm_aesenc_si128(mixed, key), key);
  return {static_cast<uint64_t>(words[0]), static_cast<uint64_t>(words[1])};
}
#endif

}  // namespace hashing

// The NH hash of UMAC. General hashes branch on the length, which on URLs and agents is mispredicted line after line.
// This does the work of `UsualSize` bytes for any shorter text, reading its last block again in place of those it
// lacks.
template <size_t UsualSize = 48>
inline Fingerprint fingerprint_of(std::string_view text, uint64_t salt = 0) {
  using namespace hashing;
#ifdef __x86_64__
  if (has_wide_vectors) {
    return text.size() < longest_by_blocks ? by_vectors<UsualSize>(text, salt) : by_xxhash(text, salt);
  }
#endif
  if (text.size() < block_size || text.size() > longest_by_blocks) return by_xxhash(text, salt);
  const auto product = [&](size_t block) {
    const char* bytes = text.data() + std::min(block * block_size, text.size() - block_size);
    return block_product(block, load_word(bytes), load_word(bytes + 8));
  };
  Wide sum = 0;
#pragma GCC unroll 16
  for (size_t block = 0; block < UsualSize / block_size; ++block) sum += product(block);
  for (size_t block = UsualSize / block_size; block * block_size < text.size(); ++block) sum += product(block);
  return finish(sum, salt + text.size() * secret[0]);
}

// Of up to four numbers.
inline Fingerprint fingerprint_of_words(uint64_t a, uint64_t b, uint64_t c = 0, uint64_t d = 0) {
  return hashing::finish(hashing::block_product(0, a, b) + hashing::block_product(1, c, d), 0);
}

inline uint64_t hash_of(std::string_view text, uint64_t salt = 0) { return fingerprint_of<32>(text, salt).high; }

}  // namespace crawlsight
