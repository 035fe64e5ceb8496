// Finds or adds the source of each crawler request, and notes the proxies that pass such requests on.
//
// A real crawler comes from the same few addresses again and again. So these regulars are found by their text, in a
// table that stays in the cache, and only the others are parsed and looked up among all.
#pragma once

#include "identity/trusted_proxies.h"
#include "ledger/agent_cache.h"
#include "ledger/chosen.h"

namespace crawlsight {

class SourceFinder {
 public:
  SourceFinder(Ledger& ledger, const TrustedProxies& proxies) : ledger_(ledger), proxies_(proxies) {}

  // `crawled` are the crawlers' requests. Other work may come before the next step, and hides the wait for memory.
  void start(const Batch& batch, Chosen crawled, std::span<const Claimed> claimed, Place place);
  void look_up(Chosen crawled);

  // Counts the requests, and gives the source of each by its place in the batch. Good until the next start.
  std::span<const SourceId> finish(const Batch& batch, Chosen crawled);

  // For merging, after the last batch.
  FingerprintIndex take_index() { return std::move(sources_); }

  // Later requests add their relays anew.
  void forget_relays();

 private:
  Source::Key key_of(const Request& request, Claimed claim, Place place);
  void record_relays(const Request& request, CrawlerId crawler);

  Ledger& ledger_;
  const TrustedProxies& proxies_;
  FingerprintIndex regulars_, sources_, relays_;
  Chosen strangers_;

  // By place in the batch.
  std::array<Fingerprint, Batch::capacity> spellings_;
  std::array<SourceId, Batch::capacity> found_{};
  std::array<Source::Key, Batch::capacity> keys_;
  std::array<Fingerprint, Batch::capacity> fingerprints_;
};

}  // namespace crawlsight
