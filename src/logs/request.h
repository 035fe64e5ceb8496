#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/calendar.h"
#include "core/text.h"

namespace crawlsight {

// Times outside these are a misreading, not a request.
inline constexpr Instant earliest_time = Day{std::chrono::year{1990} / 1 / 1};
inline constexpr Instant latest_time = Day{std::chrono::year{2100} / 1 / 1};

// Whether these two to eight bytes stand there. The compiler calls memcmp where it takes the code for rarely run.
template <size_t SizeWithNul>
[[gnu::always_inline]] inline bool stands_at(const char* bytes, const char (&text)[SizeWithNul]) {
  constexpr size_t size = SizeWithNul - 1;
  static_assert(size >= 2 && size <= 8);
  const auto part = [](const char* at) {
    std::conditional_t < size<4, uint16_t, uint32_t> word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  };
  constexpr size_t last = size - sizeof part(text);
  return part(bytes) == part(text) && part(bytes + last) == part(text + last);
}

struct Target {
  std::string_view path;
  std::string_view query;  // Without the '?'.
  bool has_query = false;
};

// Path and query in the normal form of net/url.h; `room` holds them unless the log did so already.
std::string_view normal_form(const Target& target, std::string& room);

// One request as a log recorded it, with the format's own escaping undone. Text is views into the chunk or its
// parser's scratch, and is empty where the log holds none. Work that few lines need is left to the accessors.
struct Request {
  static constexpr int64_t unknown = -1;

  Instant time;
  std::string_view peer;           // As logged: it may carry a port, or be a host name.
  std::string_view forwarded_for;  // Not to be believed unless the peer is a trusted proxy.
  std::string_view host;
  std::string_view method;
  std::string_view uri;    // The path, with its query if the log keeps them together.
  std::string_view query;  // Only if the log keeps it apart.
  std::string_view referrer;
  std::string_view agent;
  const std::string* firewall_rule = nullptr;  // Only with 401 or 403; in the scratch, to keep a Request small.
  int64_t bytes = unknown;
  int64_t micros = unknown;
  uint16_t status = 0;  // 0: none was logged.
  bool agent_has_plus_for_blank = false;

  // Takes a path or an absolute URL. The host of the latter counts unless the request has one already.
  void set_uri(std::string_view text) {
    uri = text;
    if (!text.starts_with('/')) split_absolute_uri();
  }

  // Takes "GET /path HTTP/1.1". A line that is no request, such as a TLS greeting, leaves method and path empty.
  void set_request_line(std::string_view line) {
    constexpr size_t protocol_size = 9;
    if (line.size() < 5 + protocol_size || !stands_at(line.begin(), "GET /") ||
        !stands_at(line.end() - protocol_size, " HTTP/")) [[unlikely]] {
      return set_unusual_request_line(line);
    }
    method = {line.data(), 3};
    uri = {line.data() + 4, line.size() - 4 - protocol_size};
  }

  Target target() const {
    if (!query.empty()) return {uri, query, true};
    const size_t mark = uri.find('?');
    if (mark == std::string_view::npos) return {uri};
    return {mark == 0 ? "/" : uri.substr(0, mark), uri.substr(mark + 1), true};
  }

  // The agent as the client sent it; `room` holds it if it had to be rewritten.
  std::string_view plain_agent(std::string& room) const;

 private:
  void split_absolute_uri();
  void set_unusual_request_line(std::string_view line);
};

// What a log may or may not record, as bits.
enum class Field : uint8_t { client, forwarded_for, host, method, path, status, bytes, duration, referrer, agent };
inline constexpr size_t field_count = 10;

std::string_view name_of(Field field);

class FieldSet {
 public:
  bool has(Field field) const { return (bits_ >> static_cast<unsigned>(field) & 1U) != 0; }
  void add(FieldSet other) { bits_ |= other.bits_; }

  void add_those_of(const Request& request) {
    const auto bit = [](Field field, bool present) { return unsigned{present} << static_cast<unsigned>(field); };
    bits_ |= bit(Field::client, !request.peer.empty()) | bit(Field::forwarded_for, !request.forwarded_for.empty()) |
             bit(Field::host, !request.host.empty()) | bit(Field::method, !request.method.empty()) |
             bit(Field::path, !request.uri.empty()) | bit(Field::status, request.status != 0) |
             bit(Field::bytes, request.bytes >= 0) | bit(Field::duration, request.micros >= 0) |
             bit(Field::referrer, !request.referrer.empty()) | bit(Field::agent, !request.agent.empty());
  }

 private:
  unsigned bits_ = 0;
};

}  // namespace crawlsight
