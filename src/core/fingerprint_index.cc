#include "core/fingerprint_index.h"

#include <span>

namespace crawlsight {

void FingerprintIndex::clear() {
  std::fill_n(buckets(), bucket_count(), Bucket{});
  size_ = 0;
}

void FingerprintIndex::start_with(size_t bucket_count) {
  pages_ = Pages(bucket_count * sizeof(Bucket), Pages::Use::at_random);
  shift_ = static_cast<uint16_t>(64 - std::countr_zero(bucket_count));
  last_ = bucket_count - 1;
  most_ = most_in(bucket_count, fit_);
}

// Keys are placed by their highest bits, so this reads and writes both tables from front to back.
void FingerprintIndex::grow() {
  const std::span<const Bucket> old(buckets(), bucket_count());
  const Pages old_pages = std::move(pages_);
  // Fewer steps, while the table is small enough for the spare room not to matter.
  const size_t small = fit_ == Fit::tight ? 1 << 8 : 1 << 16;
  start_with(old.size() * (old.size() <= small ? 4 : 2));
  // Looking at a bucket that was just written to would stall, so their fill is kept apart.
  std::vector<uint8_t> filled(bucket_count());
  for (const Bucket& from : old) {
    for (size_t slot = 0; slot < Bucket::slots && from.numbers_plus_one[slot] != 0; ++slot) {
      size_t at = from.highs[slot] >> shift_;
      while (filled[at] == Bucket::slots) at = (at + 1) & last_;
      Slot{buckets()[at], filled[at]++}.set({from.highs[slot], from.lows[slot]}, from.numbers_plus_one[slot] - 1);
    }
  }
}

}  // namespace crawlsight
