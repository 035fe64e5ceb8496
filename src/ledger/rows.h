// The rows of the ledger's tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "identity/catalogue.h"
#include "input/unpacker.h"
#include "ledger/file_type.h"
#include "ledger/referrers.h"
#include "net/address.h"

namespace crawlsight {

using HostId = uint32_t;
using SourceId = uint32_t;
using UrlId = uint32_t;  // Within a partition.

// UTC days since 1970.
using DayNumber = uint16_t;
constexpr DayNumber number_of(Day day) { return static_cast<DayNumber>(day.time_since_epoch().count()); }
// Of a request, so none before 1970.
constexpr DayNumber day_number_of(Instant time) {
  return static_cast<DayNumber>(static_cast<uint64_t>(time.time_since_epoch().count()) / 86'400'000);
}
constexpr Day day_numbered(uint32_t number) { return Day{std::chrono::days{number}}; }

enum class Method : uint8_t { unknown, get, head, post, other };

struct Period {
  Instant first = Instant::max();
  Instant last = Instant::min();

  bool empty() const { return first > last; }
  void include(Instant time) { include({time, time}); }
  void include(Period other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

// Sums over requests, where not every log holds sizes and durations.
struct Load {
  uint64_t requests = 0;
  uint64_t with_bytes = 0;
  uint64_t with_micros = 0;
  uint64_t bytes = 0;
  uint64_t micros = 0;

  void add_request(int64_t request_bytes, int64_t request_micros) {
    ++requests;
    with_bytes += request_bytes >= 0 ? 1 : 0;
    with_micros += request_micros >= 0 ? 1 : 0;
    bytes += static_cast<uint64_t>(std::max<int64_t>(request_bytes, 0));
    micros += static_cast<uint64_t>(std::max<int64_t>(request_micros, 0));
  }

  void add(const Load& other) {
    requests += other.requests;
    with_bytes += other.with_bytes;
    with_micros += other.with_micros;
    bytes += other.bytes;
    micros += other.micros;
  }

  std::optional<uint64_t> known_bytes() const { return with_bytes > 0 ? std::optional(bytes) : std::nullopt; }
  std::optional<double> mean_millis() const {
    if (with_micros == 0) return std::nullopt;
    return static_cast<double>(micros) / static_cast<double>(with_micros) / 1000;
  }
};

// One request of a crawler, in 24 bytes.
class Hit {
 public:
  static constexpr uint16_t status_limit = 1024;

  // A negative size or duration is unknown. They are capped at a terabyte and 71 minutes.
  Hit(Instant time, Method method, uint16_t status, int64_t bytes, int64_t micros)
      : millis_status_method_(static_cast<uint64_t>(time.time_since_epoch().count()) << 22 | uint64_t{status} << 12 |
                              uint64_t{static_cast<uint8_t>(method)} << 8 | plus_one(bytes, 40) >> 32),
        bytes_low_(static_cast<uint32_t>(plus_one(bytes, 40))),
        micros_(static_cast<uint32_t>(plus_one(micros, 32))) {}

  Instant time() const { return Instant{Millis{millis_status_method_ >> 22}}; }
  DayNumber day() const { return day_number_of(time()); }
  uint16_t status() const { return millis_status_method_ >> 12 & 1023; }  // 0: none was logged.
  Method method() const { return static_cast<Method>(millis_status_method_ >> 8 & 15); }
  int64_t bytes() const { return static_cast<int64_t>((millis_status_method_ & 255) << 32 | bytes_low_) - 1; }
  int64_t micros() const { return int64_t{micros_} - 1; }

  // As in a Bundle of many, so that one roll-up reads both.
  static constexpr uint32_t requests() { return 1; }
  Period period() const { return {time(), time()}; }
  Load load() const {
    Load load;
    load.add_request(bytes(), micros());
    return load;
  }
  int64_t least_bytes() const { return bytes(); }
  int64_t most_bytes() const { return bytes(); }
  void for_last_two_times(auto&& visit) const { visit(time()); }

  UrlId url = 0;  // First, as in a Landing.
  SourceId source = 0;

 private:
  static uint64_t plus_one(int64_t value, int bits) {
    return static_cast<uint64_t>(std::min(value + 1, (int64_t{1} << bits) - 1));
  }

  uint64_t millis_status_method_;
  uint32_t bytes_low_;
  uint32_t micros_;
};

// In the normal form of net/url.h. What most roll-ups ask is kept in the row, so that they need not fetch the text.
class Url {
 public:
  Url(HostId host_id, std::string_view target) : Url(host_id, target, target.substr(0, target.find('?'))) {}
  Url(HostId host_id, std::string_view target, std::string_view path) : host(host_id), text_(target.data()) {
    const size_t mark = size_t{path.size() < target.size()} * std::min(path.size() + 1, far_mark);
    size_type_mark_ = static_cast<uint32_t>(target.size() << 10 | static_cast<size_t>(file_type_of(path)) << 6 | mark);
  }

  // Path and query, of under 4 MiB. Empty for a request that named none, such as a TLS greeting on a plain port.
  std::string_view target() const { return {text_, size_type_mark_ >> 10}; }
  std::string_view path() const {
    if (mark() == far_mark) return target().substr(0, target().find('?'));
    return {text_, has_query() ? mark() - 1 : target().size()};
  }
  std::string_view query() const { return has_query() ? target().substr(path().size() + 1) : std::string_view(); }
  bool has_query() const { return mark() != 0; }
  FileType file_type() const { return static_cast<FileType>(size_type_mark_ >> 6 & 15); }

  // The same URL, whose text has been copied to `kept`.
  Url moved_to(const char* kept) const {
    Url url = *this;
    url.text_ = kept;
    return url;
  }

  HostId host;

 private:
  // One more than the place of the '?', or 0 without one, or this if it must be looked for.
  static constexpr size_t far_mark = 63;
  size_t mark() const { return size_type_mark_ & far_mark; }

  uint32_t size_type_mark_;
  const char* text_;
};

constexpr bool ends_in_zero_byte(Address address) { return (address.low & 0xFF) == 0; }

// Who sent a hit: a crawler's name and an address.
struct Source {
  struct Key {
    Address address;
    // Only for an address that ends in a zero byte: its log may be one that masks them all.
    Place place;
    uint32_t product = 0;  // For `other-bot`, whose address is not kept.
    CrawlerId crawler = other_bot;
    bool has_address = false;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  uint32_t requests = 0;
  DayNumber first_day = UINT16_MAX;
  DayNumber last_day = 0;
  uint64_t day_bits = 0;  // Bit (day % 64) for each day with a hit.

  std::optional<Address> address() const { return key.has_address ? std::optional(key.address) : std::nullopt; }

  void add(const Source& other) {
    requests += other.requests;
    first_day = std::min(first_day, other.first_day);
    last_day = std::max(last_day, other.last_day);
    day_bits |= other.day_bits;
  }

  // Every day with a hit and, where they span more than 64, a few without.
  void for_each_day(auto&& visit) const {
    for (uint32_t start = first_day; start <= last_day; start += 64) {
      for (uint64_t bits = std::rotr(day_bits, static_cast<int>(start % 64)); bits != 0; bits &= bits - 1) {
        const uint32_t day = start + static_cast<uint32_t>(std::countr_zero(bits));
        if (day <= last_day) visit(static_cast<DayNumber>(day));
      }
    }
  }
};

// A peer that is not trusted said that it was passing on a crawler's request from this address.
struct Relay {
  Address peer;
  Address forwarded;
  CrawlerId crawler = other_bot;
};

// A catalogued crawler's request that was refused by a firewall rule which the log names.
struct FirewallBlock {
  Hit hit;  // Without its URL.
  HostId host = 0;
  uint32_t rule = 0;
};

// The requests of all clients in one minute, on one host, with one class of status. A key may have several rows.
struct Traffic {
  static constexpr size_t status_classes = 6;
  static constexpr HostId host_mask = (1U << 29) - 1;

  uint32_t minute = 0;  // Since 1970.
  HostId host : 29 = 0;
  uint32_t status_class : 3 = 0;  // 1 to 5, or 0 for no status or an odd one.
  Load load;

  Instant time() const { return Instant{std::chrono::minutes{minute}}; }
};

// One visit to a page from a search engine or an AI assistant. Its URL has lost tracking and session parameters.
struct Landing {
  UrlId url = 0;
  DayNumber day = 0;
  uint16_t status : 10 = 0;
  uint16_t referrer : 6 = 0;  // A ReferrerId.
};

// Requests of clients that claim no crawler, estimated from a sample. A key may have several rows.
struct NetworkDay {
  Address network;  // The first address of a /24 or /48.
  uint32_t requests = 0;
  DayNumber day = 0;
};

}  // namespace crawlsight
