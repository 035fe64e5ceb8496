#include "store/clickhouse_question.h"

#include <fmt/ranges.h>

#include <set>

#include "rollup/answers.h"
#include "rollup/duration_histogram.h"

namespace crawlsight::clickhouse {
namespace {

std::string extension_of_target() {
  return fmt::format("lower(substringIndex(right({}, 8), '.', -1))", path_of_target);
}

}  // namespace

Classes::Classes(const Snapshot& snapshot, const Ledger& ledger, const Verdicts& verdicts) {
  std::map<std::tuple<CrawlerId, Verdict, Reason>, uint32_t> numbers;
  for (RulingId id = 0; id < verdicts.ruling_count(); ++id) {
    const auto [crawler, judgement] = verdicts[id];
    const auto [number, is_new] = numbers.try_emplace({crawler, judgement.verdict, judgement.reason}, examples_.size());
    if (is_new) examples_.push_back(id);
    of_ruling_.push_back(number->second);
  }
  const auto send = [&](uint64_t key, uint32_t number) { table_.rows += fmt::format("{}\t{}\n", key, number); };
  std::map<uint64_t, std::map<uint32_t, uint64_t>> sources_by_class;
  for (const auto& [key, keys] : snapshot.sources) ++sources_by_class[keys.crawler][of(keys.source)];
  std::map<uint64_t, uint32_t> usual;
  for (const auto& [crawler, counts] : sources_by_class) {
    usual[crawler] = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
    send(crawler, usual[crawler]);
  }
  for (const auto& entry : snapshot.sources) {
    const uint64_t key = entry.first;
    const SourceId source = entry.second.source;
    if (of(source) != usual[entry.second.crawler]) send(key, of(source));
    ledger.sources[source].for_each_day([&](DayNumber day) {
      const RulingId ruling = verdicts.ruling_on(source, day);
      if (ruling == source) return;
      send(key ^ day, of(ruling));
      change_by_day_ = true;
    });
  }
}

Question::Question(const Snapshot& snapshot, const Classes& classes, const Selection& selection)
    : snapshot_(snapshot),
      classes_(classes),
      selection_(selection),
      parameters_(snapshot.parameters),
      tables_{classes.table()} {}

std::string Question::value(std::string_view type, std::string text) {
  // Many hosts may share one rule, and the server takes only so many parameters.
  const auto same = std::ranges::find(parameters_, text, &Parameters::value_type::second);
  const std::string name = same != parameters_.end() ? same->first : fmt::format("value{}", parameters_.size());
  parameters_[name] = std::move(text);
  return fmt::format("{{{}:{}}}", name, type);
}

std::string Question::table(std::string columns, std::string rows) {
  tables_.push_back({fmt::format("given_{}", tables_.size()), std::move(columns), std::move(rows)});
  return tables_.back().name;
}

std::string Question::time(Instant time) { return value("Int64", std::to_string(time.time_since_epoch().count())); }

std::string Question::status_is(const std::function<bool(uint16_t)>& is_chosen) {
  std::vector<uint16_t> statuses;
  for (uint16_t status = 0; status < Hit::status_limit; ++status) {
    if (is_chosen(status)) statuses.push_back(status);
  }
  return "answer IN " + value("Array(UInt16)", numbers_parameter(statuses));
}

std::string Question::matches(const UrlPattern& pattern) {
  std::string like;
  for (const std::string& piece : pattern.pieces()) {
    for (const char c : piece) {
      if (c == '%' || c == '_' || c == '\\') like += '\\';
      like += c;
    }
    like += '%';
  }
  like.pop_back();
  return "target LIKE " + value("String", text_parameter(like));
}

std::string Question::matches_any(std::span<const UrlPattern> patterns) {
  std::vector<std::string> tests;
  for (const UrlPattern& pattern : patterns) tests.push_back(matches(pattern));
  return fmt::format("({})", fmt::join(tests, " OR "));
}

std::string Question::is_among(std::span<const Url* const> urls) {
  std::string rows;
  for (const Url* url : urls)
    rows +=
        fmt::format("{}\t{}\n", text_parameter(selection_.ledger().hosts[url->host]), text_parameter(url->target()));
  return "(host, target) IN " + table("host String, target String", std::move(rows));
}

std::string Question::has_extension_of(std::span<const FileType> types) {
  std::vector<std::string> extensions;
  for (const FileType type : types) {
    for (const std::string_view extension : extensions_of(type)) extensions.emplace_back(extension);
  }
  return fmt::format("{} IN {}", extension_of_target(), value("Array(String)", texts_parameter(extensions)));
}

std::string Question::is_of(const RulingMask& rulings) {
  std::set<uint32_t> chosen;
  for (RulingId id = 0; id < rulings.size(); ++id) {
    if (rulings[id] != 0) chosen.insert(classes_.of(id));
  }
  std::string test = fmt::format("has({}, class)", value("Array(UInt32)", numbers_parameter(chosen)));
  bool are_whole = true;
  std::set<const Source*> sources;
  for (RulingId id = 0; id < rulings.size(); ++id) are_whole &= rulings[id] != 0 || !chosen.contains(classes_.of(id));
  if (are_whole) return test;
  for (RulingId id = 0; id < rulings.size(); ++id) {
    if (rulings[id] != 0) sources.insert(&selection_.verdicts().source_of(id));
  }
  std::string rows;
  for (const auto& [key, keys] : snapshot_.sources) {
    if (sources.contains(&selection_.ledger().sources[keys.source])) rows += fmt::format("{}\n", key);
  }
  return fmt::format("{} AND source IN {}", test, table("key UInt64", std::move(rows)));
}

std::string Question::passes_filter() {
  const Filter& filter = selection_.filter();
  std::vector<std::string> tests{"at >= " + time(std::max(filter.since, earliest_time)), "at < " + time(filter.until)};
  // The table is sorted by day, so this spares reading the others.
  tests.push_back("day >= " + value("Date", format_day(utc_day(std::clamp(filter.since, earliest_time, latest_time)))));
  tests.push_back("day <= " + value("Date", format_day(utc_day(std::clamp(filter.until, earliest_time, latest_time)))));
  if (!filter.hosts.empty()) tests.push_back("host IN " + value("Array(String)", texts_parameter(filter.hosts)));
  if (!filter.statuses.empty())
    tests.push_back(status_is([&](uint16_t status) { return filter.passes_status(status); }));
  if (!filter.urls.empty()) tests.push_back(matches_any(filter.urls));
  if (!filter.crawlers.empty() || !filter.verdicts.empty())
    tests.push_back(is_of(rulings_where(
        selection_, [&](CrawlerId crawler, Verdict verdict) { return filter.passes_claim(crawler, verdict); })));
  return fmt::to_string(fmt::join(tests, " AND "));
}

std::string Question::is_wanted(const Wanted& wanted) {
  std::vector<std::string> tests{passes_filter()};
  if (!wanted.rulings.empty()) tests.push_back(is_of(wanted.rulings));
  if (!wanted.urls.empty()) tests.push_back(is_among(wanted.urls));
  if (!wanted.patterns.empty()) tests.push_back(matches_any(wanted.patterns));
  if (!wanted.file_types.empty()) tests.push_back(has_extension_of(wanted.file_types));
  if (wanted.troubled) {
    tests.push_back(fmt::format("({} OR ifNull(micros, 0) >= {})",
                                status_is([](uint16_t status) { return is_troubled(status, 0); }), slow_micros));
  }
  return fmt::to_string(fmt::join(tests, " AND "));
}

std::string Question::keys_of(const Grain& grain) {
  std::vector<std::string> keys{"class", "host"};
  if (grain.url) keys.emplace_back("target");
  if (grain.source) keys.emplace_back("source");
  if (grain.answer) keys.emplace_back("answer, method, size < 0");
  if (grain.file_type) {
    std::vector<FileType> all(file_type_count);
    for (size_t type = 0; type < all.size(); ++type) all[type] = static_cast<FileType>(type);
    keys.push_back(fmt::format("if({}, {}, ''), target = '', position(target, '?') > 0", has_extension_of(all),
                               extension_of_target()));
    for (const std::string_view ending : telling_endings)
      keys.push_back(fmt::format("endsWith({}, {})", path_of_target, value("String", text_parameter(ending))));
  }
  if (grain.duration) {
    const std::string unit =
        fmt::format("greatest(bitShiftRight(roundToExp2(micros), {}), 1)", DurationHistogram::precision);
    keys.push_back(fmt::format("intDiv(micros, {0}) * {0}", unit));
  }
  if (grain.step > Millis{}) keys.push_back(fmt::format("intDiv(at, {})", grain.step.count()));
  if (!grain.cuts.empty()) {
    std::string rows = "0\n";
    for (const Instant cut : grain.cuts) rows += fmt::format("{}\n", cut.time_since_epoch().count());
    keys.push_back(fmt::format("roundDown(at, (SELECT groupArray(cut) FROM {}))", table("cut Int64", std::move(rows))));
  }
  for (const UrlPattern& pattern : grain.patterns) keys.push_back(matches(pattern));
  if (!grain.urls.empty()) keys.push_back(fmt::format("if({}, target, '')", is_among(grain.urls)));
  return fmt::to_string(fmt::join(keys, ", "));
}

std::string Question::from_hits(std::string_view columns, std::string_view condition) const {
  const auto look_up = [](std::string_view key, std::string_view otherwise) {
    return fmt::format("transform({}, classes.1, classes.2, {})", key, otherwise);
  };
  std::string judged = look_up("source", look_up(Snapshot::crawler_key, "toUInt32(0)"));
  if (classes_.change_by_day()) judged = look_up("bitXor(source, toUInt16(day))", judged);
  return fmt::format(
      "WITH (SELECT (groupArray(key), groupArray(class)) FROM {}) AS classes, {} AS source, {} AS class, "
      "toUnixTimestamp64Milli(time) AS at, ifNull(status, 0) AS answer, ifNull(bytes, -1) AS size "
      "SELECT {} FROM hits WHERE {} AND {}",
      classes_.table().name, Snapshot::source_key, judged, columns, snapshot_.condition, condition);
}

void Question::ask(Connection& connection, std::string_view sql, const std::function<void(const Row&)>& take) const {
  connection.query(sql, parameters_, take, tables_);
}

}  // namespace crawlsight::clickhouse
