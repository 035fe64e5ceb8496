#include "rollup/sitemap_join.h"

#include "core/fingerprint_index.h"
#include "core/parallel.h"
#include "core/text.h"

namespace crawlsight {

class SitemapJoin::Index {
 public:
  Index(const Ledger& ledger, const Sitemaps& sitemaps)
      : sitemaps_(sitemaps),
        any_case_(std::ranges::count(ledger.inputs, "iis", &Input::format) > 0),
        first_(sitemaps.urls.size()),
        next_(sitemaps.urls.size(), unlisted) {
    for (const std::string& host : sitemaps.hosts) hosts_.push_back(ledger.hosts.find(host));
    std::vector<uint32_t> last(next_.size());  // By the first of a chain.
    const auto key_at = [&](uint32_t entry) { return key_of(sitemaps.target(sitemaps.urls[entry])); };
    first_.for_each_key(next_.size(), key_at, [&](uint32_t entry, Fingerprint key) {
      const uint32_t first = first_.find_or_add(key, [&] { return entry; });
      if (first != entry) next_[last[first]] = entry;
      last[first] = entry;
    });
  }

  std::vector<uint32_t> find_all(const Pile<Url>& urls) const {
    std::vector<uint32_t> entries(urls.size());
    first_.for_each_key(
        urls.size(), [&](UrlId id) { return key_of(urls[id].target()); },
        [&](UrlId id, Fingerprint key) { entries[id] = find(urls[id], key); });
    return entries;
  }

 private:
  static constexpr HostId no_host = 0;

  uint32_t find(const Url& url, Fingerprint key) const {
    static_assert(unlisted == FingerprintIndex::absent);
    uint32_t in_other_case = unlisted;
    for (uint32_t entry = first_.find(key); entry != unlisted; entry = next_[entry]) {
      const SitemapUrl& listed = sitemaps_.urls[entry];
      if (url.host != no_host && hosts_[listed.host] != no_host && hosts_[listed.host] != url.host) continue;
      if (sitemaps_.target(listed) == url.target()) return entry;
      if (any_case_) in_other_case = std::min(in_other_case, entry);
    }
    return in_other_case;
  }

  Fingerprint key_of(std::string_view target) const {
    return any_case_ ? fingerprint_of(lower_case(target)) : fingerprint_of(target);
  }

  const Sitemaps& sitemaps_;
  bool any_case_;
  std::vector<std::optional<HostId>> hosts_;  // The ledger's number for each of the sitemaps' hosts.
  FingerprintIndex first_;                    // Entries with one key are chained, in the order listed.
  std::vector<uint32_t> next_;
};

SitemapJoin::SitemapJoin(const Ledger& ledger, const Sitemaps& sitemaps, size_t threads) {
  const Index index(ledger, sitemaps);
  parallel_for(Partition::count, threads, [&](size_t partition, size_t) {
    entries_[partition] = index.find_all(ledger.partitions[partition].urls);
  });
}

}  // namespace crawlsight
