#include "ledger/builder.h"

#include "ledger/keys.h"

namespace crawlsight {

HostId LedgerBuilder::host(std::string_view name) {
  const HostId id = ledger_.hosts.add(name);
  for (auto next = static_cast<HostId>(host_hashes_.size()); next <= id; ++next) {
    host_hashes_.push_back(hash_of(ledger_.hosts[next]));
  }
  return id;
}

SourceId LedgerBuilder::source(const Source::Key& key) {
  return sources_.find_or_add(source_fingerprint(key), [&] { return ledger_.sources.push({key}, *ledger_.arena); });
}

void LedgerBuilder::add_requests(SourceId source, DayNumber day, uint64_t requests) {
  Source& row = ledger_.sources[source];
  const auto added = static_cast<uint32_t>(std::min<uint64_t>(requests, UINT32_MAX - row.requests));
  row.add({{}, added, day, day, uint64_t{1} << day % 64});
}

LedgerBuilder::Pending& LedgerBuilder::stage(HostId host, std::string_view target) {
  if (pending_count_ == pending_.size()) flush();
  Pending& pending = pending_[pending_count_++];
  pending.host = host;
  pending.target = target;
  pending.key = url_fingerprint(host_hashes_[host], target);
  pending.hit.reset();
  pending.visits = 0;
  urls_.prefetch(pending.key);
  return pending;
}

void LedgerBuilder::add_hit(HostId host, std::string_view target, const Hit& hit) { stage(host, target).hit = hit; }

void LedgerBuilder::add_landing(HostId host, std::string_view target, Landing landing, uint32_t visits) {
  Pending& pending = stage(host, target);
  pending.landing = landing;
  pending.visits = visits;
}

void LedgerBuilder::flush() {
  Arena& arena = *ledger_.arena;
  for (Pending& pending : std::span(pending_).first(std::exchange(pending_count_, 0))) {
    Partition& partition = ledger_.partitions[partition_of(pending.key)];
    const UrlId url =
        urls_.find_or_add(pending.key, [&] { return add_url(partition, pending.host, pending.target, arena); });
    if (pending.hit) {
      pending.hit->url = url;
      partition.hits.push(*pending.hit, arena);
    }
    pending.landing.url = url;
    for (uint32_t visit = 0; visit < pending.visits; ++visit) partition.landings.push(pending.landing, arena);
  }
}

void LedgerBuilder::add_relay(const Relay& relay) {
  Fingerprint key = fingerprint_of_words(relay.peer.high, relay.peer.low, relay.forwarded.high, relay.forwarded.low);
  key.low ^= relay.crawler;
  relays_.find_or_add(key, [&] { return ledger_.relays.push(relay, *ledger_.arena); });
}

void LedgerBuilder::add_traffic(const Traffic& row) {
  const uint32_t at = traffic_.find_or_add(fingerprint_of_words(row.minute, row.host, row.status_class), [&] {
    return ledger_.traffic.push({row.minute, row.host, row.status_class}, *ledger_.arena);
  });
  ledger_.traffic[at].load.add(row.load);
}

void LedgerBuilder::add_network(const NetworkDay& row) {
  const uint32_t at = networks_.find_or_add(fingerprint_of_words(row.network.high, row.network.low, row.day), [&] {
    return ledger_.networks.push({row.network, 0, row.day}, *ledger_.arena);
  });
  ledger_.networks[at].requests += row.requests;
}

void LedgerBuilder::add_ledger(const Ledger& other, Instant since) {
  Arena& arena = *ledger_.arena;
  std::vector<HostId> hosts;
  for (HostId id = 0; id < other.hosts.size(); ++id) hosts.push_back(host(other.hosts[id]));
  std::vector<std::optional<SourceId>> sources(other.sources.size());
  const auto renumbered = [&](Hit hit) {
    if (!sources[hit.source]) {
      Source::Key key = other.sources[hit.source].key;
      key.product = ledger_.products.add(other.products[key.product]);
      sources[hit.source] = source(key);
    }
    hit.source = *sources[hit.source];
    return hit;
  };
  const auto is_kept = [&](DayNumber day) { return day_numbered(day) + std::chrono::days{1} > since; };
  for (const Partition& partition : other.partitions) {
    partition.hits.for_each([&](const Hit& hit) {
      if (hit.time() < since) return;
      const Hit own = renumbered(hit);
      add_requests(own.source, own.day(), 1);
      add_hit(hosts[partition.urls[hit.url].host], partition.urls[hit.url].target(), own);
    });
    partition.landings.for_each([&](const Landing& landing) {
      const Url& url = partition.urls[landing.url];
      if (is_kept(landing.day)) add_landing(hosts[url.host], url.target(), landing, 1);
    });
  }
  flush();
  other.blocks.for_each([&](const FirewallBlock& block) {
    if (block.hit.time() < since) return;
    ledger_.blocks.push(
        {renumbered(block.hit), hosts[block.host], ledger_.firewall_rules.add(other.firewall_rules[block.rule])},
        arena);
  });
  other.traffic.for_each([&](Traffic row) {
    row.host = hosts[row.host] & Traffic::host_mask;
    if (row.time() + std::chrono::minutes{1} > since) add_traffic(row);
  });
  other.networks.for_each([&](const NetworkDay& row) {
    if (is_kept(row.day)) add_network(row);
  });
  other.relays.for_each([&](const Relay& relay) { add_relay(relay); });
  for (const auto& [place, masking] : other.masking) {
    ledger_.masking[place].any_unmasked |= masking.any_unmasked;
    ledger_.masking[place].zero_ended.insert(masking.zero_ended.begin(), masking.zero_ended.end());
  }
}

}  // namespace crawlsight
