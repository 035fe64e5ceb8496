#include "store/clickhouse_sums.h"

#include "ledger/keys.h"
#include "rollup/answers.h"
#include "store/recall.h"

namespace crawlsight::clickhouse {
namespace {

// The columns of an answer. One that gives each request apart ends with `micros`.
enum Column : uint8_t {
  class_number,
  host,
  target,
  source,
  at,
  status,
  method,
  bytes,
  micros,
  requests,
  with_bytes,
  with_micros,
  all_bytes,
  all_micros,
  first,
  before_last,
  least_size,
  greatest_size
};

std::string each_request(Question& question, const Wanted& wanted) {
  constexpr std::string_view columns = "class, host, target, source, at, answer, toInt8(method), size, micros";
  if (!wanted.changes) return question.from_hits(columns, question.is_wanted(wanted));
  const std::string with_previous = fmt::format(
      "{}, method, lagInFrame(toInt32(answer), 1, -1) OVER (PARTITION BY host, target ORDER BY at, {} DESC, answer "
      "ROWS 1 PRECEDING) AS previous",
      columns, question.status_is(is_server_error));
  return fmt::format("SELECT {} FROM ({}) WHERE answer != previous", columns,
                     question.from_hits(with_previous, question.is_wanted(wanted)));
}

std::string in_bundles(Question& question, const Wanted& wanted, const Grain& grain) {
  const bool needs_url = grain.file_type || !grain.patterns.empty() || !grain.urls.empty();
  const std::string columns = fmt::format(
      "class, host, {}, {}, max(at), any(answer), toInt8(any(method)), argMax(size, (intDiv(at, 1000), size)), "
      "any(micros), count(), count(bytes), count(micros), sum(bytes), sum(micros), min(at), "
      "-groupArraySorted(2)(-at)[2], min(size), max(size)",
      grain.url   ? "target"
      : needs_url ? "any(target)"
                  : "''",
      grain.source ? "source" : "0");
  return fmt::format("{} GROUP BY {}", question.from_hits(columns, question.is_wanted(wanted)),
                     question.keys_of(grain));
}

class Summer final : public SumServer {
 public:
  Summer(Connection connection, Snapshot snapshot, std::string signature, Ledger& ledger, const Verdicts& verdicts)
      : connection_(std::move(connection)),
        snapshot_(std::move(snapshot)),
        signature_(std::move(signature)),
        ledger_(ledger),
        verdicts_(verdicts),
        classes_(snapshot_, ledger, verdicts) {
    ledger.traffic.for_each(
        [&](const Traffic& row) { hours_with_traffic_.insert(host_and_hour(row.host, row.time())); });
    for (const Partition& partition : ledger.partitions) {
      for (UrlId id = 0; id < partition.urls.size(); ++id)
        urls_.find_or_add(key_of(partition.urls[id].host, partition.urls[id].target()), [&] { return id; });
    }
  }

  std::unique_ptr<Answered> read(const Selection& selection, const Wanted& wanted, const Grain* grain) override {
    auto answered = std::make_unique<Answered>();
    Question question(snapshot_, classes_, selection);
    const bool by_source = grain == nullptr || grain->source;
    ask(question, grain != nullptr ? in_bundles(question, wanted, *grain) : each_request(question, wanted),
        [&](const Row& row) { return add(row, by_source, selection.period(), *answered); });
    return answered;
  }

  std::vector<TopUrls> top_urls(const Selection& selection, size_t top) override {
    std::vector<GroupId> groups;
    for (const RulingId ruling : classes_.examples()) groups.push_back(selection.groups().of_ruling[ruling]);
    std::vector<TopUrls> all(selection.groups().keys.size());
    for (const auto list : {&TopUrls::paths, &TopUrls::urls}) {
      Question question(snapshot_, classes_, selection);
      const std::string columns = fmt::format("{}[class + 1] AS who, host, {} AS text, count() AS total",
                                              question.value("Array(UInt16)", numbers_parameter(groups)),
                                              list == &TopUrls::urls ? "target" : path_of_target);
      const std::string sql = fmt::format(
          "SELECT *, count() OVER (PARTITION BY who) FROM ({} AND target != '' GROUP BY who, host, text) "
          "ORDER BY total DESC, text, host LIMIT {} BY who",
          question.from_hits(columns, question.passes_filter()), question.value("UInt64", std::to_string(top)));
      ask(question, sql, [&](const Row& row) {
        const auto host = ledger_.hosts.find(row.text(1));
        if (!host || row.count(0) >= all.size()) return false;
        TopUrls& urls = all[row.count(0)];
        (urls.*list).push_back({row.count(3), texts_.keep(row.text(2), *ledger_.arena), ledger_.hosts[*host]});
        if (list == &TopUrls::urls) urls.distinct = row.count(4);
        return true;
      });
    }
    return all;
  }

  std::vector<Purposes> purposes(const Selection& selection, const PurposeRules& rules) override {
    Question question(snapshot_, classes_, selection);
    const std::string by_url = question.from_hits(
        fmt::format("host, target, countIf(at < {}) AS earlier, count() - earlier AS later", question.time(rules.from)),
        fmt::format("{} AND {}", question.passes_filter(), question.is_of(rules.counted)));
    std::string is_new = "earlier = 0 AND later > 0";
    if (!rules.remembered.empty()) {
      is_new += fmt::format(
          " AND (host, target) GLOBAL NOT IN (SELECT host, target FROM known_urls WHERE first_day < {{first:Date}}) "
          "AND (host, target) GLOBAL NOT IN ({})",
          question.from_hits("host, target", fmt::format("at < {} AND {}", question.time(selection.period().first),
                                                         question.is_of(rules.remembered))));
    }
    std::vector<Purposes> by_host(ledger_.hosts.size());
    ask(question,
        fmt::format("SELECT host, sum(later), countIf({}) FROM ({} GROUP BY host, target) GROUP BY host", is_new,
                    by_url),
        [&](const Row& row) {
          const auto host = ledger_.hosts.find(row.text(0));
          if (host) by_host[*host] = {row.count(1), row.count(2)};
          return host.has_value();
        });
    return by_host;
  }

 private:
  Fingerprint key_of(HostId host, std::string_view target) const {
    return url_fingerprint(hash_of(ledger_.hosts[host]), target);
  }

  // `take` tells whether a row agrees with the ledger.
  void ask(const Question& question, const std::string& sql, const std::function<bool(const Row&)>& take) {
    if (snapshot_.sources.empty()) return;
    bool agrees = true;
    question.ask(connection_, sql, [&](const Row& row) { agrees = agrees && take(row); });
    const bool steady = signature_of(snapshot_, connection_) == signature_;
    if (const auto ended = connection_.end(); !ended) throw std::runtime_error(ended.error());
    if (!steady)
      throw std::runtime_error(fmt::format("{} changed while it was read; run again", connection_.server().shown));
    if (!agrees) throw std::runtime_error(disagreement_message(connection_.server().shown));
  }

  std::optional<RulingId> ruling_in(const Row& row, bool by_source, DayNumber day) const {
    if (!by_source) {
      const uint64_t number = row.count(class_number);
      return number < classes_.examples().size() ? std::optional(classes_.examples()[number]) : std::nullopt;
    }
    const auto known = snapshot_.sources.find(row.count(source));
    if (known == snapshot_.sources.end()) return std::nullopt;
    const Source& sender = ledger_.sources[known->second.source];
    if (day < sender.first_day || day > sender.last_day) return std::nullopt;
    return verdicts_.ruling_on(known->second.source, day);
  }

  // The roll-ups rely on each hit lying within the period, its source's days and its host's traffic.
  bool add(const Row& row, bool by_source, Period period, Answered& into) {
    std::optional<Hit> hit =
        hit_in({row.number(at), row.number(method), row.number(status), row.number(bytes), row.number(micros, -1)});
    const auto host_id = ledger_.hosts.find(row.text(host));
    const auto ruling = hit ? ruling_in(row, by_source, hit->day()) : std::nullopt;
    const bool is_many = row.count(requests) > 1;
    if (!hit || !ruling || !host_id || (is_many ? row.time(first) : hit->time()) < period.first ||
        hit->time() > period.last || !hours_with_traffic_.contains(host_and_hour(*host_id, hit->time()))) {
      return false;
    }
    const std::string_view text = row.text(target).substr(0, longest_target);
    const Fingerprint key = key_of(*host_id, text);
    const size_t partition = partition_of(key);
    hit->url =
        urls_.find_or_add(key, [&] { return add_url(ledger_.partitions[partition], *host_id, text, *ledger_.arena); });
    hit->source = *ruling;
    if (!is_many) {
      into.hits[partition].push(*hit, into.arena);
      return true;
    }
    const Load sums{row.count(requests), row.count(with_bytes), row.count(with_micros), row.count(all_bytes),
                    row.count(all_micros)};
    into.bundles[partition].push({*hit, hit->url, *ruling, sums, row.time(first), row.time(before_last),
                                  row.number(least_size), row.number(greatest_size)},
                                 into.arena);
    return true;
  }

  Connection connection_;
  Snapshot snapshot_;
  std::string signature_;
  Ledger& ledger_;
  const Verdicts& verdicts_;
  Classes classes_;
  absl::flat_hash_set<uint64_t> hours_with_traffic_;  // By host.
  FingerprintIndex urls_;
  TextPile texts_;
};

}  // namespace

std::string signature_of(const Snapshot& snapshot, Connection& connection) {
  std::string signature;
  connection.query(fmt::format("SELECT (count(), countIf(pruned != '')) FROM hits WHERE {}", snapshot.condition),
                   snapshot.parameters, [&](const Row& row) { signature = row.text(0); });
  return signature;
}

std::unique_ptr<SumServer> open_sum_server(Connection connection, Snapshot snapshot, std::string signature,
                                           Ledger& ledger, const Verdicts& verdicts) {
  return std::make_unique<Summer>(std::move(connection), std::move(snapshot), std::move(signature), ledger, verdicts);
}

}  // namespace crawlsight::clickhouse
