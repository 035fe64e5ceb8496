// A user agent is matched once, and from then on found by its hash.
#pragma once

#include <string>

#include "core/fingerprint_index.h"
#include "identity/agent_matcher.h"
#include "ledger/ledger.h"

namespace crawlsight {

// What an agent says that it is: nothing, a catalogued crawler, or another bot with its product's number.
class Claimed {
 public:
  Claimed() = default;
  explicit Claimed(uint32_t code) : code_(code) {}
  static Claimed as_crawler(CrawlerId crawler) { return Claimed(crawler); }
  static Claimed as_product(uint32_t product) { return Claimed(first_product + product); }

  bool is_bot() const { return code_ != 0; }
  CrawlerId crawler() const { return code_ >= first_product ? other_bot : static_cast<CrawlerId>(code_); }
  uint32_t product() const { return code_ >= first_product ? code_ - first_product : 0; }
  uint32_t code() const { return code_; }

 private:
  static constexpr uint32_t first_product = 1 << 16;

  uint32_t code_ = 0;
};

class AgentCache {
 public:
  AgentCache(const AgentMatcher& matcher, Names& products) : matcher_(matcher), products_(products) {}

  // Other work may come between the two, and hides the wait for memory.
  void start(const Batch& batch);
  // One for each of the batch's requests; good until the next start.
  std::span<const Claimed> finish(const Batch& batch);

  std::span<const Claimed> identify(const Batch& batch) {
    start(batch);
    return finish(batch);
  }

 private:
  Claimed match(const Request& request);

  const AgentMatcher& matcher_;
  Names& products_;
  FingerprintIndex index_{FingerprintIndex::Fit::tight};
  std::array<Fingerprint, Batch::capacity> keys_;
  std::array<Claimed, Batch::capacity> claimed_;
  std::string room_;
};

}  // namespace crawlsight
