// What the readers that use AVX-512 share.
#pragma once

#include <array>

#include "core/vectors.h"

#ifdef __x86_64__
namespace crawlsight::wide {

// Between these, `is_plain_peer` can tell.
inline constexpr uint32_t shortest_peer = 7;
inline constexpr uint32_t longest_peer = 63;

[[CRAWLSIGHT_WIDE]] inline __m512i vector_of(const auto& bytes) { return _mm512_loadu_si512(bytes.data()); }

// True only where `is_one_word` and the first test of `could_be_peer` are. A blank or a tab must follow.
[[CRAWLSIGHT_WIDE]] inline bool is_plain_peer(const char* padded, size_t peer_size) {
  static constexpr std::array<char, 16> signs{0, '.', '.', '.', ':'};
  const __m512i text = _mm512_loadu_si512(padded);
  const __m128i same = _mm_cmpeq_epi8(__builtin_shufflevector(text, text, 0, 1), std::bit_cast<__m128i>(signs));
  return _tzcnt_u64(_mm512_cmplt_epi8_mask(text, _mm512_set1_epi8('-'))) == peer_size && is_digit(*padded) &&
         (_mm_movemask_epi8(same) & 0b11110) != 0;
}

}  // namespace crawlsight::wide
#endif
