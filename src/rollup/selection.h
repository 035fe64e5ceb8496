// A judged ledger seen through a filter: what every roll-up reads. Its hits are read through a pass (pass.h).
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/zone.h"
#include "ledger/verdicts.h"
#include "rollup/filter.h"
#include "rollup/groups.h"

namespace crawlsight {

class SumServer;

// The days of a period in the report's zone, numbered from 0.
class DayGrid {
 public:
  DayGrid(const Zone& zone, Instant first, Instant last);

  size_t size() const { return starts_.size() - 1; }
  Day day(size_t index) const { return first_day_ + std::chrono::days{index}; }
  Instant start(size_t index) const { return starts_[index]; }
  const std::vector<Instant>& starts() const { return starts_; }

  // The time must lie in the period.
  size_t index_of(Instant time) const {
    // Changes of the clocks put this guess out by an hour or so.
    size_t index = std::min(static_cast<uint64_t>((time - starts_[0]).count()) / 86'400'000, uint64_t{size() - 1});
    while (time < starts_[index]) --index;
    while (time >= starts_[index + 1]) ++index;
    return index;
  }

 private:
  Day first_day_;
  std::vector<Instant> starts_;
};

// From the first request of the logs to the last.
Period period_of(const Ledger& ledger);

class Selection {
 public:
  Selection(const Ledger& ledger, const Verdicts& verdicts, Filter filter, Zone zone, size_t threads,
            SumServer* server = nullptr);

  // The same ledger through another filter.
  Selection with(Filter filter) const;

  const Ledger& ledger() const { return ledger_; }
  const Verdicts& verdicts() const { return verdicts_; }
  const Filter& filter() const { return filter_; }
  const Zone& zone() const { return zone_; }
  size_t threads() const { return threads_; }
  const Groups& groups() const { return *groups_; }

  // Where the hits are, if the ledger does not hold them.
  SumServer* server() const { return server_; }

  // Each line of work has stretches for one thread, which the other fills. A server is asked by one at a time.
  void side_by_side(const std::function<void()>& one, const std::function<void()>& other) const;

  // What the logs and the filter both cover.
  Period period() const { return period_; }
  const DayGrid& days() const { return days_; }

  bool has_host(HostId host) const { return hosts_[host]; }
  bool has_status(uint16_t status) const { return statuses_[status]; }

  // Whether only crawler and verdict can keep a hit out.
  bool passes_all_but_claims() const { return passes_all_urls_ && filter_.statuses.empty() && !filter_.limits_time(); }

  // By UrlId: whether the host and URL filters pass it.
  std::vector<bool> passing_urls(size_t partition) const;

  // Calls `visit(landing)` for each that the host and URL filters pass, on a UTC day that touches the period.
  void for_each_landing(size_t partition, auto&& visit) const {
    const Pile<Landing>& landings = ledger_.partitions[partition].landings;
    if (passes_all_urls_ && !filter_.limits_time()) return landings.for_each(visit);
    const std::vector<bool> urls = passing_urls(partition);
    landings.for_each([&](const Landing& landing) {
      const Day day = day_numbered(landing.day);
      if (urls[landing.url] && !period_.empty() && day >= utc_day(period_.first) && day <= period_.last) visit(landing);
    });
  }

  // Calls `visit(row)` for each that the host filter passes, of a minute that touches the period.
  void for_each_traffic(auto&& visit) const {
    ledger_.traffic.for_each([&](const Traffic& row) {
      if (hosts_[row.host] && row.time() + std::chrono::minutes{1} > filter_.since && row.time() < filter_.until)
        visit(row);
    });
  }

 private:
  Selection(const Ledger& ledger, const Verdicts& verdicts, Filter filter, Zone zone, size_t threads, SumServer* server,
            std::shared_ptr<const Groups> groups);

  const Ledger& ledger_;
  const Verdicts& verdicts_;
  Filter filter_;
  Zone zone_;
  size_t threads_;
  SumServer* server_;
  std::shared_ptr<const Groups> groups_;
  Period period_;
  DayGrid days_;
  bool passes_all_urls_;
  std::vector<bool> hosts_, statuses_;
};

}  // namespace crawlsight
