// ClickHouse's HTTP interface. Values travel as parameters or as rows of data, never inside the SQL.
#pragma once

#include <fmt/ranges.h>

#include <concepts>
#include <functional>
#include <map>

#include "store/sticky_failure.h"
#include "store/store.h"

namespace crawlsight::clickhouse {

// By name; each value is spelled by one of the functions below.
using Parameters = std::map<std::string, std::string>;

std::string text_parameter(std::string_view text);
std::string texts_parameter(std::span<const std::string> texts);
std::string numbers_parameter(const auto& numbers) { return fmt::format("[{}]", fmt::join(numbers, ",")); }

// Rows that travel with a query, where they are too many for a parameter.
struct GivenTable {
  std::string name;
  std::string columns;  // With their types.
  std::string rows;     // As TabSeparated.
};

// Its text is good until the next row.
class Row {
 public:
  std::string_view text(size_t column) const { return column < cells_.size() ? cells_[column] : ""; }
  int64_t number(size_t column, int64_t if_null = 0) const;
  uint64_t count(size_t column) const;
  Instant time(size_t column) const { return Instant{Millis{number(column)}}; }
  DayNumber day(size_t column) const { return static_cast<DayNumber>(number(column)); }

  // Takes a line of TabSeparated, whose escapes it undoes in place.
  void read(std::span<char> line);

 private:
  std::vector<std::string_view> cells_;
};

struct Server {
  std::string url;  // http or https.
  std::string database;
  std::string user;
  std::string shown;

  // clickhouse://[USER@]HOST[:PORT]/DATABASE, or clickhouses:// for TLS. No failure repeats the text.
  static Result<Server> parse(std::string_view place);
};

class Connection final : public StickyFailure {
 public:
  Connection(Server server, std::string password, HttpClient http)
      : server_(std::move(server)), password_(std::move(password)), http_(std::move(http)) {}

  const Server& server() const { return server_; }

  void query(std::string_view sql, const Parameters& parameters, const std::function<void(const Row&)>& take,
             std::span<const GivenTable> tables = {});
  int64_t number(std::string_view sql, const Parameters& parameters = {});
  void run(std::string_view sql, const Parameters& parameters = {});
  void create_database();

  // Of inserts into one table with the same `token`, the server keeps only the first.
  void insert(std::string_view into, std::string_view rows, std::string_view token = "");

  int error_code() const { return error_code_; }  // ClickHouse's own; 0 if it gave none.
  Result<void> end() override;

 private:
  void send(HttpRequest request, const Parameters& settings, const Parameters& parameters);

  Server server_;
  std::string password_;
  HttpClient http_;
  int error_code_ = 0;
};

// Gathers rows as TabSeparated, and sends them in pieces of a bounded size.
class Inserter {
 public:
  // `into` is a table and its columns.
  Inserter(Connection& connection, std::string into, std::string token = "")
      : connection_(connection), into_(std::move(into)), token_(std::move(token)) {}
  Inserter(const Inserter&) = delete;
  Inserter& operator=(const Inserter&) = delete;
  ~Inserter() { flush(); }

  void add(const auto&... cells) {
    ((append(cells), rows_ += '\t'), ...);
    rows_.back() = '\n';
    if (rows_.size() >= piece_size) flush();
  }

 private:
  // ClickHouse wants few and large inserts.
  static constexpr size_t piece_size = 32 << 20;

  void append(std::string_view text);
  void append(const SourceName& source);  // Four columns.
  void append(Instant time);
  void append(Day day);
  void append(std::optional<int64_t> number);
  void append(std::integral auto number) { rows_ += std::to_string(number); }
  void flush();

  Connection& connection_;
  std::string into_;
  std::string token_;
  std::string rows_;
  Day last_day_{};
  std::string last_date_ = "1970-01-01";
};

}  // namespace crawlsight::clickhouse
