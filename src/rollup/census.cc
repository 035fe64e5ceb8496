#include "rollup/census.h"

#include "core/parallel.h"
#include "rollup/answers.h"
#include "rollup/grid.h"
#include "rollup/pass.h"

namespace crawlsight {
namespace {

// The usual ones first, so that their sums lie together.
struct StatusOrder {
  StatusOrder() {
    statuses = {200, 304, 301, 404, 302, 410, 500, 503, 403, 429};
    for (uint16_t status = 0; status < Hit::status_limit; ++status) {
      if (std::ranges::count(std::span(statuses).first(usual), status) == 0) statuses.push_back(status);
    }
    for (uint16_t place = 0; place < Hit::status_limit; ++place) places[statuses[place]] = place;
  }

  static constexpr size_t untroubled = 6;
  static constexpr size_t usual = 10;
  std::vector<uint16_t> statuses;
  std::array<uint16_t, Hit::status_limit> places{};
};

// What the pass asks of a hit's URL, small enough for a partition's to stay in the cache.
struct UrlTraits {
  static constexpr uint32_t kind_count = 32;
  static constexpr uint32_t query_bit = 16;
  static constexpr uint32_t no_url = file_type_count;
  static constexpr uint32_t last_rank = (1U << 27) - 1;

  uint32_t host_rank : 27;
  uint32_t kind : 5;  // A file type or `no_url`, perhaps with the `query_bit`.
};

struct Count {
  uint64_t requests = 0;
};

struct HourSums {
  uint64_t requests = 0;
  uint64_t micros = 0;
};

// One thread's share of the partitions.
struct Sums {
  Grid<Load> days;       // By origin and day.
  Grid<Count> kinds;     // By origin and kind.
  Grid<HourSums> hours;  // By host, hour and group.
  Census rest;
  std::vector<RulingId> uncounted;  // The counts by ruling miss the cache, which costs least in a loop of its own.
  size_t day = 0;                   // Of the last hit, and so most likely of the next.
  Period of_day;
};

// Where a row of a pass belongs.
struct Spot {
  Sums& sums;
  size_t partition;
  RulingId ruling;
  GroupId group;
  UrlTraits url;
};

class Counter {
 public:
  Counter(const Selection& selection, const Catalogue& catalogue, std::span<const HostId> hosts)
      : selection_(selection),
        catalogue_(catalogue),
        groups_(selection.groups()),
        ranks_(selection.ledger().hosts.size()),
        group_count_(groups_.keys.size()),
        day_hosts_(std::min(hosts.size(), most_hosts_by_day + 1)),
        day_count_(selection.days().size()),
        first_hour_(hour_of(selection.period().first)),
        hour_count_(hour_of(selection.period().last) - first_hour_ + 1) {
    for (uint32_t rank = 0; rank < hosts.size(); ++rank) ranks_[hosts[rank]] = rank;
    for (const auto& [crawler, verdict] : groups_.keys) watched_.push_back(is_watched(crawler, verdict));
    const uint64_t usual_origins = StatusOrder::usual * day_hosts_ * group_count_;
    for (size_t worker = 0; worker < selection.threads(); ++worker) {
      workers_.push_back({Grid<Load>(usual_origins * day_count_), Grid<Count>(usual_origins * UrlTraits::kind_count),
                          Grid<HourSums>(hosts.size() * hour_count_ * group_count_), blank_census(groups_)});
    }
  }

  static Census blank_census(const Groups& groups) {
    return {.groups = std::vector<Census::OfGroup>(groups.keys.size()),
            .requests_by_ruling = std::vector<uint64_t>(groups.of_ruling.size())};
  }

  void count_in_memory() {
    const bool known = take_requests_from_sources();
    run(HitPass(selection_), [&](const Hit& hit, const Spot& spot) {
      add_day(hit, spot);
      add_hour(hit, spot);
      add_duration(hit, spot);
      if (!known) spot.sums.uncounted.push_back(spot.ruling);
      if (order_.places[hit.status()] >= StatusOrder::untroubled || hit.micros() >= slow_micros ||
          spot.url.kind == static_cast<uint32_t>(FileType::other)) [[unlikely]] {
        keep_if_telling(hit, spot.sums, spot.partition, spot.group);
      }
    });
  }

  // Together these grains would tell nearly all requests apart.
  void count_in_server() {
    const auto sums = [&](const Grain& grain) { return SumPass(selection_, {}, grain); };
    run(sums({.file_type = true, .answer = true, .cuts = selection_.days().starts()}),
        [&](const auto& hits, const Spot& spot) { add_day(hits, spot); });
    run(sums({.step = std::chrono::hours{1}}), [&](const auto& hits, const Spot& spot) { add_hour(hits, spot); });
    run(sums({.duration = true}), [&](const auto& hits, const Spot& spot) { add_duration(hits, spot); });
    run(sums({.source = true}), [&](const auto& hits, const Spot& spot) {
      spot.sums.rest.requests_by_ruling[spot.ruling] += hits.load().requests;
    });
    const auto watched = [&](CrawlerId crawler, Verdict verdict) { return is_watched(crawler, verdict); };
    run(HitPass(selection_, {.rulings = rulings_where(selection_, watched), .troubled = true}),
        [&](const Hit& hit, const Spot& spot) {
          if (!is_for_robots(hit, spot.partition)) keep_if_telling(hit, spot.sums, spot.partition, spot.group);
        });
    run(HitPass(selection_, {.patterns = {UrlPattern("^/robots.txt$")}}),
        [&](const Hit& hit, const Spot& spot) { keep_if_telling(hit, spot.sums, spot.partition, spot.group); });
  }

  Census finish() {
    Census census = std::move(workers_[0].rest);
    for (const Sums& sums : workers_) list_cells(sums, census);
    for (const Sums& sums : std::span(workers_).subspan(1)) {
      const Census& other = sums.rest;
      for (size_t group = 0; group < group_count_; ++group) {
        census.groups[group].period.include(other.groups[group].period);
        census.groups[group].durations.add(other.groups[group].durations);
      }
      std::ranges::transform(census.requests_by_ruling, other.requests_by_ruling, census.requests_by_ruling.begin(),
                             std::plus{});
      census.robots.insert(census.robots.end(), other.robots.begin(), other.robots.end());
      census.troubles.insert(census.troubles.end(), other.troubles.begin(), other.troubles.end());
    }
    return census;
  }

 private:
  // Where nothing is filtered and the ledger has every hit, the sources have counted already.
  bool take_requests_from_sources() {
    const Filter& filter = selection_.filter();
    if (!selection_.passes_all_but_claims() || !filter.is_scope() || selection_.verdicts().change_by_day())
      return false;
    uint64_t hits = 0;
    for (const Partition& partition : selection_.ledger().partitions) hits += partition.hits.size();
    std::vector<uint64_t>& requests = workers_[0].rest.requests_by_ruling;
    uint64_t* next = requests.data();
    selection_.ledger().sources.for_each([&](const Source& source) {
      *next++ = source.requests;
      hits -= source.requests;
    });
    if (hits != 0) std::ranges::fill(requests, 0);
    return hits == 0;
  }

  size_t day_of(Instant time, Sums& sums) const {
    if (time < sums.of_day.first || time > sums.of_day.last) [[unlikely]] {
      const DayGrid& days = selection_.days();
      sums.day = days.index_of(time);
      sums.of_day = {days.start(sums.day), days.start(sums.day + 1) - Millis{1}};
    }
    return sums.day;
  }

  bool is_watched(CrawlerId crawler, Verdict verdict) const {
    return verdict != Verdict::fake && catalogue_[crawler].purpose == "search";
  }

  bool is_for_robots(const Hit& hit, size_t partition) const {
    const Url& url = selection_.ledger().partitions[partition].urls[hit.url];
    return url.file_type() == FileType::other && url.target() == "/robots.txt";
  }

  std::vector<UrlTraits> traits_of(const Pile<Url>& urls) const {
    std::vector<UrlTraits> traits(urls.size());
    UrlTraits* next = traits.data();
    urls.for_each([&](const Url& url) {
      const uint32_t type = url.target().empty() ? UrlTraits::no_url : static_cast<uint32_t>(url.file_type());
      *next++ = {ranks_[url.host] & UrlTraits::last_rank, (type | (url.has_query() ? UrlTraits::query_bit : 0)) & 31U};
    });
    return traits;
  }

  void run(const auto& pass, auto add) {
    parallel_for(Partition::count, workers_.size(), [&](size_t partition, size_t worker) {
      const std::vector<UrlTraits> urls = traits_of(selection_.ledger().partitions[partition].urls);
      pass.for_each(partition, [&](const auto& hits, RulingId ruling) {
        add(hits, Spot{workers_[worker], partition, ruling, groups_.of_ruling[ruling], urls[hits.url]});
      });
      Sums& sums = workers_[worker];
      for (const RulingId ruling : sums.uncounted) ++sums.rest.requests_by_ruling[ruling];
      sums.uncounted.clear();
    });
  }

  [[gnu::always_inline]] void add_day(const auto& hits, const Spot& spot) const {
    const uint64_t host = std::min<uint64_t>(spot.url.host_rank, most_hosts_by_day);
    const uint64_t origin = (order_.places[hits.status()] * day_hosts_ + host) * group_count_ + spot.group;
    spot.sums.days[origin * day_count_ + day_of(hits.time(), spot.sums)].add(hits.load());
    spot.sums.kinds[origin * UrlTraits::kind_count + spot.url.kind].requests += hits.load().requests;
    spot.sums.rest.groups[spot.group].period.include(hits.period());
  }

  [[gnu::always_inline]] void add_hour(const auto& hits, const Spot& spot) const {
    const uint64_t row = spot.url.host_rank * hour_count_ + hour_of(hits.time()) - first_hour_;
    HourSums& hour = spot.sums.hours[row * group_count_ + spot.group];
    hour.requests += hits.load().requests;
    hour.micros += hits.load().micros;
  }

  [[gnu::always_inline]] static void add_duration(const auto& hits, const Spot& spot) {
    if (hits.micros() < 0) return;
    spot.sums.rest.groups[spot.group].durations.add(static_cast<uint32_t>(hits.micros()), hits.load().requests);
  }

  [[gnu::noinline]] void keep_if_telling(const Hit& hit, Sums& sums, size_t partition, GroupId group) const {
    const Census::Single single{hit, static_cast<uint32_t>(partition), group};
    if (is_for_robots(hit, partition)) {
      if (groups_.keys[group].second != Verdict::fake) sums.rest.robots.push_back(single);
    } else if (watched_[group] && is_troubled(hit.status(), hit.micros())) {
      sums.rest.troubles.push_back(single);
    }
  }

  Census::Origin origin_numbered(uint64_t number) const {
    const auto group = static_cast<GroupId>(number % group_count_);
    number /= group_count_;
    return {static_cast<uint32_t>(number % day_hosts_), group, order_.statuses[number / day_hosts_]};
  }

  void list_cells(const Sums& sums, Census& census) const {
    sums.days.for_each([&](uint64_t index, const Load& load) {
      census.days.push_back({origin_numbered(index / day_count_), static_cast<uint32_t>(index % day_count_), load});
    });
    sums.kinds.for_each([&](uint64_t index, Count count) {
      const uint64_t type = index % UrlTraits::query_bit;
      const bool has_url = type != UrlTraits::no_url;
      census.kinds.push_back({origin_numbered(index / UrlTraits::kind_count),
                              has_url ? static_cast<FileType>(type) : FileType::html, has_url,
                              (index & UrlTraits::query_bit) != 0, count.requests});
    });
    sums.hours.for_each([&](uint64_t index, HourSums hour) {
      const uint64_t row = index / group_count_;
      census.hours.push_back({static_cast<uint32_t>(row / hour_count_), static_cast<GroupId>(index % group_count_),
                              first_hour_ + static_cast<HourNumber>(row % hour_count_),
                              static_cast<uint32_t>(hour.requests), hour.micros});
    });
  }

  const Selection& selection_;
  const Catalogue& catalogue_;
  const Groups& groups_;
  const StatusOrder order_;
  std::vector<uint32_t> ranks_;  // By HostId.
  std::vector<bool> watched_;    // By group: whether its troubles are kept.
  uint64_t group_count_;
  uint64_t day_hosts_;
  uint64_t day_count_;
  HourNumber first_hour_;
  uint64_t hour_count_;
  std::vector<Sums> workers_;
};

}  // namespace

Census take_census(const Selection& selection, const Catalogue& catalogue, std::span<const HostId> hosts) {
  if (selection.period().empty()) return Counter::blank_census(selection.groups());
  Counter counter(selection, catalogue, hosts);
  selection.server() == nullptr ? counter.count_in_memory() : counter.count_in_server();
  return counter.finish();
}

}  // namespace crawlsight
