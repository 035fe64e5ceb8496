#include "rollup/filter.h"

#include <algorithm>

#include "core/text.h"
#include "logs/stamp_reader.h"
#include "net/url.h"

namespace crawlsight {
namespace {

bool empty_or_any(const auto& list, auto predicate) { return list.empty() || std::ranges::any_of(list, predicate); }

}  // namespace

Result<StatusRange> parse_status_range(std::string_view text) {
  std::string first(text.substr(0, text.find('-')));
  std::string last(text.substr(text.find('-') + 1));
  std::ranges::replace_if(first, [](char c) { return to_lower(c) == 'x'; }, '0');
  std::ranges::replace_if(last, [](char c) { return to_lower(c) == 'x'; }, '9');
  const StatusRange range{parse_number<uint16_t>(first).value_or(0), parse_number<uint16_t>(last).value_or(0)};
  if (range.first >= 100 && range.first <= range.last && range.last <= 999) return range;
  return failure("'{}' is not a status; write it as 404, 4xx or 500-504", text);
}

Result<Verdict> parse_verdict(std::string_view text) {
  for (const Verdict verdict : {Verdict::verified, Verdict::fake, Verdict::unverifiable}) {
    if (equals_ignoring_case(text, name_of(verdict))) return verdict;
  }
  return failure("'{}' is not a verdict; choose verified, fake or unverifiable", text);
}

UrlPattern::UrlPattern(std::string_view text) {
  const bool whole_url = split_absolute_url(text).has_value();
  std::string normal = whole_url ? '^' + normal_target(text) : "";
  if (!whole_url) append_normal_form(normal, text);
  normal = normal.starts_with('^') ? normal.substr(1) : '*' + normal;
  normal = normal.ends_with('$') ? normal.substr(0, normal.size() - 1) : normal + '*';
  pieces_.emplace_back();
  for (const char c : normal) {
    if (c == '*') {
      pieces_.emplace_back();
    } else {
      pieces_.back() += c;
    }
  }
}

bool UrlPattern::matches(std::string_view normal_target) const {
  if (pieces_.size() == 1) return normal_target == pieces_.front();
  if (!normal_target.starts_with(pieces_.front())) return false;
  normal_target.remove_prefix(pieces_.front().size());
  for (size_t i = 1; i + 1 < pieces_.size(); ++i) {
    const size_t at = normal_target.find(pieces_[i]);
    if (at == std::string_view::npos) return false;
    normal_target.remove_prefix(at + pieces_[i].size());
  }
  return normal_target.ends_with(pieces_.back());
}

Result<Bound> Bound::parse(std::string_view text, Side side, const Zone& zone) {
  text = trim(text);
  Bound bound;
  if (const auto back = parse_duration(text)) {
    bound.back_ = *back;
    return bound;
  }
  constexpr size_t date_size = 10;
  constexpr size_t minute_size = 16;
  std::string stamp(text);
  if (stamp.size() == date_size) stamp += " 00:00";
  if (stamp.size() == minute_size || (stamp.size() > minute_size && stamp[minute_size] != ':' && stamp[4] == '-')) {
    stamp.insert(minute_size, ":00");
  }
  bound.fixed_ = StampReader(zone).read(stamp);
  if (!bound.fixed_) return failure("'{}' is not a time; write it as 2026-03-10, \"2026-03-10 14:30\" or 7d", text);
  if (text.size() == date_size && side == Side::until) {
    bound.fixed_ = zone.start_of(zone.day_of(*bound.fixed_) + std::chrono::days{1});
  }
  return bound;
}

bool Filter::passes_host(std::string_view normal_host) const { return empty_or_has(hosts, normal_host); }

bool Filter::passes_url(std::string_view normal_target) const {
  return empty_or_any(urls, [&](const UrlPattern& pattern) { return pattern.matches(normal_target); });
}

bool Filter::passes_status(uint16_t status) const {
  return empty_or_any(statuses, [&](StatusRange range) { return status >= range.first && status <= range.last; });
}

bool Filter::passes_claim(CrawlerId crawler, Verdict verdict) const {
  return empty_or_has(crawlers, crawler) && empty_or_has(verdicts, verdict);
}

}  // namespace crawlsight
