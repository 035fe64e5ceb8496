#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "logs/chunk_parser.h"

namespace crawlsight {

// The places of some of a batch's requests. Which ones pass a test cannot be predicted, but choosing them takes no
// branch, and neither does a loop over them.
class Chosen {
 public:
  static_assert(Batch::capacity <= 64);

  Chosen() = default;

  void add_if(bool passes, size_t at) { bits_ |= uint64_t{passes} << at; }

  Chosen where(auto&& test) const {
    Chosen passing;
    for (const size_t at : *this) passing.add_if(test(at), at);
    return passing;
  }

  Chosen without(Chosen other) const { return Chosen(bits_ & ~other.bits_); }

  // It is its own iterator.
  Chosen begin() const { return *this; }
  static Chosen end() { return {}; }
  size_t operator*() const { return static_cast<size_t>(std::countr_zero(bits_)); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator==(const Chosen&) const = default;

 private:
  explicit Chosen(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

}  // namespace crawlsight
