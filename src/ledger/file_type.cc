#include "ledger/file_type.h"

#include <array>
#include <utility>

namespace crawlsight {
namespace {

struct Kind {
  std::string_view name;
  std::string_view extensions;  // Each followed by a blank.
};

constexpr std::array<Kind, file_type_count> kinds{{
    {"html", ""},
    {"image", "jpg jpeg png gif webp avif svg ico bmp tif tiff heic jxl "},
    {"video", "mp4 webm mov avi mkv m4v mpg mpeg wmv flv m3u8 ogv 3gp "},
    {"javascript", "js mjs cjs "},
    {"css", "css "},
    {"pdf", "pdf "},
    {"xml", "xml xsl xsd "},
    {"json", "json jsonld "},
    {"syndication", "rss atom rdf "},
    {"audio", "mp3 wav ogg oga m4a flac aac opus "},
    {"geographic", "kml kmz gpx geojson "},
    {"font", "woff woff2 ttf otf eot "},
    {"other",
     "txt csv zip gz tgz bz2 xz 7z rar tar jar exe dmg apk deb rpm iso doc docx xls xlsx ppt pptx odt rtf "
     "epub ics map wasm swf "},
}};

}  // namespace

std::string_view name_of(FileType type) { return kinds.at(static_cast<size_t>(type)).name; }

std::vector<std::string_view> extensions_of(FileType type) {
  return split(kinds.at(static_cast<size_t>(type)).extensions, " ");
}

constexpr ExtensionTable::ExtensionTable() {
  uint8_t count = 1;
  for (size_t type = 0; type < kinds.size(); ++type) {
    for (std::string_view rest = kinds[type].extensions; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      keys_[count] = key_of(rest.substr(0, rest.find(' ')));
      types_[count++] = static_cast<uint8_t>(type);
    }
  }
  const auto place_all = [&] {
    entries_ = {};
    for (uint8_t entry = 1; entry < count; ++entry) {
      if (std::exchange(entries_[slot_of(keys_[entry])], entry) != 0) return false;
    }
    return true;
  };
  while (!place_all()) multiplier_ = multiplier_ * 6364136223846793005 + 2;
}

constinit const ExtensionTable ExtensionTable::known;

}  // namespace crawlsight
