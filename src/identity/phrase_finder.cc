#include "identity/phrase_finder.h"

#include <array>
#include <utility>

#include "core/text.h"

namespace crawlsight {
namespace {

constexpr uint64_t low_bits = 0x1F1F1F1F1F1F1F1F;
constexpr size_t indexed_size = 4;

char fold(char c) {
  static constexpr auto folded = [] {
    std::array<char, 256> table{};
    for (size_t i = 0; i < table.size(); ++i) table[i] = i == '+' ? ' ' : to_lower(static_cast<char>(i));
    return table;
  }();
  return folded[static_cast<uint8_t>(c)];
}

// What a text may hold where the phrase has its byte `at`, as far as the low bits differ.
std::string_view spellings_at(std::string_view phrase, size_t at) {
  constexpr std::string_view any = "@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_";
  return at >= phrase.size() ? any : phrase[at] == ' ' ? " +" : phrase.substr(at, 1);
}

}  // namespace

void PhraseFinder::add(std::string_view phrase) {
  std::string& folded = phrases_.emplace_back();
  for (const char c : phrase) folded += fold(c);
  uint64_t mask = 0;
  std::vector<uint64_t> sketches{0};
  for (size_t at = 0; at < sizeof mask; ++at) {
    const std::string_view spellings = spellings_at(folded, at);
    if (at >= indexed_size && spellings.size() > 1) continue;
    mask |= uint64_t{0xFF} << 8 * at;
    for (const uint64_t sketch : std::exchange(sketches, {})) {
      for (const char c : spellings) sketches.push_back(sketch | (static_cast<uint64_t>(c) & 31) << 8 * at);
    }
  }
  for (const uint64_t sketch : sketches) {
    openings_.push_back({sketch, mask, static_cast<uint32_t>(phrases_.size() - 1), first_[slot_of(sketch)]});
    first_[slot_of(sketch)] = static_cast<uint32_t>(openings_.size());
    is_used_[slot_of(sketch)] = 1;
  }
}

uint64_t PhraseFinder::sketch_of(std::string_view text) {
  if (text.size() >= 8) return load_word(text.data()) & low_bits;
  std::array<char, 8> padded{};
  text.copy(padded.data(), padded.size());
  return load_word(padded.data()) & low_bits;
}

uint64_t PhraseFinder::likely_starts(std::string_view text) const {
  const size_t whole = std::min<size_t>(text.size() - shortest_phrase, 64);
  // The last place has no fourth byte.
  uint64_t starts = whole < 64 ? is_used_[slot_of(sketch_of(text.substr(whole)))] : 0;
  const uint8_t* const is_used = is_used_.data();
#pragma GCC unroll 8
  for (size_t at = whole; at > 0; --at) {
    uint32_t word = 0;
    std::memcpy(&word, &text[at - 1], sizeof word);
    starts = 2 * starts + is_used[slot_of(word & low_bits)];
  }
  return starts;
}

bool PhraseFinder::opens_with(std::string_view text, uint32_t phrase) const {
  return std::ranges::equal(text.substr(0, phrases_[phrase].size()), phrases_[phrase], {},
                            [](char c) { return fold(c); });
}

}  // namespace crawlsight
