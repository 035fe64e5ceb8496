#include "logs/line_index.h"

#include <bit>

// Highway compiles the middle of this file once for each instruction set.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "logs/line_index.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace crawlsight::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t block_size = 64;

// What the first step found in each of some blocks.
struct Blocks {
  static constexpr size_t most = HWY_TARGET == HWY_AVX3_DL ? 64 : 1;  // Only there is the second step a vector's.

  alignas(64) std::array<uint64_t, most> marks, ends, marks_before;
};

HWY_INLINE uint64_t bits_where(const char* block, auto is_chosen) {
  const hn::CappedTag<uint8_t, block_size> tag;
  uint64_t all = 0;
#pragma GCC unroll 4
  for (size_t lane = 0; lane < block_size; lane += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + lane);
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, is_chosen(bytes, [&](char c) HWY_ATTR { return hn::Set(tag, static_cast<uint8_t>(c)); }),
                      reinterpret_cast<uint8_t*>(&bits));
    all |= bits << lane;
  }
  return all;
}

// Any position will do where no bit is set. Spelled so that the compiler adds no branch for that case.
HWY_INLINE uint32_t lowest_position(uint64_t bits) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return static_cast<uint32_t>(_tzcnt_u64(bits));
#else
  return static_cast<uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | uint64_t{1} << 63));
#endif
}

HWY_INLINE LineEnd* write_ends_singly(const Blocks& blocks, size_t first, size_t end, size_t base, LineEnd* out) {
  for (size_t block = first; block < end; ++block) {
    const auto write = [&](LineEnd* to, uint64_t bits) HWY_ATTR {
      *to = {
          static_cast<uint32_t>(base + block * block_size) + lowest_position(bits),
          static_cast<uint32_t>(blocks.marks_before[block] + hwy::PopCount(blocks.marks[block] & (bits ^ (bits - 1))))};
    };
    // The first end is written whether there is one or not, which cannot be predicted. A second is rare.
    uint64_t bits = blocks.ends[block];
    write(out, bits);
    LineEnd* const next = out + hwy::PopCount(bits);
    while (HWY_UNLIKELY(++out < next)) write(out, bits &= bits - 1);
    out = next;
  }
  return out;
}

#if HWY_TARGET == HWY_AVX3_DL
// On AMD's processors, the instructions that compress and fill up with zeros wait for their register's last value. So
// these two name a filler, for which Highway has no step.

// Writes positions sixteen at a time, valid or not.
HWY_INLINE void write_positions(uint32_t* out, uint32_t base, uint64_t bits) {
  const hn::Full512<uint32_t> words;
  const __m512i places = hn::Iota(hn::Full512<uint8_t>(), 0).raw;
  __m512i packed = _mm512_mask_compress_epi8(places, bits, places);
  for (auto left = static_cast<int>(hwy::PopCount(bits));; left -= 16, out += 16) {
    const hn::Vec128<uint8_t> first = hn::LowerHalf(hn::LowerHalf(hn::Vec512<uint8_t>{packed}));
    hn::StoreU(hn::Add(hn::PromoteTo(words, first), hn::Set(words, base)), words, out);
    if (HWY_LIKELY(left <= 16)) return;
    packed = _mm512_maskz_alignr_epi32(0xFFFF, packed, packed, 4);
  }
}

// Eight blocks at a time, where none of them has two ends.
HWY_INLINE LineEnd* write_ends(const Blocks& blocks, size_t count, size_t base, LineEnd* out) {
  size_t block = 0;
  for (; block + 8 <= count; block += 8) {
    const __m512i ends = _mm512_load_si512(&blocks.ends[block]);
    const __m512i below = _mm512_sub_epi64(ends, _mm512_set1_epi64(1));
    if (HWY_UNLIKELY(_mm512_test_epi64_mask(ends, below) != 0)) {
      out = write_ends_singly(blocks, block, block + 8, base, out);
      continue;
    }
    const __m512i starts =
        __m512i{0, 1, 2, 3, 4, 5, 6, 7} * block_size + static_cast<long long>(base + block * block_size);
    const __m512i marks = _mm512_load_si512(&blocks.marks_before[block]) +
                          _mm512_popcnt_epi64(below & _mm512_load_si512(&blocks.marks[block]));
    const __m512i all = (starts + _mm512_popcnt_epi64(below)) | marks << 32;
    const __mmask8 found = _mm512_test_epi64_mask(ends, ends);
    _mm512_storeu_si512(out, _mm512_mask_compress_epi64(all, found, all));
    out += hwy::PopCount(found);
  }
  return write_ends_singly(blocks, block, count, base, out);
}
#else
// Writes positions five at a time, valid or not: cheaper than a branch that cannot be predicted, and as many quotes as
// a block of the combined format holds.
HWY_INLINE void write_positions(uint32_t* out, uint32_t base, uint64_t bits) {
  do {
#pragma GCC unroll 5
    for (int i = 0; i < 5; ++i) {
      *out++ = base + lowest_position(bits);
      bits &= bits - 1;
    }
  } while (HWY_UNLIKELY(bits != 0));
}

HWY_INLINE LineEnd* write_ends(const Blocks& blocks, size_t count, size_t base, LineEnd* out) {
  return write_ends_singly(blocks, 0, count, base, out);
}
#endif

template <bool Marking>
HWY_INLINE LineEnd* index_blocks(std::string_view text, Delimiters delimiters, uint32_t* marks, LineEnd* ends) {
  const auto is_end = [](auto bytes, auto all) HWY_ATTR { return hn::Eq(bytes, all('\n')); };
  const auto is_mark = [=](auto bytes, auto all) HWY_ATTR {
    return hn::Or(hn::Eq(bytes, all(delimiters[0])), hn::Eq(bytes, all(delimiters[1])));
  };
  uint64_t mark_count = 0;
  for (size_t base = 0; base < text.size(); base += Blocks::most * block_size) {
    const size_t count = std::min((text.size() - base + block_size - 1) / block_size, Blocks::most);
    Blocks blocks;
    for (size_t block = 0; block < count; ++block) {
      const size_t at = base + block * block_size;
      const uint64_t found = Marking ? bits_where(text.data() + at, is_mark) : 0;
      blocks.ends[block] = bits_where(text.data() + at, is_end);
      blocks.marks[block] = found;
      blocks.marks_before[block] = mark_count;
      if (Marking) write_positions(marks + mark_count, static_cast<uint32_t>(at), found);
      mark_count += hwy::PopCount(found);
    }
    ends = write_ends(blocks, count, base, ends);
  }
  return ends;
}

size_t index_lines(std::string_view text, Delimiters delimiters, uint32_t* marks, LineEnd* ends) {
  const LineEnd* last = delimiters == no_delimiters ? index_blocks<false>(text, delimiters, marks, ends)
                                                    : index_blocks<true>(text, delimiters, marks, ends);
  // The last block reaches into the padding.
  while (last != ends && last[-1].position >= text.size()) --last;
  return static_cast<size_t>(last - ends);
}

}  // namespace crawlsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crawlsight {

// Highway's own dispatch needs its shared library, which spends 3 ms of every start on calibrating a timer.
const std::vector<LineIndex::Kernel>& LineIndex::kernels() {
  static const std::vector<Kernel> usable = [] {
    std::vector<Kernel> all;
#if HWY_ARCH_X86_64
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vpopcntdq"))
      all.push_back(HWY_CHOOSE_AVX3_DL(index_lines));
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) all.push_back(HWY_CHOOSE_AVX2(index_lines));
    if (__builtin_cpu_supports("sse4.2")) all.push_back(HWY_CHOOSE_SSE4(index_lines));
    std::erase(all, nullptr);
#endif
    all.push_back(&HWY_STATIC_DISPATCH(index_lines));
    return all;
  }();
  return usable;
}

void LineIndex::prepare(std::string_view text) {
  constexpr size_t overshoot = 128;  // The vector code writes past the last entry.
  if (capacity_ < text.size() + overshoot) {
    capacity_ = std::bit_ceil(text.size() + overshoot);
    marks_ = std::make_unique_for_overwrite<uint32_t[]>(capacity_);
    ends_ = std::make_unique_for_overwrite<LineEnd[]>(capacity_);
  }
  text_ = text.data();
  ends_[0] = {~uint32_t{0}, 0};
}

void LineIndex::build(std::string_view text, Delimiters delimiters, Kernel kernel) {
  prepare(text);
  line_count_ = kernel(text, delimiters, marks_.get(), ends_.get() + 1);
}

void LineIndex::build_plainly(std::string_view text, Delimiters delimiters) {
  prepare(text);
  uint32_t mark_count = 0;
  line_count_ = 0;
  for (uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') {
      ends_[++line_count_] = {at, mark_count};
    } else if (text[at] == delimiters[0] || text[at] == delimiters[1]) {
      marks_[mark_count++] = at;
    }
  }
}

}  // namespace crawlsight
#endif
