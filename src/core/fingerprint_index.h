#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "core/hash.h"
#include "core/pages.h"

namespace crawlsight {

// Maps fingerprints to numbers, by 96 of their bits. A look-up mostly touches one cache line, which can be fetched
// ahead of time, and compares its four keys at once.
class FingerprintIndex {
 public:
  // A tight one takes less memory, and more steps for a look-up.
  enum class Fit { roomy, tight };

  explicit FingerprintIndex(size_t expected = 0) {
    size_t buckets = 256;
    while (expected > most_in(buckets, fit_)) buckets *= 2;
    start_with(buckets);
  }
  explicit FingerprintIndex(Fit fit) : fit_(fit) { start_with(16); }

  // How many fit before a tight one outgrows that size.
  static size_t most_within(uint64_t bytes) { return most_in(std::bit_floor(bytes / sizeof(Bucket)), Fit::tight); }

  size_t size() const { return size_; }

  void prefetch(Fingerprint key) const { __builtin_prefetch(buckets() + (key.high >> shift_)); }

  // The key's number, or `absent`.
  static constexpr uint32_t absent = UINT32_MAX;
  uint32_t find(Fingerprint key) const { return slot_for(key).number(); }

  // The same without a branch, and so only for the keys that lie where `prefetch` goes. The others seem `absent`.
  uint32_t glance(Fingerprint key) const {
    Bucket& bucket = buckets()[key.high >> shift_];
    const auto slot = static_cast<size_t>(std::countr_zero(bucket.holding(low_of(key)) | 1U << (Bucket::slots - 1)));
    const uint32_t is_same = uint32_t{bucket.highs[slot] == key.high} & uint32_t{bucket.lows[slot] == low_of(key)};
    return bucket.numbers_plus_one[slot] * is_same - 1;
  }

  // Where the search goes on, if that bucket is full.
  void prefetch_further(Fingerprint key) const {
    const Bucket* const bucket = buckets() + (key.high >> shift_);
    __builtin_prefetch(bucket + (bucket->numbers_plus_one.back() != 0 ? 1 : 0));
  }

  // The number of `key`; `make()` supplies it the first time.
  uint32_t find_or_add(Fingerprint key, auto&& make) {
    const Slot slot = slot_for(key);
    if (slot.number() != absent) return slot.number();
    const uint32_t number = make();
    slot.set(key, number);
    if (++size_ > most_) [[unlikely]]
      grow();
    return number;
  }

  // Calls `visit(at, key_of(at))` for each `at` below `count`, with the key's slot fetched ahead.
  void for_each_key(size_t count, auto&& key_of, auto&& visit) const {
    std::array<Fingerprint, 32> keys;
    for (size_t start = 0; start < count; start += keys.size()) {
      const size_t size = std::min(keys.size(), count - start);
      for (size_t i = 0; i < size; ++i) prefetch(keys[i] = key_of(static_cast<uint32_t>(start + i)));
      for (size_t i = 0; i < size; ++i) visit(static_cast<uint32_t>(start + i), keys[i]);
    }
  }

  void clear();

 private:
  // It fills from the front.
  struct Bucket {
    static constexpr size_t slots = 4;

    // A bit for each slot.
    unsigned holding(uint32_t low) const { return bits_of(std::bit_cast<Lanes>(lows) == low); }
    unsigned empty() const { return bits_of(std::bit_cast<Lanes>(numbers_plus_one) == 0); }

    using Lanes [[gnu::vector_size(16)]] = uint32_t;
    static unsigned bits_of(auto chosen) {
#ifdef __x86_64__
      return static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>(chosen)));
#else
      const Lanes bits = std::bit_cast<Lanes>(chosen) & Lanes{1, 2, 4, 8};
      return bits[0] + bits[1] + bits[2] + bits[3];
#endif
    }

    std::array<uint32_t, slots> lows;
    std::array<uint32_t, slots> numbers_plus_one;
    std::array<uint64_t, slots> highs;
  };

  struct Slot {
    Bucket& bucket;
    size_t at;

    uint32_t number() const { return bucket.numbers_plus_one[at] - 1; }
    void set(Fingerprint key, uint32_t number) const {
      bucket.lows[at] = low_of(key);
      bucket.numbers_plus_one[at] = number + 1;
      bucket.highs[at] = key.high;
    }
  };

  static uint32_t low_of(Fingerprint key) { return static_cast<uint32_t>(key.low); }
  static size_t most_in(size_t buckets, Fit fit) { return buckets * Bucket::slots / 8 * (fit == Fit::tight ? 6 : 5); }
  size_t bucket_count() const { return last_ + 1; }
  Bucket* buckets() const { return reinterpret_cast<Bucket*>(pages_.data()); }

  // The key's, or the empty one that it would get.
  Slot slot_for(Fingerprint key) const {
    for (size_t at = key.high >> shift_;; at = (at + 1) & last_) {
      Bucket& bucket = buckets()[at];
      for (unsigned bits = bucket.holding(low_of(key)) | bucket.empty(); bits != 0; bits &= bits - 1) {
        const auto slot = static_cast<size_t>(std::countr_zero(bits));
        // The same or empty: which of the two cannot be predicted, so they share a branch.
        if (std::min<uint64_t>(bucket.highs[slot] ^ key.high, bucket.numbers_plus_one[slot]) == 0) [[likely]]
          return {bucket, slot};
      }
    }
  }

  void start_with(size_t bucket_count);
  void grow();

  Fit fit_ = Fit::roomy;
  uint16_t shift_ = 0;
  size_t last_ = 0;  // Bucket.
  size_t size_ = 0;
  size_t most_ = 0;
  Pages pages_;
};

}  // namespace crawlsight
