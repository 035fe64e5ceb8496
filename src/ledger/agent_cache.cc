#include "ledger/agent_cache.h"

#include "ledger/chosen.h"

namespace crawlsight {

[[gnu::noinline]] Claimed AgentCache::match(const Request& request) {
  const auto identified = matcher_.identify(request.plain_agent(room_));
  if (!identified) return {};
  if (identified->crawler != other_bot) return Claimed::as_crawler(identified->crawler);
  return Claimed::as_product(products_.add(identified->product));
}

void AgentCache::start(const Batch& batch) {
  // Some clients make up an agent for each request. Starting afresh keeps the cache at 8 MB.
  constexpr size_t most_agents = 300'000;
  if (index_.size() > most_agents) index_.clear();

  constexpr size_t usual_agent_size = 144;
  const size_t count = batch.requests.size();
  vectorised([this, count, requests = batch.requests.data()] {
    for (size_t i = 0; i < count; ++i) {
      keys_[i] = fingerprint_of<usual_agent_size>(requests[i].agent, requests[i].agent_has_plus_for_blank ? 1 : 0);
    }
    for (size_t i = 0; i < count; ++i) index_.prefetch(keys_[i]);
  });
}

std::span<const Claimed> AgentCache::finish(const Batch& batch) {
  const size_t count = batch.requests.size();
  vectorised([this, count, requests = batch.requests.data()] {
    Chosen unseen;
    for (size_t i = 0; i < count; ++i) {
      claimed_[i] = Claimed(index_.glance(keys_[i]));
      unseen.add_if(claimed_[i].code() == FingerprintIndex::absent, i);
    }
    for (const size_t i : unseen) {
      claimed_[i] = Claimed(index_.find_or_add(keys_[i], [&] { return match(requests[i]).code(); }));
    }
  });
  return std::span(claimed_).first(count);
}

}  // namespace crawlsight
