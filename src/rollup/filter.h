// Which requests the user asked about. An empty list lets everything through.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/zone.h"
#include "identity/verdict.h"

namespace crawlsight {

bool empty_or_has(const auto& list, const auto& value) {
  return list.empty() || std::find(list.begin(), list.end(), value) != list.end();
}

struct StatusRange {
  uint16_t first = 0;
  uint16_t last = 0;
};

// "404", "4xx" or "500-599".
Result<StatusRange> parse_status_range(std::string_view text);

Result<Verdict> parse_verdict(std::string_view text);

// Text anywhere in the path and query. '*' stands for any run; '^' and '$' pin it to the start and the end.
class UrlPattern {
 public:
  explicit UrlPattern(std::string_view text);

  bool matches(std::string_view normal_target) const;

  // The first must open the target, the last must close it, and anything may stand between two.
  const std::vector<std::string>& pieces() const { return pieces_; }

 private:
  std::vector<std::string> pieces_;
};

// One end of a period: a date, a date and time, or a duration counted back from the log's end.
class Bound {
 public:
  // A date alone covers its whole day.
  enum class Side { since, until };
  static Result<Bound> parse(std::string_view text, Side side, const Zone& zone);

  Instant at(Instant log_end) const { return fixed_.value_or(log_end - back_); }

 private:
  std::optional<Instant> fixed_;
  Millis back_{};
};

struct Filter {
  std::vector<std::string> hosts;  // Normal.
  Instant since = Instant::min();
  Instant until = Instant::max();  // Not included.

  std::vector<CrawlerId> crawlers;
  std::vector<Verdict> verdicts;
  std::vector<StatusRange> statuses;
  std::vector<UrlPattern> urls;

  // Findings rest on all requests of the hosts and the period, whatever else was asked.
  Filter scope() const { return {hosts, since, until}; }
  bool is_scope() const { return crawlers.empty() && verdicts.empty() && statuses.empty() && urls.empty(); }

  bool limits_time() const { return since != Instant::min() || until != Instant::max(); }
  bool passes_time(Instant time) const { return time >= since && time < until; }
  bool passes_host(std::string_view normal_host) const;
  bool passes_url(std::string_view normal_target) const;
  bool passes_status(uint16_t status) const;
  bool passes_claim(CrawlerId crawler, Verdict verdict) const;
};

}  // namespace crawlsight
