#include "ledger/ledger.h"

#include "core/fingerprint_index.h"
#include "core/parallel.h"
#include "ledger/keys.h"

namespace crawlsight {
namespace {

// From the numbers of one ledger to those of the merged one.
struct Renumbering {
  std::vector<uint32_t> products;
  std::vector<SourceId> sources;
};

std::vector<uint32_t> merge_names(Names& into, const Names& from) {
  std::vector<uint32_t> numbers(from.size());
  for (uint32_t number = 0; number < from.size(); ++number) numbers[number] = into.add(from[number]);
  return numbers;
}

// Those that `into` has already are found side by side: no two of one ledger are the same.
void merge_sources(Ledger& into, FingerprintIndex& index, Pile<Source>& sources, Renumbering& numbers, size_t threads) {
  constexpr SourceId per_job = 4096;
  numbers.sources.resize(sources.size());
  parallel_for((sources.size() + per_job - 1) / per_job, threads, [&](size_t job, size_t /*worker*/) {
    const auto first = static_cast<SourceId>(job * per_job);
    const std::span<SourceId> merged(&numbers.sources[first], std::min(per_job, sources.size() - first));
    const auto fingerprint = [&](SourceId at) {
      Source::Key& key = sources[first + at].key;
      key.product = numbers.products[key.product];
      return source_fingerprint(key);
    };
    index.for_each_key(merged.size(), fingerprint, [&](SourceId at, Fingerprint key) { merged[at] = index.find(key); });
    // In a loop of its own, the rows' cache misses overlap.
    for (SourceId at = 0; at < merged.size(); ++at) {
      if (merged[at] != FingerprintIndex::absent) into.sources[merged[at]].add(sources[first + at]);
    }
  });
  for (SourceId id = 0; id < sources.size(); ++id) {
    if (numbers.sources[id] == FingerprintIndex::absent)
      numbers.sources[id] = into.sources.push(sources[id], *into.arena);
  }
}

void index_sources_from(SourceId first, const Pile<Source>& sources, FingerprintIndex& index) {
  index.for_each_key(
      sources.size() - first, [&](SourceId at) { return source_fingerprint(sources[first + at].key); },
      [&](SourceId at, Fingerprint key) { index.find_or_add(key, [&] { return first + at; }); });
}

void merge_hits(size_t partition, Ledger& into, std::span<Ledger> others, std::span<const Renumbering> numbers) {
  for (size_t i = 0; i < others.size(); ++i) {
    Pile<Hit>& hits = others[i].partitions[partition].hits;
    hits.for_each([&](Hit& hit) { hit.source = numbers[i].sources[hit.source]; });
    into.partitions[partition].hits.absorb(hits, *into.arena);
    into.partitions[partition].landings.absorb(others[i].partitions[partition].landings, *into.arena);
  }
}

void merge_small_tables(Ledger& into, Ledger& other, const Renumbering& numbers) {
  into.traffic.absorb(other.traffic, *into.arena);
  const std::vector<uint32_t> rules = merge_names(into.firewall_rules, other.firewall_rules);
  other.blocks.for_each([&](FirewallBlock& block) {
    block.hit.source = numbers.sources[block.hit.source];
    block.rule = rules[block.rule];
  });
  into.blocks.absorb(other.blocks, *into.arena);
  into.networks.absorb(other.networks, *into.arena);
  into.relays.absorb(other.relays, *into.arena);
  for (auto& [place, masking] : other.masking) {
    into.masking[place].any_unmasked |= masking.any_unmasked;
    into.masking[place].zero_ended.merge(masking.zero_ended);
  }
  into.arena->adopt(*other.arena);
}

}  // namespace

uint32_t Names::add(std::string_view name) {
  if (const auto number = find(name)) return *number;
  numbers_.emplace(name, size());
  names_.emplace_back(name);
  return size() - 1;
}

std::optional<uint32_t> Names::find(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

size_t partition_of(std::string_view host, std::string_view target) {
  return partition_of(url_fingerprint(hash_of(host), target));
}

void merge(Ledger& into, FingerprintIndex sources, std::span<Ledger> others, size_t threads) {
  if (others.empty()) return;
  std::vector<Renumbering> numbers;
  for (const Ledger& other : others) numbers.push_back({merge_names(into.products, other.products)});
  for (size_t i = 0; i < others.size(); ++i) {
    index_sources_from(static_cast<SourceId>(sources.size()), into.sources, sources);
    merge_sources(into, sources, others[i].sources, numbers[i], threads);
  }
  parallel_for(Partition::count, threads,
               [&](size_t partition, size_t /*worker*/) { merge_hits(partition, into, others, numbers); });
  for (size_t i = 0; i < others.size(); ++i) merge_small_tables(into, others[i], numbers[i]);
}

}  // namespace crawlsight
