#include "logs/combined_vectors.h"

#include "input/chunker.h"
#include "logs/common_log_margins.h"
#include "logs/values.h"
#include "logs/vector_steps.h"

namespace crawlsight {

#ifdef __x86_64__
namespace {

// Each byte must lie between these two. A day's own date and offset take the place of the letters.
constexpr std::string_view least_text = " - - [dd/mmm/yyyy:00:00:00 +zzzz] \"GET /  HTTP/   \" 000 00000000";
constexpr std::string_view most_text = " - - [dd/mmm/yyyy:29:59:59 +zzzz] \"GET /  HTTP/~~~\" 999 99999999";
static_assert(least_text.size() == wide::size && most_text.size() == wide::size);

constexpr size_t stamp_at = least_text.find("dd");
constexpr size_t clock_at = least_text.find("00:");
constexpr size_t offset_at = least_text.find(" +");
constexpr size_t first_quote_at = least_text.find('"');
constexpr size_t head_size = least_text.find("/  ") + 1;
constexpr size_t answer_at = least_text.find(" HTTP");
constexpr size_t second_quote_at = least_text.rfind('"');
constexpr size_t size_at = least_text.rfind(' ') + 1;

// How far apart two quotes would be without the value between them.
constexpr size_t quotes_around_uri = std::string_view("\"GET  HTTP/1.1").size();
constexpr size_t quotes_around_size = std::string_view("\" 200  ").size();

constexpr uint64_t bits_from(size_t first, size_t end) { return (uint64_t{1} << end) - (uint64_t{1} << first); }

// Digits are weighed and summed in pairs, and those sums again, which leaves a number in every four bytes.
enum Number { hours = 4, minutes, seconds, status = 13, size_high, size_low };
constexpr std::array<int8_t, 64> digit_weights{
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 10, 1, 0,   10, 1, 0, 10, 1, 0,  0, 0,  0, 0,  0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 100, 10, 1, 0, 10, 1, 10, 1, 10, 1, 10, 1};
constexpr std::array<int16_t, 32> pair_weights{0, 0, 0, 0, 0, 0, 0, 0, 0, 3600, 60, 60, 1,   0, 0,   0,
                                               0, 0, 0, 0, 0, 0, 0, 0, 0, 0,    1,  1,  100, 1, 100, 1};

using Numbers = std::array<uint32_t, 16>;

// The first step, which is all vectors. Returns how many lines fit.
[[CRAWLSIGHT_WIDE]] size_t convert(Lines lines, std::span<Numbers> all_numbers, const StampReader::CommonDay& day) {
  constexpr uint64_t of_day = bits_from(stamp_at, clock_at) | bits_from(offset_at, stamp_at + StampReader::common_size);
  const __m512i least = _mm512_mask_loadu_epi8(wide::vector_of(least_text), of_day, day.stamp.data() - stamp_at);
  const __m512i reach = _mm512_sub_epi8(wide::vector_of(most_text), wide::vector_of(least_text));
  const LineEnd* ends = lines.ends;
  for (Numbers& numbers : all_numbers) {
    const uint32_t start = ends[0].position + 1;
    if (ends[1].marks - ends[0].marks < 6 || ends[1].position - start > line_size_limit) break;
    const uint32_t* const marks = lines.marks + ends[0].marks;
    const size_t peer_size = size_t{marks[0] - start} - first_quote_at;
    const size_t digits = size_t{marks[2] - marks[1]} - quotes_around_size;
    if (peer_size - wide::shortest_peer > wide::longest_peer - wide::shortest_peer ||
        marks[1] - marks[0] <= quotes_around_uri || digits - 1 >= 8)
      break;
    __m512i parts = _mm512_mask_loadu_epi8(least, bits_from(0, head_size), lines.text + marks[0] - first_quote_at);
    parts = _mm512_mask_loadu_epi8(parts, bits_from(answer_at, size_at), lines.text + marks[1] - second_quote_at);
    parts = _mm512_mask_loadu_epi8(parts, ~(UINT64_MAX >> digits), lines.text + marks[2] - 1 - wide::size);
    parts = _mm512_sub_epi8(parts, least);
    if (_mm512_cmpgt_epu8_mask(parts, reach) != 0 || !wide::is_plain_peer(lines.text + start, peer_size)) break;
    _mm512_store_si512(numbers.data(), _mm512_madd_epi16(_mm512_maddubs_epi16(parts, wide::vector_of(digit_weights)),
                                                         wide::vector_of(pair_weights)));
    ++ends;
  }
  return static_cast<size_t>(ends - lines.ends);
}

// The second step. False if the line is not of the plainest after all.
[[CRAWLSIGHT_WIDE]] inline bool fill(Lines line, const Numbers& numbers, Instant midnight, Request& request) {
  const uint32_t* const marks = line.marks + line.ends[0].marks;
  const auto quote = [&](size_t mark) { return line.text + marks[mark]; };
  const auto quoted = [&](size_t mark) { return std::string_view(quote(mark) + 1, quote(mark + 1)); };
  if (numbers[hours] >= 24 * 3600 || numbers[status] < 100 || !stands_at(quote(2) - 1, " \"") ||
      !stands_at(quote(3), "\" \"") || *quote(5) != '"') [[unlikely]] {
    return false;
  }
  // Assigning would go through a temporary, and wait for each of its stores.
  new (&request)
      Request{.time = midnight + std::chrono::seconds{numbers[hours] + numbers[minutes] + numbers[seconds]},
              .peer = {line.text + (line.ends[0].position + 1), quote(0) - first_quote_at},
              .method = {quote(0) + 1, 3},
              .uri = {quote(0) + head_size - first_quote_at - 1, size_t{marks[1] - marks[0]} - quotes_around_uri},
              .referrer = unless_hyphen_padded(quoted(2)),
              .agent = unless_hyphen(quoted(4)),
              .bytes = numbers[size_high] * 10'000 + numbers[size_low],
              .status = static_cast<uint16_t>(numbers[status])};
  std::string_view tail(quote(5) + 1, line.text + line.ends[1].position);
  if (tail.empty()) [[likely]]
    return true;
  while (tail.ends_with('\r')) tail.remove_suffix(1);
  if (tail.starts_with(' ')) read_after_agent(tail.substr(1), request);
  return tail.empty() || tail[0] == ' ';
}

[[CRAWLSIGHT_WIDE, gnu::flatten]] size_t read_lines(Lines lines, std::span<Request> room,
                                                    const StampReader::CommonDay& day) {
  alignas(wide::size) std::array<Numbers, most_lines_in_run> numbers;
  const size_t count = convert(lines, std::span(numbers).first(room.size()), day);
  const Instant midnight = day.midnight;
  for (size_t line = 0; line < count; ++line) {
    if (!fill(lines.from(line), numbers[line], midnight, room[line])) return line;
  }
  return count;
}

}  // namespace

size_t read_plainest_combined(Lines lines, std::span<Request> room, const StampReader::CommonDay& day) {
  return has_wide_vectors ? read_lines(lines, room, day) : 0;
}
#else
size_t read_plainest_combined(Lines /*lines*/, std::span<Request> /*room*/, const StampReader::CommonDay& /*day*/) {
  return 0;
}
#endif

}  // namespace crawlsight
