// Partitions are worked on one at a time, each while it is in the cache. A path's URLs lie in many partitions, so
// their counts are sent on to the partition of the bare path and added up there in a second round.
#include "rollup/top_urls.h"

#include <absl/container/flat_hash_map.h>

#include <bitset>

#include "core/parallel.h"
#include "ledger/keys.h"
#include "rollup/sum_server.h"
#include "rollup/top_list.h"

namespace crawlsight {
namespace {

struct GroupSums {
  uint64_t distinct = 0;
  TopList<UrlCount> urls;
  TopList<UrlCount> paths;
  std::vector<UrlId> urls_hit;  // In the partition at hand.
};

struct Cell {
  GroupId group;
  UrlId url;
  uint32_t requests;
};

struct PathKey {
  uint64_t hash;
  std::string_view path;
  HostId host;
  GroupId group;

  // The hash is as good as the text, which has left the cache.
  bool operator==(const PathKey& other) const { return hash == other.hash && group == other.group; }
};

struct PathKeyHash {
  size_t operator()(const PathKey& key) const { return key.hash + key.group * 0x9E3779B97F4A7C15; }
};

using PathCounts = absl::flat_hash_map<PathKey, uint64_t, PathKeyHash>;

struct Worker {
  std::vector<GroupSums> groups;
  std::array<PathCounts, Partition::count> paths_with_query;
  std::vector<uint32_t> requests_by_url;
  std::vector<Fingerprint> paths_by_url;  // Of those with a query.
  std::vector<UrlId> with_query;
  std::vector<Cell> bare, queried;
};

class Roller {
 public:
  Roller(const Selection& selection, size_t top)
      : ledger_(selection.ledger()), groups_(selection.groups()), hits_(selection), workers_(selection.threads()) {
    for (Worker& worker : workers_)
      worker.groups.assign(groups_.keys.size(), {.urls = TopList<UrlCount>(top), .paths = TopList<UrlCount>(top)});
    for (HostId host = 0; host < ledger_.hosts.size(); ++host) host_hashes_.push_back(hash_of(ledger_.hosts[host]));
  }

  std::vector<TopUrls> run() {
    parallel_for(Partition::count, workers_.size(),
                 [&](size_t partition, size_t worker) { count_partition(partition, workers_[worker]); });
    parallel_for(Partition::count, workers_.size(),
                 [&](size_t partition, size_t worker) { count_paths(partition, workers_[worker]); });
    std::vector<TopUrls> all;
    for (GroupSums& sums : workers_[0].groups) {
      for (const Worker& worker : std::span(workers_).subspan(1)) {
        const GroupSums& other = worker.groups[all.size()];
        sums.distinct += other.distinct;
        sums.urls.add(other.urls);
        sums.paths.add(other.paths);
      }
      all.push_back({sums.distinct, sums.urls.sorted(), sums.paths.sorted()});
    }
    return all;
  }

 private:
  void count_partition(size_t partition, Worker& worker) {
    const Pile<Url>& urls = ledger_.partitions[partition].urls;
    vectorised([&] { hash_paths(urls, worker); });
    hits_.for_each(partition, [&](const Hit& hit, RulingId ruling) {
      worker.groups[groups_.of_ruling[ruling]].urls_hit.push_back(hit.url);
    });
    worker.requests_by_url.resize(std::max<size_t>(worker.requests_by_url.size(), urls.size()));
    worker.bare.clear();
    for (size_t group = 0; group < groups_.keys.size(); ++group) count_urls(urls, static_cast<GroupId>(group), worker);
    bare_paths_[partition] = worker.bare;
  }

  // In the order in which their texts lie.
  void hash_paths(const Pile<Url>& urls, Worker& worker) const {
    worker.with_query.resize(urls.size() + 1);
    worker.paths_by_url.resize(urls.size());
    size_t count = 0;
    UrlId id = 0;
    urls.for_each([&](const Url& url) {
      worker.with_query[count] = id++;
      count += size_t{url.has_query()};
    });
    for (size_t at = 0; at < count; ++at) {
      constexpr size_t ahead = 24;
      __builtin_prefetch(urls[worker.with_query[std::min(at + ahead, count - 1)]].target().data());
      const Url& url = urls[worker.with_query[at]];
      worker.paths_by_url[worker.with_query[at]] = url_fingerprint(host_hashes_[url.host], url.path());
    }
  }

  void count_urls(const Pile<Url>& urls, GroupId group, Worker& worker) const {
    GroupSums& sums = worker.groups[group];
    size_t distinct = 0;
    for (const UrlId id : sums.urls_hit) {
      sums.urls_hit[distinct] = id;
      distinct += worker.requests_by_url[id]++ == 0 ? 1U : 0U;
    }
    // Which URLs have a query cannot be predicted, so they are sorted into two lists without a branch.
    size_t bare_count = worker.bare.size();
    size_t query_count = 0;
    worker.bare.resize(bare_count + distinct);
    worker.queried.resize(std::max(worker.queried.size(), distinct));
    for (const UrlId id : std::span(sums.urls_hit).first(distinct)) {
      const uint32_t requests = std::exchange(worker.requests_by_url[id], 0);
      const Url& url = urls[id];
      if (url.target().empty()) continue;
      ++sums.distinct;
      offer(sums.urls, requests, url.target(), url.host);
      worker.bare[bare_count] = worker.queried[query_count] = {group, id, requests};
      query_count += size_t{url.has_query()};
      bare_count += size_t{!url.has_query()};
    }
    worker.bare.resize(bare_count);
    sums.urls_hit.clear();
    for (const Cell& cell : std::span(worker.queried).first(query_count)) {
      const Url& url = urls[cell.url];
      const Fingerprint path = worker.paths_by_url[cell.url];
      worker.paths_with_query[partition_of(path)][{path.high, url.path(), url.host, group}] += cell.requests;
    }
  }

  void count_paths(size_t partition, Worker& worker) {
    PathCounts counts = std::move(workers_[0].paths_with_query[partition]);
    for (Worker& other : std::span(workers_).subspan(1)) {
      for (const auto& [key, requests] : std::exchange(other.paths_with_query[partition], {})) counts[key] += requests;
    }
    // A length that no path with a query has spares most bare paths the look-up.
    std::bitset<256> sizes;
    for (const auto& [key, requests] : counts) sizes.set(key.path.size() % sizes.size());
    for (const Cell& cell : std::exchange(bare_paths_[partition], {})) {
      if (counts.empty() && !could_enter(worker.groups[cell.group].paths, cell.requests)) continue;
      const Url& url = ledger_.partitions[partition].urls[cell.url];
      const std::string_view path = url.target();
      const auto shared =
          sizes[path.size() % sizes.size()]
              ? counts.find({url_fingerprint(host_hashes_[url.host], path).high, path, url.host, cell.group})
              : counts.end();
      if (shared == counts.end()) {
        offer(worker.groups[cell.group].paths, cell.requests, path, url.host);
      } else {
        shared->second += cell.requests;
      }
    }
    for (const auto& [key, requests] : counts) offer(worker.groups[key.group].paths, requests, key.path, key.host);
  }

  static bool could_enter(const TopList<UrlCount>& top, uint64_t requests) {
    return top.last() == nullptr || requests >= top.last()->requests;
  }

  void offer(TopList<UrlCount>& top, uint64_t requests, std::string_view target, HostId host) const {
    if (could_enter(top, requests)) top.offer({requests, target, ledger_.hosts[host]});
  }

  const Ledger& ledger_;
  const Groups& groups_;
  HitPass hits_;
  std::vector<Worker> workers_;
  std::vector<uint64_t> host_hashes_;
  std::array<std::vector<Cell>, Partition::count> bare_paths_;
};

}  // namespace

std::vector<TopUrls> find_top_urls(const Selection& selection, size_t top) {
  return selection.server() != nullptr ? selection.server()->top_urls(selection, top) : Roller(selection, top).run();
}

}  // namespace crawlsight
