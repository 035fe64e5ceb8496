// Counts all requests by minute, host and class of status. Logs are nearly in order, so the present minute's sums are
// kept at hand.
#pragma once

#include "core/fingerprint_index.h"
#include "ledger/ledger.h"

namespace crawlsight {

class TrafficCounter {
 public:
  explicit TrafficCounter(Ledger& ledger) : ledger_(ledger) {}

  // Requests should take turns at 0 and 1, so that one need not wait for the sums of the last.
  void add(const Request& request, HostId host, size_t turn) {
    const auto into_minute = static_cast<uint64_t>((request.time - minute_start_).count());
    if (into_minute >= one_minute.count() || host != host_) [[unlikely]]
      start_minute(request.time, host);
    loads_[status_classes[request.status]][turn].add_request(request.bytes, request.micros);
  }

  // Call it after each chunk.
  void flush();

  // Later requests add to no row that is there now.
  void close_rows() { index_.clear(); }

 private:
  static constexpr Millis one_minute = std::chrono::minutes{1};

  static constexpr auto status_classes = [] {
    std::array<uint8_t, Hit::status_limit> classes{};
    for (size_t status = 0; status < 100 * Traffic::status_classes; ++status) {
      classes[status] = static_cast<uint8_t>(status / 100);
    }
    return classes;
  }();

  // A Load of at most one chunk's requests, whose three counts fit one word.
  struct ShortLoad {
    static constexpr int count_bits = 21;
    static_assert(ChunkBuffer::largest_chunk < 1 << count_bits);

    void add_request(int64_t request_bytes, int64_t request_micros) {
      // What is unknown is -1, and is made up for at the end.
      bytes += static_cast<uint64_t>(request_bytes);
      micros += static_cast<uint64_t>(request_micros);
      counts += 1 + (static_cast<uint64_t>(request_bytes) >> 63 << count_bits) +
                (static_cast<uint64_t>(request_micros) >> 63 << 2 * count_bits);
    }

    Load in_full() const {
      const auto count = [&](int which) { return counts >> which * count_bits & ((1 << count_bits) - 1); };
      return {count(0), count(0) - count(1), count(0) - count(2), bytes + count(1), micros + count(2)};
    }

    uint64_t counts = 0;  // All, those without a size, and those without a duration.
    uint64_t bytes = 0;
    uint64_t micros = 0;
  };

  void start_minute(Instant time, HostId host);
  Load& row_of(uint32_t status_class);

  Ledger& ledger_;
  FingerprintIndex index_;
  Instant minute_start_;
  Instant latest_minute_;
  HostId host_ = 0;
  bool minute_is_new_ = false;
  std::array<std::array<ShortLoad, 2>, Traffic::status_classes> loads_{};  // Not yet in the ledger.
};

}  // namespace crawlsight
