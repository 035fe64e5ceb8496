// Writes one thread's requests into a ledger of its own, and their hosts and URLs into a table that all threads share.
//
// A batch goes through in stages, each a tight loop: one works out fingerprints and starts fetching their slots, a
// later one uses them. Cache misses thus overlap instead of following one another.
#pragma once

#include <string>

#include "ledger/referrer_cache.h"
#include "ledger/source_finder.h"
#include "ledger/traffic_counter.h"
#include "ledger/url_table.h"

namespace crawlsight {

class Recorder final : public RequestSink {
 public:
  // `default_host` is the normal host of requests that name none; it may be empty.
  Recorder(Ledger& ledger, UrlTable& urls, const AgentMatcher& matcher, const TrustedProxies& proxies,
           std::string_view default_host);

  void take(const Batch& batch, Place place) override;
  void end_chunk(uint64_t /*ticket*/) override { traffic_.flush(); }

  // Until then, the ledger may lack hits and landings. Returns the index of the ledger's sources.
  FingerprintIndex finish() {
    queue_.flush();
    return sources_.take_index();
  }

  // The ledger gets all rows so far, and later requests add to none of its traffic, networks or relays. Call it between
  // chunks.
  void close_rows() {
    queue_.flush();
    traffic_.close_rows();
    network_index_.clear();
    sources_.forget_relays();
  }

 private:
  struct Host {
    HostId id = 0;
    uint64_t hash = 0;
  };

  Host host_of(const Request& request);
  void change_host(std::string_view authority);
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
  ReferrerCache referrer_cache_;
  SourceFinder sources_;
  TrafficCounter traffic_;
  UrlTable& urls_;
  UrlQueue queue_;
  std::string query_room_;

  FingerprintIndex host_index_, network_index_;
  std::vector<Host> known_hosts_;
  Host default_host_;

  // Most often the next is the same.
  std::string last_authority_;
  Host last_host_;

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
