#include "logs/stamp_reader.h"

#include "core/text.h"
#include "logs/request.h"

namespace crawlsight {
namespace {

using namespace std::chrono_literals;

// Uses up ".250" or ",250".
Millis take_fraction(std::string_view& text) {
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !is_digit(text[1])) return 0ms;
  int millis = 0;
  size_t at = 1;
  for (int weight = 100; at < text.size() && is_digit(text[at]); ++at, weight /= 10)
    millis += (text[at] - '0') * weight;
  text.remove_prefix(at);
  return Millis{millis};
}

// "Z", "UTC", "+01", "+0100" or "+01:00". Go appends the zone's name: "+0000 UTC".
std::optional<Millis> parse_offset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") return 0ms;
  text = text.substr(0, text.find(' '));
  if (text.size() < 3 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const std::string_view minute_digits = text.substr(text.size() == 6 && text[3] == ':' ? 4 : 3);
  const auto hours = parse_number<uint8_t>(text.substr(1, 2));
  const auto minutes = text.size() == 3 ? 0 : parse_number<uint8_t>(minute_digits);
  if (!hours || !minutes || *hours > 18 || *minutes > 59 || minute_digits.size() % 2 != 0) return std::nullopt;
  return (*hours * 1h + *minutes * 1min) * (text[0] == '-' ? -1 : 1);
}

std::optional<Instant> parse_epoch(std::string_view text) {
  constexpr size_t digits_of_nanoseconds = 19;
  uint64_t count = 0;
  size_t digits = 0;
  for (; digits < std::min(text.size(), digits_of_nanoseconds) && is_digit(text[digits]); ++digits) {
    count = count * 10 + static_cast<uint64_t>(text[digits] - '0');
  }
  text.remove_prefix(digits);
  const Millis fraction = take_fraction(text);
  if (digits == 0 || !text.empty()) return std::nullopt;
  if (digits <= 10) return Instant{static_cast<int64_t>(count) * 1s + fraction};
  return Instant{Millis{digits <= 13 ? count : digits <= 16 ? count / 1'000 : count / 1'000'000}};
}

std::optional<Instant> if_plausible(std::optional<Instant> time) {
  return time && *time >= earliest_time && *time < latest_time ? time : std::nullopt;
}

}  // namespace

std::optional<unsigned> month_named(std::string_view name) {
  constexpr std::string_view names = "janfebmaraprmayjunjulaugsepoctnovdec";
  for (size_t month = 0; month < 12; ++month) {
    if (equals_ignoring_case(name, names.substr(3 * month, 3))) return static_cast<unsigned>(month + 1);
  }
  return std::nullopt;
}

std::optional<Day> StampReader::read_date(std::string_view date) {
  if (date == last_date_) return last_day_;
  std::optional<unsigned> year;
  std::optional<unsigned> month;
  std::optional<unsigned> day;
  if (date.size() == 10 && (date[4] == '-' || date[4] == '/') && date[7] == date[4]) {
    year = parse_number<unsigned>(date.substr(0, 4));
    month = parse_number<unsigned>(date.substr(5, 2));
    day = parse_number<unsigned>(date.substr(8, 2));
  } else if (date.size() == 11 && (date[2] == '/' || date[2] == '-') && date[6] == date[2]) {
    day = parse_number<unsigned>(date.substr(0, 2));
    month = month_named(date.substr(3, 3));
    year = parse_number<unsigned>(date.substr(7, 4));
  }
  if (!year || !month || !day) return std::nullopt;
  const auto civil = std::chrono::year{static_cast<int>(*year)} / std::chrono::month{*month} / std::chrono::day{*day};
  if (!civil.ok()) return std::nullopt;
  last_date_ = date;
  return last_day_ = civil;
}

Instant StampReader::in_zone(WallTime time) {
  // Clocks change only on a quarter of an hour.
  const WallTime quarter_hour = time - time.time_since_epoch() % 15min;
  if (quarter_hour != quarter_hour_) {
    quarter_hour_ = quarter_hour;
    quarter_hour_offset_ = quarter_hour.time_since_epoch() - zone_.instant(quarter_hour).time_since_epoch();
  }
  return Instant{time.time_since_epoch() - quarter_hour_offset_};
}

std::optional<Instant> StampReader::read_in_full(std::string_view date, std::string_view clock) {
  constexpr size_t clock_size = 8;
  const auto day = read_date(date);
  const auto whole = clock.size() >= clock_size ? read_whole_clock(clock.data()) : std::nullopt;
  if (!day || !whole) return std::nullopt;
  std::string_view rest = clock.substr(clock_size);
  const Instant reading = *day + *whole + take_fraction(rest);
  if (!rest.empty()) {
    const auto offset = parse_offset(rest.substr(rest.starts_with(' ') ? 1 : 0));
    return offset ? if_plausible(reading - *offset) : std::nullopt;
  }
  const auto time = if_plausible(in_zone(WallTime{reading.time_since_epoch()}));
  if (time && date.size() == IsoDay().date.size() && zone_.name() == "UTC") {
    iso_day_ = {.midnight = *day};
    date.copy(iso_day_->date.data(), date.size());
  }
  return time;
}

[[gnu::flatten]] Instant StampReader::read_other(std::string_view stamp) {
  // "2026-03-10T12:00:00Z", on the same day as the last.
  constexpr size_t date_size = 10;
  if (stamp.size() == 20 && stamp[19] == 'Z' && stamp[date_size] == 'T' && last_date_.size() == date_size &&
      std::memcmp(stamp.data(), last_date_.data(), date_size) == 0 && *last_day_ >= earliest_time &&
      *last_day_ < latest_time) {
    if (const auto clock = read_whole_clock(stamp.data() + date_size + 1)) return *last_day_ + *clock;
  }
  return read_in_full(stamp).value_or(unread);
}

std::optional<Instant> StampReader::read_in_full(std::string_view stamp) {
  constexpr size_t shortest_with_date = 19;
  if (stamp.size() < shortest_with_date || (is_digit(stamp[2]) && is_digit(stamp[4]))) {
    return if_plausible(parse_epoch(stamp));
  }
  const size_t date_size = is_digit(stamp[2]) ? 10 : 11;
  if (!std::string_view("Tt :").contains(stamp[date_size])) return std::nullopt;
  const auto time = read_in_full(stamp.substr(0, date_size), stamp.substr(date_size + 1));
  if (time && stamp.size() == common_size && date_size == 11 && stamp[20] == ' ') {
    const Instant midnight = *time - *read_whole_clock(stamp.data() + 12);
    if (!if_plausible(midnight) || !if_plausible(midnight + 24h)) return time;
    common_day_ = {.midnight = midnight};
    stamp.copy(common_day_->stamp.data(), common_size);
  }
  return time;
}

}  // namespace crawlsight
