// Time stamps. Logs repeat a date for a whole day, so the last one is remembered and only the clock is read anew.
#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <string_view>

#include "core/text.h"
#include "core/zone.h"

namespace crawlsight {

// Exactly "hh:mm:ss", checked and converted as one word.
inline std::optional<Millis> read_whole_clock(const char* text) {
  const uint64_t word = load_word(text) ^ 0x30303A30303A3030;  // "00:00:00"
  // Each byte is now a digit's value, or zero for a colon; adding its distance to 0x80 shows one that is too great.
  if (((word | (word + 0x767A7F767A7F767D)) & 0x8080808080808080) != 0) return std::nullopt;
  const uint64_t pairs = word * 10 + (word >> 8);
  const uint64_t hours = pairs & 0xFF;
  if (hours > 23) return std::nullopt;
  return std::chrono::seconds{hours * 3600 + (pairs >> 24 & 0xFF) * 60 + (pairs >> 48 & 0xFF)};
}

// 3 for "Mar", in any letter case.
std::optional<unsigned> month_named(std::string_view name);

class StampReader {
 public:
  // `zone` is that of stamps that carry none.
  explicit StampReader(Zone zone) : zone_(std::move(zone)) {}

  static constexpr size_t common_size = 26;

  // A stamp as Apache and nginx spell it, and when its day began.
  struct CommonDay {
    std::array<char, common_size> stamp{};
    Instant midnight;
  };

  // Of the last stamp in that spelling.
  const std::optional<CommonDay>& common_day() const { return common_day_; }

  struct IsoDay {
    std::array<char, 10> date{};
    Instant midnight;

    bool is_spelt(const char* text) const {
      return ((load_word(text) ^ load_word(date.data())) | (load_word(text + 2) ^ load_word(&date[2]))) == 0;
    }
  };

  // Of the last date in a column of its own. Only where the zone is UTC, whose days are all alike.
  const std::optional<IsoDay>& iso_day() const { return iso_day_; }

  // A stamp in any of these spellings:
  //   10/Mar/2026:12:00:00 +0100    2026-03-10T12:00:00.250Z    2026/03/10 12:00:00    1773144000.25
  // The fraction and the offset are optional. A bare number's size says whether it counts s, ms, us or ns.
  std::optional<Instant> read(std::string_view stamp) {
    // The spelling of Apache and nginx, on the same day and with the same offset as the last.
    const auto change = [&](size_t at) { return load_word(&stamp[at]) ^ load_word(&common_day_->stamp[at]); };
    const bool same_day = stamp.size() == common_size && common_day_ && (change(0) | change(4) | change(18) >> 16) == 0;
    const auto clock = same_day ? read_whole_clock(stamp.data() + 12) : std::nullopt;
    return unless_unread(clock ? common_day_->midnight + *clock : read_other(stamp));
  }

  // From separate columns.
  std::optional<Instant> read(std::string_view date, std::string_view clock) {
    const bool same_day =
        iso_day_ && date.size() == iso_day_->date.size() && clock.size() == 8 && iso_day_->is_spelt(date.data());
    const auto time = same_day ? read_whole_clock(clock.data()) : std::nullopt;
    return unless_unread(time ? iso_day_->midnight + *time : read_in_full(date, clock).value_or(unread));
  }

 private:
  // Where two optionals meet, the compiler passes them through memory; a plain time stays in a register.
  static constexpr Instant unread = Instant::min();
  static std::optional<Instant> unless_unread(Instant time) {
    return time == unread ? std::nullopt : std::optional(time);
  }

  Instant read_other(std::string_view stamp);
  std::optional<Instant> read_in_full(std::string_view stamp);
  std::optional<Instant> read_in_full(std::string_view date, std::string_view clock);
  std::optional<Day> read_date(std::string_view date);
  Instant in_zone(WallTime time);

  Zone zone_;

  std::optional<CommonDay> common_day_;
  std::optional<IsoDay> iso_day_;

  std::string last_date_;
  std::optional<Day> last_day_;
  WallTime quarter_hour_ = WallTime::min();
  Millis quarter_hour_offset_{};
};

}  // namespace crawlsight
