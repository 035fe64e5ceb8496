#include "ledger/recorder.h"

#include "core/memory_limit.h"
#include "core/parallel.h"
#include "core/text.h"
#include "ledger/client.h"
#include "ledger/file_type.h"
#include "ledger/keys.h"
#include "net/parameters.h"
#include "net/url.h"

namespace crawlsight {
namespace {

Method method_of(std::string_view name) {
  if (name.size() == 3 && stands_at(name.data(), "GET")) [[likely]]
    return Method::get;
  if (name == "HEAD") return Method::head;
  if (name == "POST") return Method::post;
  return name.empty() ? Method::unknown : Method::other;
}

// The start of each log is counted in full, so that small logs need no estimate. Going by a line's offset makes the
// sample the same for any number of threads.
constexpr uint64_t bytes_counted_in_full = 1 << 20;
constexpr uint32_t sampled_one_in = 64;

bool is_sampled(uint64_t offset) {
  return offset < bytes_counted_in_full || offset * 0x9E3779B97F4A7C15 < UINT64_MAX / sampled_one_in;
}

// As `is_normal_form`, but inlined.
bool is_plain(std::string_view uri) { return all_printable_from(lowest_in_normal_form, uri); }

// A landing's URL as it stands: it has no parameters to lose.
bool is_bare(std::string_view uri) {
  return is_plain(uri) & (std::min(find_byte(uri, '?'), find_byte(uri, ';')) == uri.size());
}

// That of `Request::target` without a branch, and so empty for a bare "?".
std::string_view path_of(const Request& request) {
  const size_t before_mark = find_byte(request.uri, '?');
  return {request.uri.data(), request.query.empty() ? before_mark : request.uri.size()};
}

}  // namespace

Recorder::Recorder(Ledger& ledger, UrlTable& urls, const AgentMatcher& matcher, const TrustedProxies& proxies,
                   std::string_view default_host)
    : ledger_(ledger),
      arena_(*ledger.arena),
      proxies_(proxies),
      agents_(matcher, ledger.products),
      sources_(ledger, proxies),
      traffic_(ledger),
      urls_(urls),
      queue_(urls, ledger),
      default_host_{urls.host(default_host), hash_of(default_host)} {}

Recorder::Host Recorder::host_of(const Request& request) {
  if (request.host.empty()) return default_host_;
  if (request.host != last_authority_) [[unlikely]]
    change_host(request.host);
  return last_host_;
}

[[gnu::noinline]] void Recorder::change_host(std::string_view authority) {
  last_authority_ = authority;
  last_host_ = known_hosts_[host_index_.find_or_add(fingerprint_of<32>(authority), [&] {
    const std::string name = normal_host(authority);
    known_hosts_.push_back({urls_.host(name), hash_of(name)});
    return static_cast<uint32_t>(known_hosts_.size() - 1);
  })];
}

// Also notes the host of each.
void Recorder::count_traffic(std::span<const Request> requests) {
  for (size_t at = 0; at < requests.size(); ++at) {
    hosts_[at] = host_of(requests[at]);
    traffic_.add(requests[at], hosts_[at].id, at % 2);
  }
}

void Recorder::spell_hits(const Batch& batch, Chosen crawled) {
  const Chosen unusual = crawled.where([&](size_t at) {
    const std::string_view uri = urls_text_[at] = batch.requests[at].uri;
    return !uri.starts_with('/') | !batch.requests[at].query.empty() | !is_plain(uri);
  });
  for (const size_t at : unusual) urls_text_[at] = normal_form(batch.requests[at].target(), rooms_[at]);
}

void Recorder::fingerprint_urls(Chosen chosen) {
  for (const size_t at : chosen) url_keys_[at] = url_fingerprint(hosts_[at].hash, urls_text_[at]);
}

void Recorder::record_hits(const Batch& batch, Chosen crawled, std::span<const SourceId> sources) {
  for (const size_t at : crawled) {
    const Request& request = batch.requests[at];
    Hit hit(request.time, method_of(request.method), request.status, request.bytes, request.micros);
    hit.source = sources[at];
    queue_.add(url_keys_[at], hosts_[at].id, urls_text_[at], hit);
    if (request.firewall_rule != nullptr) [[unlikely]]
      record_block(request, hit, hosts_[at].id);
  }
}

[[gnu::noinline]] void Recorder::record_block(const Request& request, Hit hit, HostId host) {
  if (ledger_.sources[hit.source].key.crawler == other_bot) return;
  ledger_.blocks.push({hit, host, ledger_.firewall_rules.add(*request.firewall_rule)}, arena_);
}

// Notes the referrer of each.
Chosen Recorder::visits_to_pages(const Batch& batch, Chosen referred) {
  const Chosen likely = referred.where([&](size_t at) { return sieve_.may_match(batch.requests[at].referrer); });
  return likely.where([&](size_t at) {
    const Request& request = batch.requests[at];
    const ReferrerId referrer = referrers_[at] = referrer_cache_.identify(request.referrer);
    const std::string_view path = without_session_suffix(path_of(request));
    return (referrer != ReferrerCache::none) & (!path.empty() | request.uri.starts_with('?')) &
           is_page(file_type_of(path));
  });
}

void Recorder::record_landings(const Batch& batch, Chosen referred) {
  const Chosen visits = visits_to_pages(batch, referred);
  const Chosen unusual = visits.where([&](size_t at) {
    urls_text_[at] = batch.requests[at].uri;
    return !batch.requests[at].query.empty() | !is_bare(urls_text_[at]);
  });
  for (const size_t at : unusual) {
    Target target = batch.requests[at].target();
    target.path = without_session_suffix(target.path);
    target.query = content_parameters(target.query, query_room_);
    target.has_query = !target.query.empty();
    urls_text_[at] = normal_form(target, rooms_[at]);
  }
  fingerprint_urls(visits);
  for (const size_t at : visits) {
    const Request& request = batch.requests[at];
    const Landing landing{0, day_number_of(request.time), static_cast<uint16_t>(request.status & 1023U),
                          static_cast<uint16_t>(referrers_[at] & 63U)};
    queue_.add(url_keys_[at], hosts_[at].id, urls_text_[at], landing);
  }
}

[[gnu::noinline]] void Recorder::sample_network(const Request& request, uint64_t offset) {
  const uint32_t weight = offset < bytes_counted_in_full ? 1 : sampled_one_in;
  const auto client = client_of(request, proxies_);
  if (!client) return;
  const NetworkDay sample{network_of(*client).first, 0, day_number_of(request.time)};
  const Fingerprint key = fingerprint_of_words(sample.network.high, sample.network.low, sample.day);
  ledger_.networks[network_index_.find_or_add(key, [&] { return ledger_.networks.push(sample, arena_); })].requests +=
      weight;
}

void Recorder::watch_for_masking(const Batch& batch, Place place) {
  AddressMasking& masking = ledger_.masking[place];
  for (const Request& request : batch.requests) {
    if (masking.any_unmasked) return;
    const auto client = client_of(request, proxies_);
    if (!client || client->is_private()) continue;
    masking.any_unmasked = !ends_in_zero_byte(*client);
    if (!masking.any_unmasked && masking.zero_ended.size() < AddressMasking::enough) masking.zero_ended.insert(*client);
  }
}

void Recorder::take(const Batch& batch, Place place) {
  watch_for_masking(batch, place);
  agents_.start(batch);
  vectorised([=, this] {
    count_traffic(batch.requests);
    Chosen referred, sampled;
    for (size_t at = 0; at < batch.requests.size(); ++at) {
      referred.add_if(!batch.requests[at].referrer.empty(), at);
      sampled.add_if(is_sampled(batch.offsets[at]), at);
    }
    const std::span<const Claimed> claimed = agents_.finish(batch);
    Chosen crawled;
    for (size_t at = 0; at < claimed.size(); ++at) crawled.add_if(claimed[at].is_bot(), at);
    sources_.start(batch, crawled, claimed, place);
    for (const size_t at : sampled.without(crawled)) sample_network(batch.requests[at], batch.offsets[at]);
    record_landings(batch, referred.without(crawled));
    sources_.look_up(crawled);
    spell_hits(batch, crawled);
    fingerprint_urls(crawled);
    record_hits(batch, crawled, sources_.finish(batch, crawled));
  });
}

uint64_t room_for_url_indexes() { return memory_limit() / 8; }

Ledger record_logs(const ReadPlan& plan, const AgentMatcher& matcher, const TrustedProxies& proxies,
                   std::string_view default_host, size_t threads) {
  std::vector<Ledger> ledgers(threads);
  Ledger& whole = ledgers.front();
  UrlTable urls(whole, room_for_url_indexes());
  std::vector<std::unique_ptr<RequestSink>> sinks;
  std::vector<Recorder*> recorders;
  for (Ledger& ledger : ledgers) {
    auto recorder = std::make_unique<Recorder>(ledger, urls, matcher, proxies, default_host);
    recorders.push_back(recorder.get());
    sinks.push_back(std::move(recorder));
  }
  whole.inputs = read_logs(plan, sinks);
  FingerprintIndex sources;
  run_workers(threads, [&](size_t worker) {
    FingerprintIndex own = recorders[worker]->finish();
    if (worker == 0) sources = std::move(own);
    sinks[worker] = nullptr;
  });
  merge(whole, std::move(sources), std::span(ledgers).subspan(1), threads);
  urls.remove_repeats(threads);
  return std::move(whole);
}

}  // namespace crawlsight
