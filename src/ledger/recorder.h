// Writes one thread's requests into a ledger of its own, and their hosts and URLs into a table that all threads share.
//
// A batch goes through in stages, each a tight loop: one works out fingerprints and starts fetching their slots, a
// later one uses them. Cache misses thus overlap instead of following one another.
#pragma once

#include <string>

#include "ledger/source_finder.h"
#include "ledger/url_table.h"

namespace crawlsight {

class Recorder final : public RequestSink {
 public:
  // `default_host` is the normal host of requests that name none; it may be empty.
  Recorder(Ledger& ledger, UrlTable& urls, const AgentMatcher& matcher, const TrustedProxies& proxies,
           std::string_view default_host);

  void take(const Batch& batch, Place place) override;
  void end_chunk(uint64_t /*ticket*/) override { flush_traffic(); }

  // Until then, the ledger may lack hits and landings. Returns the index of the ledger's sources.
  FingerprintIndex finish() {
    queue_.flush();
    return sources_.take_index();
  }

  // The ledger gets all rows so far, and later requests add to none of its traffic, networks or relays. Call it between
  // chunks.
  void close_rows() {
    queue_.flush();
    traffic_index_.clear();
    network_index_.clear();
    sources_.forget_relays();
  }

 private:
  struct Host {
    HostId id = 0;
    uint64_t hash = 0;
  };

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

  Host host_of(const Request& request);
  void change_host(std::string_view authority);
  uint32_t look_up_referrer(std::string_view url);
  Load& traffic_row(uint32_t minute, HostId host, uint32_t status_class);
  void flush_traffic();
  void start_minute(Instant time, HostId host);
  void count_traffic(std::span<const Request> requests);
  void record_landings(const Batch& batch, Chosen referred);
  Chosen visits_to_pages(const Batch& batch, Chosen referred);
  void spell_hits(const Batch& batch, Chosen crawled);
  void fingerprint_urls(Chosen chosen);
  void record_hits(const Batch& batch, Chosen crawled, std::span<const SourceId> sources);
  void record_block(const Request& request, Hit hit, HostId host);
  void sample_network(const Request& request, uint64_t offset);
  void watch_for_masking(const Batch& batch, Place place);

  Ledger& ledger_;
  Arena& arena_;
  const TrustedProxies& proxies_;
  AgentCache agents_;
  ReferrerSieve sieve_;
  SourceFinder sources_;
  UrlTable& urls_;
  UrlQueue queue_;
  std::string query_room_;

  FingerprintIndex host_index_, traffic_index_, network_index_, referrer_index_;
  std::vector<Host> known_hosts_;
  Host default_host_;

  // Most often the next is the same.
  std::string last_authority_, last_referrer_;
  Host last_host_;
  uint32_t last_referrer_plus_one_ = 0;

  uint32_t minute_ = 0;
  Instant minute_start_;
  HostId minute_host_ = 0;
  bool minute_is_new_ = false;
  uint32_t latest_minute_ = 0;
  // Not yet in the ledger. Requests take turns at two of each, so that one need not wait for the sum of the last.
  std::array<std::array<ShortLoad, 2>, Traffic::status_classes> minute_loads_{};

  // By place in the batch.
  std::array<Host, Batch::capacity> hosts_;
  std::array<ReferrerId, Batch::capacity> referrers_{};
  std::array<std::string_view, Batch::capacity> urls_text_;  // In normal form.
  std::array<Fingerprint, Batch::capacity> url_keys_;
  std::array<std::string, Batch::capacity> rooms_;
};

// The share of the memory limit that the indexes of a UrlTable may take.
uint64_t room_for_url_indexes();

// Reads the logs with a recorder for each thread, and merges their ledgers.
Ledger record_logs(const ReadPlan& plan, const AgentMatcher& matcher, const TrustedProxies& proxies,
                   std::string_view default_host, size_t threads);

}  // namespace crawlsight
