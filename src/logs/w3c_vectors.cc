#include "logs/w3c_vectors.h"

#include "input/chunker.h"
#include "logs/escapes.h"
#include "logs/vector_steps.h"

namespace crawlsight {

#ifdef __x86_64__
namespace {

// A lane of a vector for each value. The numbers come first.
enum Lane : uint8_t {
  clock,
  status,
  bytes,
  duration,
  date,
  peer,
  method,
  uri,
  query,
  forwarded_for,
  host,
  referrer,
  agent
};
using Lanes = std::array<uint32_t, 16>;

constexpr uint32_t any = line_size_limit;
constexpr Lanes least_sizes{8, 3, 1, 1, 10, wide::shortest_peer, 1, 1, 1, 1, 1, 1, 1};
constexpr Lanes most_sizes{8, 3, 8, 8, 10, wide::longest_peer, any, any, any, any, any, any, any};
constexpr unsigned needed = 1 << clock | 1 << status | 1 << date | 1 << peer | 1 << method | 1 << uri;

// Two vectors hold a row's delimiters, with one before it and one after.
constexpr uint32_t most_columns = 31;

struct alignas(wide::size) Row {
  Lanes starts, sizes;
  std::array<uint32_t, 8> halves;  // Of each number.
};

struct Layout {
  explicit Layout(const W3cHeader& header) {
    const W3cHeader::Columns& at = header.columns;
    columns = {at.time, at.status, at.bytes,         at.duration, at.date,     at.peer, at.method,
               at.uri,  at.query,  at.forwarded_for, at.host,     at.referrer, at.agent};
    for (size_t lane = 0; lane <= agent; ++lane) present |= unsigned{columns[lane] != W3cHeader::absent} << lane;
  }

  Lanes columns;
  unsigned present = 0;
};

// The first step. Returns how many lines have values of the right sizes. An absent one is empty, at the line's start.
[[CRAWLSIGHT_WIDE]] size_t find_values(Lines lines, std::span<Row> rows, Layout layout, uint32_t column_count) {
  const __m512i one = _mm512_set1_epi32(1);
  const __m512i columns = wide::vector_of(layout.columns);
  const auto present = static_cast<__mmask16>(layout.present);
  const uint32_t of_marks = (1U << column_count) - 2;
  const uint32_t of_end = 1U << column_count;
  const LineEnd* ends = lines.ends;
  for (Row& row : rows) {
    const uint32_t start = ends[0].position + 1;
    if (ends[1].marks - ends[0].marks != column_count - 1 || ends[1].position - start > line_size_limit) break;
    const uint32_t end = ends[1].position - (lines.text[ends[1].position - 1] == '\r' ? 1 : 0);
    if (static_cast<signed char>(lines.text[start]) <= '#' || lines.text[end - 1] == '\r') break;
    const uint32_t* const marks = lines.marks + ends[0].marks - 1;
    const __m512i opening = _mm512_set1_epi32(static_cast<int>(start - 1));
    const __m512i closing = _mm512_set1_epi32(static_cast<int>(end));
    const __m512i first =
        _mm512_mask_loadu_epi32(_mm512_mask_mov_epi32(opening, static_cast<__mmask16>(of_end), closing),
                                static_cast<__mmask16>(of_marks), marks);
    const __m512i second = _mm512_mask_loadu_epi32(closing, static_cast<__mmask16>(of_marks >> 16), marks + 16);
    const __m512i starts = _mm512_add_epi32(
        _mm512_mask_mov_epi32(opening, present, _mm512_permutex2var_epi32(first, columns, second)), one);
    const __m512i sizes = _mm512_maskz_sub_epi32(
        present, _mm512_permutex2var_epi32(first, _mm512_add_epi32(columns, one), second), starts);
    const __m512i least = wide::vector_of(least_sizes);
    if (_mm512_mask_cmpgt_epu32_mask(present, _mm512_sub_epi32(sizes, least),
                                     _mm512_sub_epi32(wide::vector_of(most_sizes), least)) != 0) {
      break;
    }
    _mm512_store_si512(&row.starts, starts);
    _mm512_store_si512(&row.sizes, sizes);
    ++ends;
  }
  return static_cast<size_t>(ends - lines.ends);
}

[[CRAWLSIGHT_WIDE]] inline __m256i half_vector_of(const auto& values) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values.data()));
}

// The second step, with eight bytes for each number. Returns how many rows hold digits there, and an address.
[[CRAWLSIGHT_WIDE]] size_t convert(const char* text, std::span<Row> rows) {
  static constexpr std::string_view least = "00:00:00000000000000000000000000";
  static constexpr std::string_view most = "29:59:59999999999999999999999999";
  // Digits are weighed and summed in pairs, and those sums again.
  static constexpr std::array<int8_t, 32> digit_weights{10, 1, 0,  10, 1,  0, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1,
                                                        10, 1, 10, 1,  10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1};
  static constexpr std::array<int16_t, 16> pair_weights{3600, 60, 60,  1, 100, 1, 100, 1,
                                                        100,  1,  100, 1, 100, 1, 100, 1};
  const __m256i reach = _mm256_sub_epi8(half_vector_of(most), half_vector_of(least));
  for (Row& row : rows) {
    const auto word = [&](Lane lane) { return static_cast<long long>(load_word(text + row.starts[lane])); };
    const __m256i sizes = _mm256_cvtepu32_epi64(_mm_load_si128(reinterpret_cast<const __m128i*>(&row.sizes)));
    const __m256i words{word(clock), word(status), word(bytes), word(duration)};
    const __m256i digits = _mm256_sllv_epi64(_mm256_sub_epi8(words, half_vector_of(least)), 64 - (sizes << 3));
    if (_mm256_cmpgt_epu8_mask(digits, reach) != 0 || !wide::is_plain_peer(text + row.starts[peer], row.sizes[peer])) {
      return static_cast<size_t>(&row - rows.data());
    }
    const __m256i pairs = _mm256_maddubs_epi16(digits, half_vector_of(digit_weights));
    _mm256_store_si256(reinterpret_cast<__m256i*>(&row.halves), _mm256_madd_epi16(pairs, half_vector_of(pair_weights)));
  }
  return rows.size();
}

// The third step. Returns how many rows were of the plainest.
[[CRAWLSIGHT_WIDE, gnu::flatten]] size_t fill(const char* text, std::span<const Row> rows, Request* request,
                                              StampReader::IsoDay day, bool has_bytes, bool has_micros) {
  for (const Row& row : rows) {
    const auto value = [&](Lane lane) { return std::string_view(text + row.starts[lane], row.sizes[lane]); };
    const auto first = [&](Lane lane) { return text[row.starts[lane]]; };
    const auto number = [&](Lane lane) { return int64_t{row.halves[2 * lane] * 10'000 + row.halves[2 * lane + 1]}; };
    if (!day.is_spelt(text + row.starts[date]) || row.halves[2 * clock] >= 24 * 3600 || number(status) < 100 ||
        !is_letter(first(method)) || first(uri) != '/' || first(query) == '"' || first(query) == '?' ||
        first(referrer) == '"' || first(agent) == '"' || first(host) == '"' || first(forwarded_for) == '"')
        [[unlikely]] {
      return static_cast<size_t>(&row - rows.data());
    }
    const std::string_view bare = without_proxys_parameter(unless_hyphen_padded(value(query)));
    // Assigning would go through a temporary, and wait for each of its stores.
    new (request++)
        Request{.time = day.midnight + std::chrono::seconds{row.halves[2 * clock] + row.halves[2 * clock + 1]},
                .peer = value(peer),
                .forwarded_for = unless_hyphen(value(forwarded_for)),
                .host = unless_hyphen(value(host)),
                .method = value(method),
                .uri = value(uri),
                .query = bare,
                .referrer = unless_hyphen_padded(value(referrer)),
                .agent = unless_hyphen(value(agent)),
                .bytes = has_bytes ? number(bytes) : Request::unknown,
                .micros = has_micros ? number(duration) * 1000 : Request::unknown,
                .status = static_cast<uint16_t>(number(status)),
                .agent_has_plus_for_blank = true};
  }
  return rows.size();
}

}  // namespace

size_t read_plainest_w3c(Lines lines, std::span<Request> room, const W3cHeader& header,
                         const StampReader::IsoDay& day) {
  if (!has_wide_vectors || header.writer == W3cHeader::Writer::cloudfront || header.column_count > most_columns)
    return 0;
  const Layout layout(header);
  if ((layout.present & needed) != needed) return 0;
  std::array<Row, most_lines_in_run> all;
  std::span<Row> rows(all.data(), room.size());
  rows = rows.first(find_values(lines, rows, layout, header.column_count));
  rows = rows.first(convert(lines.text, rows));
  return fill(lines.text, rows, room.data(), day, (layout.present >> bytes & 1) != 0,
              (layout.present >> duration & 1) != 0 && header.knows_unit_of_duration());
}
#else
size_t read_plainest_w3c(Lines /*lines*/, std::span<Request> /*room*/, const W3cHeader& /*header*/,
                         const StampReader::IsoDay& /*day*/) {
  return 0;
}
#endif

}  // namespace crawlsight
