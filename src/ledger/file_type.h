// What a URL most likely serves, judged by its extension, in the categories of Search Console's Crawl Stats.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace crawlsight {

enum class FileType : uint8_t {
  html,
  image,
  video,
  javascript,
  css,
  pdf,
  xml,
  json,
  syndication,
  audio,
  geographic,
  font,
  other
};
inline constexpr size_t file_type_count = 13;

std::string_view name_of(FileType type);

// All that `file_type_of` goes by: extensions, in any letter case, and a few other endings.
std::vector<std::string_view> extensions_of(FileType type);
inline constexpr std::array<std::string_view, 3> telling_endings{"/feed", "/feed/", ".webmanifest"};

// A perfect hash, so that a look-up takes no branch.
class ExtensionTable {
 public:
  static const ExtensionTable known;

  // As `load_word` reads it.
  static constexpr uint64_t key_of(std::string_view text) {
    uint64_t key = 0;
    for (size_t at = 0; at < text.size(); ++at) key |= uint64_t{static_cast<uint8_t>(text[at])} << 8 * at;
    return key;
  }

  FileType find(uint64_t key) const {
    const uint8_t entry = entries_[slot_of(key)];
    return static_cast<FileType>(types_[entry] * static_cast<uint8_t>(keys_[entry] == key));
  }

 private:
  constexpr ExtensionTable();
  constexpr size_t slot_of(uint64_t key) const { return key * multiplier_ >> 54; }

  uint64_t multiplier_ = 0x9E3779B97F4A7C15;
  std::array<uint64_t, 128> keys_{};  // Entry 0 is no extension, and so a page.
  std::array<uint8_t, 128> types_{};
  std::array<uint8_t, 1024> entries_{};
};

// A path without a known extension is taken for a page.
inline FileType file_type_of(std::string_view path) {
  // The last eight bytes as one word, searched without a branch: this runs for every URL.
  constexpr auto key_of = ExtensionTable::key_of;
  constexpr uint64_t ones = 0x0101010101010101;
  const uint64_t end = path.size() >= 8 ? load_word(path.end() - 8) : key_of(path) << 8 << 8 * (7 - path.size());
  constexpr uint64_t feed = key_of(telling_endings[0]);
  constexpr uint64_t feed_folder = key_of(telling_endings[1]);
  constexpr uint64_t manifest = key_of("manifest");
  if (end >> 16 == feed_folder || end >> 24 == feed) return FileType::syndication;
  if (end == manifest && path.ends_with(telling_endings[2])) return FileType::json;
  const uint64_t unlike_dot = end ^ ones * '.';
  const uint64_t dots = ~(((unlike_dot & ones * 0x7F) + ones * 0x7F) | unlike_dot) & ones * 0x80;
  // Without a dot this leaves more letters than any extension has.
  return ExtensionTable::known.find((end | ones * 0x20) >> 1 >> (63 - std::countl_zero(dots | 1)));
}

// What a visitor can land on from a search result.
constexpr bool is_page(FileType type) { return type == FileType::html || type == FileType::pdf; }

}  // namespace crawlsight
