// The values that formats share: statuses, sizes, durations, and the hyphen that stands for none.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/text.h"
#include "logs/request.h"

namespace crawlsight {

constexpr bool is_hyphen(std::string_view text) { return text.size() == 1 && text[0] == '-'; }
constexpr std::string_view unless_hyphen(std::string_view text) {
  return {text.data(), is_hyphen(text) ? 0 : text.size()};
}

// Whether the text opens in this shape, in which 9 is any digit, a is any letter and ? is any byte.
constexpr bool opens_like(std::string_view text, std::string_view shape) {
  const auto fits = [](char c, char kind) {
    return kind == '9' ? is_digit(c) : kind == 'a' ? is_letter(c) : kind == '?' || c == kind;
  };
  return text.size() >= shape.size() && std::equal(text.begin(), text.begin() + shape.size(), shape.begin(), fits);
}

// For writers that always add the port, and put no brackets around IPv6.
constexpr std::string_view without_port(std::string_view peer) {
  peer = peer.substr(0, peer.rfind(':'));
  return peer.starts_with('[') && peer.ends_with(']') ? peer.substr(1, peer.size() - 2) : peer;
}

// The same without a branch, for values that are hyphens at random. The first byte is read even if there is none.
inline std::string_view unless_hyphen_padded(std::string_view padded) {
  const size_t unlike = (padded.size() ^ 1) | (static_cast<uint8_t>(*padded.data()) ^ size_t{'-'});
  return {padded.data(), padded.size() - size_t{unlike == 0}};
}

// The digits' values stand in the word's last bytes, after zeros.
constexpr int64_t number_in(uint64_t digits) {
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>((digits * 10000 + (digits >> 32)) & 0xFFFFFFFF);
}

inline constexpr uint64_t eight_zeros = 0x3030303030303030;

// The top bit of the first byte that is no digit's value, and perhaps of later ones.
constexpr uint64_t non_digits_in(uint64_t values) {
  return (values | (values + 0x7676767676767676)) & 0x8080808080808080;
}

// A whole number of at most 15 digits, which is far beyond any real size or time.
constexpr std::optional<int64_t> parse_count(std::string_view text) {
  if (text.empty() || text.size() > 15) return std::nullopt;
  if (text.size() <= 8) {
    // Lengths vary from line to line, so a loop would be mispredicted. These bytes may overlap.
    const size_t last = text.size() - 1;
    const auto byte = [&](size_t at) { return uint64_t{static_cast<uint8_t>(text[at])} << 8 * at; };
    const auto four = [&](size_t at) {
      return std::bit_cast<uint32_t>(std::array{text[at], text[at + 1], text[at + 2], text[at + 3]}) *
             (uint64_t{1} << 8 * at);
    };
    const uint64_t word = last < 3 ? byte(0) | byte(last / 2) | byte(last) : four(0) | four(last - 3);
    const uint64_t values = (word ^ eight_zeros) << 8 * (7 - last);
    return non_digits_in(values) == 0 ? std::optional(number_in(values)) : std::nullopt;
  }
  int64_t count = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    count = count * 10 + (c - '0');
  }
  return count;
}

// The top bit of the first byte of `word` that is `byte`, and perhaps of later ones; 0 if none is.
constexpr uint64_t first_match(uint64_t word, char byte) {
  word ^= 0x0101010101010101 * uint64_t{static_cast<uint8_t>(byte)};
  return (word - 0x0101010101010101) & ~word & 0x8080808080808080;
}

constexpr size_t position_of(uint64_t match) { return static_cast<size_t>(std::countr_zero(match)) / 8; }

struct LeadingCount {
  int64_t value = 0;
  size_t digits = 0;
};

// The digits that open a padded text. Sizes vary in length from line to line, so a loop over them would be
// mispredicted; up to seven are converted as one word.
inline LeadingCount leading_count(const char* padded) {
  const uint64_t word = load_word(padded) ^ eight_zeros;
  const uint64_t non_digits = non_digits_in(word);
  if (non_digits == 0) {
    constexpr size_t longest = 15;
    const std::string_view digits(padded, std::find_if_not(padded, padded + longest, is_digit));
    return {*parse_count(digits), digits.size()};
  }
  const auto digits = static_cast<size_t>(std::countr_zero(non_digits)) / 8;
  return {number_in(word << 8 << (56 - 8 * digits)), digits};
}

// 0 where no reply was sent: servers log that as "-", "-1", "0", "000" or "009".
constexpr std::optional<uint16_t> parse_status(std::string_view text) {
  if (text.size() != 3) return text == "-" || text == "0" || text == "-1" ? std::optional<uint16_t>(0) : std::nullopt;
  if (!is_digit(text[0]) || !is_digit(text[1]) || !is_digit(text[2])) return std::nullopt;
  return static_cast<uint16_t>(text[0] == '0' ? 0 : (text[0] - '0') * 100 + (text[1] - '0') * 10 + (text[2] - '0'));
}

enum class TimeUnit : int64_t { nanos = 1, micros = 1'000, millis = 1'000'000, seconds = 1'000'000'000 };

inline constexpr int64_t no_number = -2;
int64_t unusual_micros(std::string_view number, TimeUnit unit);

// A number of `unit`, perhaps with a fraction or an exponent, in microseconds. A hyphen or -1 is `Request::unknown`.
inline std::optional<int64_t> parse_micros(std::string_view number, TimeUnit unit) {
  constexpr size_t digits_without_overflow = 9;
  const auto whole = number.size() <= digits_without_overflow ? parse_count(number) : std::nullopt;
  const int64_t micros = whole ? *whole * static_cast<int64_t>(unit) / 1000 : unusual_micros(number, unit);
  return micros == no_number ? std::nullopt : std::optional(micros);
}

// An address or a host name, as far as one can tell without reading it in full. It catches shifted columns.
inline bool could_be_peer(std::string_view text) {
  constexpr size_t shortest_dotted_quad = 7;
  const auto in_name = [](char c) { return is_letter(c) || is_digit(c) || std::string_view(".:-_[]%").contains(c); };
  if (text.size() >= shortest_dotted_quad && is_digit(text[0]) &&
      (text[1] == '.') + (text[2] == '.') + (text[3] == '.') + (text[4] == ':') > 0) {
    return true;
  }
  return !text.empty() && std::ranges::all_of(text, in_name) && !parse_count(text);
}

}  // namespace crawlsight
