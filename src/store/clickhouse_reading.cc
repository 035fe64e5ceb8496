#include <fmt/ranges.h>

#include "store/clickhouse_store.h"
#include "store/clickhouse_sums.h"
#include "store/recall.h"

namespace crawlsight {
namespace {

using clickhouse::Parameters;
using clickhouse::Row;
using clickhouse::Snapshot;

// Reads all but the hits, which stay in the server. So do the filters and the sums.
class Reader {
 public:
  Reader(clickhouse::Connection& connection, Recall& recall, const StoreScope& scope, Parameters parameters)
      : connection_(connection), recall_(recall), scope_(scope), parameters_(std::move(parameters)) {
    parameters_["first"] = day_parameter(scope.days.first);
    parameters_["last"] = day_parameter(scope.days.last);
    parameters_["hosts"] = clickhouse::texts_parameter(scope.hosts);
  }

  void read_all() {
    snapshot = {in_scope(), parameters_};
    if (scope_.with_requests) signature = signature_of(snapshot, connection_);
    read_claims();
    query(fmt::format("SELECT toUInt16(day), network, sum(requests) FROM networks WHERE {} GROUP BY day, network",
                      in_period),
          [&](const Row& row) { recall_.add_network(row.day(0), row.text(1), row.count(2)); });
    query("SELECT DISTINCT peer, forwarded, crawler FROM relays WHERE batch GLOBAL IN (SELECT batch FROM batches)",
          [&](const Row& row) { recall_.add_relay(row.text(0), row.text(1), row.text(2)); });
    if (!scope_.with_requests) return;
    read_traffic();
    read_blocks();
    read_landings();
  }

  Snapshot snapshot;
  std::string signature;

 private:
  static constexpr std::string_view in_period =
      "day BETWEEN {first:Date} AND {last:Date} AND batch GLOBAL IN (SELECT batch FROM batches "
      "WHERE toUnixTimestamp64Micro(committed_at) <= {as_of:Int64} AND first_day <= {last:Date} AND last_day >= "
      "{first:Date})";

  std::string in_scope() const {
    return fmt::format("{}{}", in_period, scope_.hosts.empty() ? "" : " AND host IN {hosts:Array(String)}");
  }

  void query(const std::string& sql, const std::function<void(const Row&)>& take) {
    connection_.query(sql, parameters_, take);
  }

  // From a row's first five columns.
  SourceId source_in(const Row& row) {
    return recall_.source({row.text(0), row.text(1), row.text(2), row.count(3), row.text(4)});
  }

  void read_claims() {
    std::map<std::string, Recall::KeptRuling> rulings;
    const auto ruling = [&](std::string_view verdict, std::string_view reason, std::string_view evidence) {
      const auto [known, is_new] = rulings.try_emplace(fmt::format("{} {} {}", verdict, reason, evidence));
      if (is_new) known->second = recall_.ruling(verdict, reason, evidence);
      return known->second;
    };
    query(fmt::format(
              "SELECT crawler, product, address, log, pruned, toUInt16(day), total, verdict, reason, evidence, {}, {} "
              "FROM (SELECT day, crawler, product, address, log, pruned, sum(requests) AS total FROM sources "
              "WHERE {} GROUP BY ALL) AS s "
              "LEFT JOIN (SELECT * FROM latest_verdicts WHERE day BETWEEN {{first:Date}} AND {{last:Date}}) AS v "
              "USING (day, crawler, address, log) ORDER BY day",
              Snapshot::source_key, Snapshot::crawler_key, in_period),
          [&](const Row& row) {
            const SourceId source = source_in(row);
            if (scope_.with_requests) snapshot.sources[row.count(10)] = {row.count(11), source};
            recall_.add_claim(source, row.day(5), row.count(6),
                              row.text(4).empty() ? ruling(row.text(7), row.text(8), row.text(9))
                                                  : ruling(name_of(Verdict::fake), row.text(4), pruned_evidence),
                              0);
          });
  }

  void read_traffic() {
    // The others' names help to tell of a host that is not there.
    if (!scope_.hosts.empty())
      query("SELECT DISTINCT host FROM traffic", [&](const Row& row) { recall_.host(row.text(0)); });
    query(fmt::format("SELECT minute, host, status_class, sum(requests), sum(with_bytes), sum(with_micros), "
                      "sum(bytes), sum(micros) "
                      "FROM traffic WHERE {} GROUP BY host, minute, status_class ORDER BY host, minute",
                      in_scope()),
          [&](const Row& row) {
            recall_.add_traffic(row.number(0), recall_.host(row.text(1)), row.number(2),
                                {row.count(3), row.count(4), row.count(5), row.count(6), row.count(7)});
          });
  }

  void read_blocks() {
    query(fmt::format("SELECT crawler, product, address, log, pruned, host, toUnixTimestamp64Milli(time), status, rule "
                      "FROM blocks WHERE {}",
                      in_scope()),
          [&](const Row& row) {
            recall_.add_block(source_in(row), recall_.host(row.text(5)),
                              {.time = row.number(6), .status = row.number(7)}, row.text(8));
          });
  }

  void read_landings() {
    query(fmt::format("SELECT toUInt16(day), host, target, status, operator, kind, sum(visits) FROM landings WHERE {} "
                      "GROUP BY day, host, target, status, operator, kind",
                      in_scope()),
          [&](const Row& row) {
            if (const auto referrer = Recall::referrer(row.text(4), row.text(5))) {
              recall_.add_landing(row.day(0), recall_.host(row.text(1)), row.text(2), row.number(3), *referrer,
                                  row.count(6));
            }
          });
  }

  clickhouse::Connection& connection_;
  Recall& recall_;
  const StoreScope& scope_;
  Parameters parameters_;
};

// `rows` selects `crawler`, `verdict`, `host`, `target`, `status`, `bytes` and
// `day_number` of the scope's requests.
StoreSums sum_up_rows(std::string_view rows, clickhouse::Connection& connection, const Parameters& parameters) {
  const auto query = [&](const std::string& sql, auto take) { connection.query(sql, parameters, take); };
  StoreSums all;
  const auto sums_of = [&](const Row& row) -> CrawlerSums& {
    return all[{std::string(row.text(0)), std::string(row.text(1))}];
  };
  query(fmt::format("SELECT crawler, verdict, status, day_number, count(*), count(bytes), sum(bytes), "
                    "sum(instr(target, '?') > 0) "
                    "FROM ({}) GROUP BY crawler, verdict, status, day_number",
                    rows),
        [&](const Row& row) {
          CrawlerSums& sums = sums_of(row);
          sums.requests += row.count(4);
          sums.statuses[row.number(2)] += row.count(4);
          sums.days[Day{std::chrono::days{row.number(3)}}] += row.count(4);
          sums.with_bytes += row.count(5);
          sums.bytes += row.count(6);
          sums.with_query += row.count(7);
        });
  query(
      fmt::format(
          "SELECT crawler, verdict, host, path, total, urls FROM ("
          "SELECT *, sum(variants) OVER (PARTITION BY crawler, verdict) AS urls, "
          "row_number() OVER (PARTITION BY crawler, verdict ORDER BY total DESC, path, host) AS place FROM ("
          "SELECT crawler, verdict, host, substr(target, 1, instr(target || '?', '?') - 1) AS path, count(*) AS total, "
          "count(DISTINCT target) AS variants FROM ({}) WHERE target != '' GROUP BY crawler, verdict, host, path)) "
          "WHERE place <= {{top:UInt64}} ORDER BY place",
          rows),
      [&](const Row& row) {
        sums_of(row).distinct_urls = row.count(5);
        sums_of(row).top_paths.push_back({std::string(row.text(2)), std::string(row.text(3)), row.count(4)});
      });
  return all;
}

}  // namespace

Result<Recalled> ClickHouseStore::recall(const Catalogue& catalogue, const ScopeChooser& choose) {
  // A commit is stamped a moment before it shows, so one that belongs to the chosen moment can turn up between queries.
  constexpr int most_attempts = 5;
  constexpr std::string_view by_then = "toUnixTimestamp64Micro(committed_at) <= {as_of:Int64}";
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const Parameters moment{
        {"as_of", std::to_string(connection_.number("SELECT toUnixTimestamp64Micro(max(committed_at)) FROM commits"))}};
    const auto count_commits = [&] {
      return connection_.number(fmt::format("SELECT count() FROM commits WHERE {}", by_then), moment);
    };
    const int64_t commits = count_commits();
    const std::vector<StoredLog> logs = read_logs(by_then, "''", moment);
    Recall recall(catalogue, logs);
    const StoreScope scope = choose(logs);
    Reader reader(connection_, recall, scope, moment);
    reader.read_all();
    const bool steady = count_commits() == commits;
    if (const auto ended = connection_.end(); !ended) return failure(ended);
    if (!steady) continue;
    auto recalled = recall.finish(name());
    if (!recalled || !scope.with_requests) return recalled;
    recalled->open_server = [connection = connection_, snapshot = std::move(reader.snapshot),
                             signature = reader.signature](Ledger& ledger, const Verdicts& verdicts) {
      return open_sum_server(connection, snapshot, signature, ledger, verdicts);
    };
    return recalled;
  }
  return failure("{} kept changing while it was read; run again", name());
}

Result<StoreSums> ClickHouseStore::sum_up(const SumScope& scope) {
  constexpr std::string_view rows =
      "SELECT crawler, if(pruned != '', 'fake', kept) AS verdict, host, target, status, bytes, toUInt16(day) AS "
      "day_number FROM ("
      "SELECT * FROM hits WHERE day BETWEEN {first:Date} AND {last:Date} "
      "AND toUnixTimestamp64Milli(time) >= {since:Int64} AND toUnixTimestamp64Milli(time) < {until:Int64} "
      "AND batch GLOBAL IN (SELECT batch FROM batches) "
      "AND (empty({hosts:Array(String)}) OR has({hosts:Array(String)}, host)) "
      "AND (empty({crawlers:Array(String)}) OR has({crawlers:Array(String)}, crawler)) "
      "AND (empty({statuses:Array(UInt16)}) OR has({statuses:Array(UInt16)}, status))) AS h "
      "LEFT JOIN (SELECT day, crawler, address, log, verdict AS kept FROM latest_verdicts "
      "WHERE day BETWEEN {first:Date} AND {last:Date}) AS v USING (day, crawler, address, log) "
      "WHERE empty({verdicts:Array(String)}) OR has({verdicts:Array(String)}, verdict)";
  const Parameters parameters{{"first", format_day(utc_day(scope.since))},
                              {"last", format_day(utc_day(scope.until))},
                              {"since", std::to_string(scope.since.time_since_epoch().count())},
                              {"until", std::to_string(scope.until.time_since_epoch().count())},
                              {"hosts", clickhouse::texts_parameter(scope.hosts)},
                              {"crawlers", clickhouse::texts_parameter(scope.crawlers)},
                              {"verdicts", clickhouse::texts_parameter(scope.verdicts)},
                              {"statuses", clickhouse::numbers_parameter(scope.statuses)},
                              {"top", std::to_string(scope.top)}};
  return connection_.end_with(sum_up_rows(rows, connection_, parameters));
}

}  // namespace crawlsight
