#include "ledger/source_finder.h"

#include "identity/forwarded_hops.h"
#include "ledger/client.h"
#include "ledger/keys.h"

namespace crawlsight {

void SourceFinder::start(const Batch& batch, Chosen crawled, std::span<const Claimed> claimed, Place place) {
  // Busy impostors keep adding to them. This many take a megabyte.
  constexpr size_t most_regulars = 20'000;
  if (regulars_.size() > most_regulars) regulars_.clear();
  // An address that ends in zero is another source in each log.
  const uint64_t of_place = fingerprint_of_words(place.file, place.member).high;
  vectorised([=, this, requests = batch.requests.data()] {
    for (const size_t at : crawled) {
      const Request& request = requests[at];
      const size_t is_catalogued = size_t{claimed[at].crawler() != other_bot};
      uint64_t salt = of_place + claimed[at].code();
      if (!request.forwarded_for.empty()) salt += is_catalogued * hash_of(request.forwarded_for);
      spellings_[at] = fingerprint_of<32>({request.peer.data(), is_catalogued * request.peer.size()}, salt);
    }
    for (const size_t at : crawled) regulars_.prefetch(spellings_[at]);
    const Chosen strangers = crawled.where([&](size_t at) {
      found_[at] = regulars_.glance(spellings_[at]);
      return found_[at] == FingerprintIndex::absent;
    });
    for (const size_t at : strangers) {
      const int64_t quad = requests[at].forwarded_for.empty() ? parse_dotted_quad(requests[at].peer) : -1;
      if (quad >= 0) [[likely]] {
        keys_[at] = source_key(claimed[at], Address::from_v4(static_cast<uint32_t>(quad)), place);
      } else {
        keys_[at] = key_of(requests[at], claimed[at], place);
      }
    }
    for (const size_t at : strangers) sources_.prefetch(fingerprints_[at] = source_fingerprint(keys_[at]));
    strangers_ = strangers;
  });
}

[[gnu::noinline]] Source::Key SourceFinder::key_of(const Request& request, Claimed claim, Place place) {
  if (claim.crawler() == other_bot) return source_key(claim, std::nullopt, place);
  if (!request.forwarded_for.empty()) record_relays(request, claim.crawler());
  return source_key(claim, client_of(request, proxies_), place);
}

void SourceFinder::look_up(Chosen crawled) {
  for (const size_t at : strangers_) {
    found_[at] =
        sources_.find_or_add(fingerprints_[at], [&] { return ledger_.sources.push({keys_[at]}, *ledger_.arena); });
  }
  for (const size_t at : crawled) __builtin_prefetch(&ledger_.sources[found_[at]].requests, 1);
}

std::span<const SourceId> SourceFinder::finish(const Batch& batch, Chosen crawled) {
  for (const size_t at : crawled) {
    const DayNumber day = day_number_of(batch.requests[at].time);
    ledger_.sources[found_[at]].add({{}, 1, day, day, uint64_t{1} << day % 64});
  }
  constexpr uint32_t requests_of_a_regular = 16;
  for (const size_t at : strangers_) {
    if (ledger_.sources[found_[at]].requests < requests_of_a_regular) continue;
    regulars_.find_or_add(spellings_[at], [&] { return found_[at]; });
  }
  return found_;
}

void SourceFinder::forget_relays() {
  if (relays_.size() == 0) return;
  relays_.clear();
  regulars_.clear();
}

void SourceFinder::record_relays(const Request& request, CrawlerId crawler) {
  const std::optional<Address> peer = parse_address(request.peer);
  if (!peer || proxies_.contains(*peer)) return;
  for_each_relayed(*peer, request.forwarded_for, [&](Address forwarded) {
    Fingerprint key = fingerprint_of_words(peer->high, peer->low, forwarded.high, forwarded.low);
    key.low ^= crawler;
    relays_.find_or_add(key, [&] { return ledger_.relays.push({*peer, forwarded, crawler}, *ledger_.arena); });
  });
}

}  // namespace crawlsight
