// Finds many phrases in one pass over a text: each four bytes index a table of the phrases that may open with them.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crawlsight {

// Letter case is ignored, and '+' counts as a blank, which is how W3C logs write one.
class PhraseFinder {
 public:
  static constexpr size_t shortest_phrase = 3;

  // Phrases are numbered from 0 in the order in which they are added.
  void add(std::string_view phrase);

  // Calls found(phrase number, start, end) for each occurrence, in the order of their starts.
  void scan(std::string_view text, const auto& found) const {
    for (size_t first = 0; first + shortest_phrase <= text.size(); first += 64) {
      for (uint64_t starts = likely_starts(text.substr(first)); starts != 0; starts &= starts - 1) {
        const size_t at = first + static_cast<size_t>(std::countr_zero(starts));
        const uint64_t sketch = sketch_of(text.substr(at));
        for (uint32_t link = first_[slot_of(sketch)]; link != 0; link = openings_[link - 1].next) {
          const Opening& opening = openings_[link - 1];
          if ((sketch & opening.mask) != opening.sketch || !opens_with(text.substr(at), opening.phrase)) continue;
          found(opening.phrase, at, at + phrases_[opening.phrase].size());
        }
      }
    }
  }

 private:
  static constexpr int slot_bits = 14;  // With a few hundred phrases, nearly every slot is empty.

  // One way in which a phrase's first eight bytes may look.
  struct Opening {
    uint64_t sketch = 0;
    uint64_t mask = 0;
    uint32_t phrase = 0;
    uint32_t next = 0;  // Links count from 1; 0 ends the chain.
  };

  // The low five bits of the first eight bytes, which are the same for both cases of a letter.
  static uint64_t sketch_of(std::string_view text);
  static size_t slot_of(uint64_t sketch) { return static_cast<uint32_t>(sketch) * 0x9E3779B1U >> (32 - slot_bits); }

  // A bit for each of the first 64 places.
  uint64_t likely_starts(std::string_view text) const;
  bool opens_with(std::string_view text, uint32_t phrase) const;

  std::vector<std::string> phrases_;
  std::vector<Opening> openings_;
  std::vector<uint32_t> first_ = std::vector<uint32_t>(1 << slot_bits);
  std::vector<uint8_t> is_used_ = std::vector<uint8_t>(1 << slot_bits);  // The same, small enough to stay in the cache.
};

}  // namespace crawlsight
