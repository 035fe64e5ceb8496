// Steps on short texts, whose lengths cannot be predicted. AVX-512 does each without a branch on the length, since its
// loads and stores can be masked. Each has a twin for other processors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/text.h"

#ifdef __x86_64__
#include <immintrin.h>
#define CRAWLSIGHT_WIDE gnu::target("avx512bw,avx512vl,bmi,bmi2,lzcnt,popcnt,aes,vpclmulqdq")
#endif

namespace crawlsight {

namespace narrow {

inline size_t find_byte(std::string_view text, char byte) { return std::min(text.find(byte), text.size()); }

inline bool all_printable_from(char lowest, std::string_view text) {
  if (text.size() < 8) return std::ranges::all_of(text, [=](char c) { return c >= lowest && c <= '~'; });
  constexpr uint64_t ones = 0x0101010101010101;
  // The high bit of a byte that is out of range.
  const auto doubtful = [&](size_t at) {
    const uint64_t word = load_word(text.data() + at);
    return word | (word - ones * static_cast<uint8_t>(lowest)) | (word + ones);
  };
  // Four words whatever the length, so that most texts take no branch.
  const size_t last = text.size() - 8;
  uint64_t found =
      doubtful(0) | doubtful(std::min<size_t>(8, last)) | doubtful(std::min<size_t>(16, last)) | doubtful(last);
  for (size_t at = 24; at < last; at += 8) found |= doubtful(at);
  return (found & ones * 0x80) == 0;
}

inline uint64_t places_of(char byte, std::string_view text) {
  uint64_t places = 0;
  text = text.substr(0, 64);
  for (size_t at = 0; (at = text.find(byte, at)) != std::string_view::npos; ++at) places |= uint64_t{1} << at;
  return places;
}

inline void copy_text(std::string_view text, char* to) { text.copy(to, text.size()); }

}  // namespace narrow

#ifdef __x86_64__
extern const bool has_wide_vectors;

namespace wide {

inline constexpr size_t size = 64;

// Which of the 64 bytes from `at` on are the text's.
[[CRAWLSIGHT_WIDE]] inline uint64_t within(std::string_view text, size_t at) {
  return _bzhi_u64(UINT64_MAX, static_cast<unsigned>(std::min(text.size() - at, size)));
}

[[CRAWLSIGHT_WIDE]] inline __m512i load(std::string_view text, size_t at) {
  return _mm512_maskz_loadu_epi8(within(text, at), text.data() + at);
}

[[CRAWLSIGHT_WIDE]] inline size_t find_byte(std::string_view text, char byte) {
  for (size_t at = 0;; at += size) {
    const uint64_t found = _mm512_cmpeq_epi8_mask(load(text, at), _mm512_set1_epi8(byte));
    if (text.size() - at <= size) [[likely]]
      return std::min<size_t>(at + _tzcnt_u64(found), text.size());
    if (found != 0) return at + _tzcnt_u64(found);
  }
}

[[CRAWLSIGHT_WIDE]] inline bool all_printable_from(char lowest, std::string_view text) {
  uint64_t outside = 0;
  size_t at = 0;
  do {
    outside |= _mm512_mask_cmpgt_epu8_mask(within(text, at), _mm512_sub_epi8(load(text, at), _mm512_set1_epi8(lowest)),
                                           _mm512_set1_epi8(static_cast<char>('~' - lowest)));
  } while ((at += size) < text.size());
  return outside == 0;
}

[[CRAWLSIGHT_WIDE]] inline uint64_t places_of(char byte, std::string_view text) {
  return _mm512_mask_cmpeq_epi8_mask(within(text, 0), load(text, 0), _mm512_set1_epi8(byte));
}

[[CRAWLSIGHT_WIDE]] inline void copy_text(std::string_view text, char* to) {
  size_t at = 0;
  do {
    _mm512_mask_storeu_epi8(to + at, within(text, at), load(text, at));
  } while ((at += size) < text.size());
}

[[CRAWLSIGHT_WIDE, gnu::flatten]] auto run(const auto& work) {
  if (!has_wide_vectors) __builtin_unreachable();
  const auto own = work;  // No store can change this copy.
  return own();
}

}  // namespace wide
#else
inline constexpr bool has_wide_vectors = false;
namespace wide = narrow;
#endif

namespace narrow {
[[gnu::flatten]] auto run(const auto& work) {
  const auto own = work;
  return own();
}
}  // namespace narrow

// Runs a hot loop. It is compiled twice, each time with all that it calls inlined: for AVX-512, and for the others.
// What `work` captures by value stays in registers.
auto vectorised(const auto& work) { return has_wide_vectors ? wide::run(work) : narrow::run(work); }

// Where the byte first stands, or the text's size.
inline size_t find_byte(std::string_view text, char byte) {
  return has_wide_vectors ? wide::find_byte(text, byte) : narrow::find_byte(text, byte);
}

void for_each_place_of(char byte, std::string_view text, auto&& visit) {
  for (size_t first = 0; first < text.size(); first += 64) {
    const std::string_view rest = text.substr(first);
    uint64_t places = has_wide_vectors ? wide::places_of(byte, rest) : narrow::places_of(byte, rest);
    for (; places != 0; places &= places - 1) visit(first + static_cast<size_t>(std::countr_zero(places)));
  }
}

// Whether every byte lies from `lowest` to '~'.
inline bool all_printable_from(char lowest, std::string_view text) {
  return has_wide_vectors ? wide::all_printable_from(lowest, text) : narrow::all_printable_from(lowest, text);
}

inline void copy_text(std::string_view text, char* to) {
  has_wide_vectors ? wide::copy_text(text, to) : narrow::copy_text(text, to);
}

}  // namespace crawlsight
