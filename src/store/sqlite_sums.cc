// SQLite would sort all requests twice over to group them. So they are scanned once, into hash tables.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/fingerprint_index.h"
#include "core/hash.h"
#include "core/memory_limit.h"
#include "rollup/filter.h"
#include "rollup/top_list.h"
#include "store/sqlite_store.h"

namespace crawlsight {
namespace {

struct Busier {
  bool operator()(const CrawlerSums::Path& a, const CrawlerSums::Path& b) const {
    return std::tie(b.requests, a.path, a.host) < std::tie(a.requests, b.path, b.host);
  }
};
using TopPaths = absl::flat_hash_map<CrawlerSums*, TopList<CrawlerSums::Path, Busier>>;

// The URLs and paths of one share, chosen by hash. Each pass over the requests takes another.
class UrlShare {
 public:
  UrlShare(uint64_t number, uint64_t shares) : number_(number), shares_(shares) {}

  void add(CrawlerSums& sums, const std::string& host, std::string_view target) {
    const uint64_t salt = fingerprint_of_words(std::bit_cast<uintptr_t>(&sums), std::bit_cast<uintptr_t>(&host)).high;
    const Fingerprint url = fingerprint_of(target, salt);
    if (is_ours(url)) {
      const size_t before = urls_.size();
      urls_.find_or_add(url, [] { return 0U; });
      sums.distinct_urls += urls_.size() - before;
    }
    const std::string_view path = target.substr(0, target.find('?'));
    const Fingerprint key = path.size() == target.size() ? url : fingerprint_of(path, salt);
    if (!is_ours(key)) return;
    const auto add_path = [&] { return paths_.push({&sums, &host, text_.keep(path, arena_)}, arena_); };
    ++paths_[path_index_.find_or_add(key, add_path)].requests;
  }

  void offer_paths(TopPaths& tops, size_t top) const {
    paths_.for_each([&](const Path& path) {
      auto& best = tops.try_emplace(path.sums, top).first->second;
      if (best.last() == nullptr || path.requests >= best.last()->requests)
        best.offer({*path.host, std::string(path.text), path.requests});
    });
  }

 private:
  struct Path {
    CrawlerSums* sums;
    const std::string* host;
    std::string_view text;
    uint64_t requests = 0;
  };

  bool is_ours(Fingerprint key) const { return key.low % shares_ == number_; }

  uint64_t number_;
  uint64_t shares_;
  Arena arena_;
  FingerprintIndex urls_, path_index_;
  Pile<Path> paths_;
  TextPile text_;
};

class Summer {
 public:
  Summer(sqlite::Database& database, const SumScope& scope) : database_(database), scope_(scope) {
    for (auto row = database.query("SELECT id, name FROM hosts"); row.next_row();) {
      if (empty_or_has(scope.hosts, row.text(1))) hosts_[row.number(0)] = row.text(1);
    }
    auto row = database.query("SELECT day, requests FROM days WHERE day BETWEEN ? AND ?",
                              {number_of(utc_day(scope.since)), number_of(utc_day(scope.until))});
    while (row.next_row()) {
      days_.push_back(static_cast<DayNumber>(row.number(0)));
      most_requests_ += row.count(1);
    }
  }

  StoreSums sum_up() {
    // What a request takes at worst, with a path of its own.
    constexpr uint64_t bytes_each = 200;
    const uint64_t shares = most_requests_ / (memory_limit() / bytes_each) + 1;
    TopPaths tops;
    for (uint64_t number = 0; number < shares; ++number) {
      UrlShare share(number, shares);
      for (const DayNumber day : days_) scan(day, share, number == 0);
      share.offer_paths(tops, scope_.top);
    }
    for (const auto& [sums, best] : tops) sums->top_paths = best.sorted();
    std::erase_if(all_, [](const auto& entry) { return entry.second.requests == 0; });
    return std::move(all_);
  }

 private:
  // Of the day's sources that the scope lets through.
  absl::flat_hash_map<int64_t, CrawlerSums*> sums_by_source(DayNumber day) {
    absl::flat_hash_map<int64_t, CrawlerSums*> found;
    auto row = database_.query(
        "SELECT sources.id, crawler, verdict FROM sources LEFT JOIN verdicts ON source = sources.id "
        "LEFT JOIN rulings ON rulings.id = ruling WHERE sources.id BETWEEN ? AND ?",
        {first_id_of(day), last_id_of(day)});
    while (row.next_row()) {
      if (!empty_or_has(scope_.crawlers, row.text(1)) || !empty_or_has(scope_.verdicts, row.text(2))) continue;
      found[row.number(0)] = &all_[{std::string(row.text(1)), std::string(row.text(2))}];
    }
    return found;
  }

  void scan(DayNumber day, UrlShare& share, bool counts_requests) {
    const auto sources = sums_by_source(day);
    auto row = database_.query(
        "SELECT source, host, status, target, bytes FROM hits WHERE id BETWEEN ? AND ? AND time >= ? AND time < ?",
        {first_id_of(day), last_id_of(day), scope_.since, scope_.until});
    while (!sources.empty() && row.next_row()) {
      const auto source = sources.find(row.number(0));
      const auto host = hosts_.find(row.number(1));
      const int64_t status = row.number(2, -1);
      if (source == sources.end() || host == hosts_.end() || !empty_or_has(scope_.statuses, status)) continue;
      CrawlerSums& sums = *source->second;
      const std::string_view target = row.text(3);
      if (!target.empty()) share.add(sums, host->second, target);
      if (!counts_requests) continue;
      const int64_t bytes = row.number(4, -1);
      ++sums.requests;
      ++sums.statuses[std::max<int64_t>(status, 0)];
      ++sums.days[day_numbered(day)];
      sums.with_bytes += bytes >= 0 ? 1U : 0U;
      sums.bytes += static_cast<uint64_t>(std::max<int64_t>(bytes, 0));
      sums.with_query += target.contains('?') ? 1U : 0U;
    }
  }

  sqlite::Database& database_;
  const SumScope& scope_;
  absl::flat_hash_map<int64_t, std::string> hosts_;
  std::vector<DayNumber> days_;
  uint64_t most_requests_ = 0;
  StoreSums all_;
};

}  // namespace

Result<StoreSums> SqliteStore::sum_up(const SumScope& scope) {
  database_.begin_reading();
  return database_.end_with(Summer(database_, scope).sum_up());
}

}  // namespace crawlsight
