#include "ledger/url_table.h"

#include "core/parallel.h"
#include "core/shortlist.h"

namespace crawlsight {
namespace {

void remove_repeats_in(Partition& partition) {
  Pile<Url>& urls = partition.urls;
  FingerprintIndex index(urls.size());
  std::vector<UrlId> numbers(urls.size());
  UrlId distinct = 0;
  const auto fingerprint = [&](UrlId id) {
    constexpr UrlId ahead = 32;
    __builtin_prefetch(urls[std::min(id + ahead, urls.size() - 1)].target().end());
    return url_fingerprint(urls[id].host, urls[id].target());
  };
  index.for_each_key(urls.size(), fingerprint, [&](UrlId id, Fingerprint key) {
    numbers[id] = index.find_or_add(key, [&] {
      urls[distinct] = urls[id];
      return distinct++;
    });
  });
  if (distinct == urls.size()) return;
  urls.shrink_to(distinct);
  partition.hits.for_each([&](Hit& hit) { hit.url = numbers[hit.url]; });
  partition.landings.for_each([&](Landing& landing) { landing.url = numbers[landing.url]; });
}

}  // namespace

UrlTable::UrlTable(Ledger& ledger, uint64_t index_bytes)
    : ledger_(ledger), most_in_index_(FingerprintIndex::most_within(index_bytes / Partition::count)) {}

HostId UrlTable::host(std::string_view normal_name) {
  const std::scoped_lock lock(naming_);
  return ledger_.hosts.add(normal_name);
}

void UrlTable::remove_repeats(size_t threads) {
  if (std::ranges::none_of(shelves_, &Shelf::has_forgotten)) return;
  for (Shelf& shelf : shelves_) shelf.index = FingerprintIndex();
  parallel_for(Partition::count, threads, [&](size_t partition, size_t /*worker*/) {
    if (shelves_[partition].has_forgotten) remove_repeats_in(ledger_.partitions[partition]);
  });
}

void UrlQueue::make_room(size_t partition, size_t size) {
  flush(partition);
  Lane& lane = lanes_[partition];
  if (lane.start == nullptr || size > Lane::usual_size) {
    lane.start = std::make_unique_for_overwrite<std::byte[]>(std::max(size, Lane::usual_size));
  }
  lane.next = lane.start.get();
  lane.end = lane.next + std::max(size, Lane::usual_size);
}

void UrlQueue::flush() {
  for (size_t partition = 0; partition < Partition::count; ++partition) flush(partition);
}

void UrlQueue::flush(size_t partition) {
  Lane& lane = lanes_[partition];
  if (lane.next == lane.start.get()) return;
  std::array<Entry*, Lane::most_entries> entries;
  Shortlist<uint16_t, Lane::most_entries> hits, landings;
  uint16_t count = 0;
  for (std::byte* at = lane.start.get(); at != lane.next; ++count) {
    __builtin_prefetch(at + 1024);
    __builtin_prefetch(at + 1024 + 64);
    Entry& entry = *(entries[count] = std::launder(reinterpret_cast<Entry*>(at)));
    hits.add_if(!entry.is_landing(), count);
    landings.add_if(entry.is_landing(), count);
    at += size_of(entry.target().size());
  }
  lane.next = lane.start.get();
  lane.end = lane.next + Lane::usual_size;
  std::array<UrlId, Lane::most_entries> numbers;
  number_urls(partition, std::span(entries).first(count), numbers);
  Partition& rows = own_.partitions[partition];
  Arena& arena = *own_.arena;
  for (const size_t at : hits) rows.hits.add(entries[at]->as<Hit>(), arena).url = numbers[at];
  for (const size_t at : landings) rows.landings.add(entries[at]->as<Landing>(), arena).url = numbers[at];
}

void UrlQueue::number_urls(size_t partition, std::span<Entry* const> entries, std::span<UrlId> numbers) {
  UrlTable::Shelf& shelf = table_.shelves_[partition];
  Partition& rows = table_.ledger_.partitions[partition];
  const std::scoped_lock lock(shelf.mutex);
  if (shelf.index.size() + entries.size() > table_.most_in_index_) [[unlikely]] {
    shelf.index.clear();
    shelf.has_forgotten = true;
  }
  vectorised([&, entries, numbers] {
    // Which are new cannot be predicted, so they are only listed at first.
    Shortlist<uint16_t, Lane::most_entries> unseen, added;
    constexpr size_t lead = 48;
    for (const Entry* entry : entries.first(std::min(lead, entries.size()))) shelf.index.prefetch(entry->key());
    for (size_t at = 0; at < entries.size(); ++at) {
      shelf.index.prefetch(entries[std::min(at + lead, entries.size() - 1)]->key());
      numbers[at] = shelf.index.glance(entries[at]->key());
      unseen.add_if(numbers[at] == FingerprintIndex::absent, static_cast<uint16_t>(at));
    }
    for (const size_t at : unseen) shelf.index.prefetch_further(entries[at]->key());
    const UrlId known = rows.urls.size();
    for (const uint16_t at : unseen) {
      numbers[at] = shelf.index.find_or_add(entries[at]->key(), [&] {
        added.add_if(true, at);
        return known + static_cast<UrlId>(added.size() - 1);
      });
    }
    for (const size_t at : added) add_url(rows, entries[at]->host(), entries[at]->target(), *own_.arena);
  });
}

}  // namespace crawlsight
