#include "store/clickhouse.h"

#include <fmt/ranges.h>
#include <isa-l/igzip_lib.h>

#include "core/hash.h"
#include "core/text.h"
#include "core/wording.h"
#include "net/url.h"

namespace crawlsight::clickhouse {
namespace {

// A prune rewrites months of rows.
constexpr std::chrono::hours time_limit{1};

void append_escaped(std::string& out, std::string_view text, bool quoted) {
  for (const char c : text) {
    if (c == '\\' || c == '\t' || c == '\n' || c == '\r' || (quoted && c == '\'')) [[unlikely]] {
      out += '\\';
      out += c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    } else {
      out += c;
    }
  }
}

char unescaped(char letter) {
  constexpr std::string_view letters = "bfrnt0";
  const size_t at = letters.find(letter);
  return at == std::string_view::npos ? letter : "\b\f\r\n\t"[at];
}

void append_argument(std::string& url, std::string_view name, std::string_view value) {
  url.append("&").append(name).append("=");
  for (const char c : value) {
    if (is_letter(c) || is_digit(c)) {
      url += c;
    } else {
      append_percent_escape(url, c);
    }
  }
}

std::string gzipped(std::string_view text) {
  constexpr size_t header_room = 1024;
  std::string packed(text.size() + text.size() / 8 + header_room, '\0');
  std::vector<uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = static_cast<uint32_t>(tables.size());
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  stream->avail_in = static_cast<uint32_t>(text.size());
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = static_cast<uint32_t>(packed.size());
  stream->end_of_stream = 1;
  packed.resize(isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0);
  return packed;
}

HttpRequest as_form(std::span<const GivenTable> tables) {
  // The hash is keyed anew in each run, so no row can hold this.
  const std::string boundary = fmt::format("crawlsight{:016x}", hash_of("boundary"));
  HttpRequest request{.headers = {{"Content-Type", "multipart/form-data; boundary=" + boundary}}};
  for (const GivenTable& table : tables) {
    request.body +=
        fmt::format("--{0}\r\nContent-Disposition: form-data; name=\"{1}\"; filename=\"{1}\"\r\n\r\n{2}\r\n", boundary,
                    table.name, table.rows);
  }
  request.body += fmt::format("--{}--\r\n", boundary);
  return request;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; });
}

}  // namespace

std::string text_parameter(std::string_view text) {
  std::string value;
  append_escaped(value, text, false);
  return value;
}

std::string texts_parameter(std::span<const std::string> texts) {
  std::string value;
  for (const std::string& text : texts) {
    value += value.empty() ? "'" : ",'";
    append_escaped(value, text, true);
    value += '\'';
  }
  return "[" + value + "]";
}

int64_t Row::number(size_t column, int64_t if_null) const {
  return parse_number<int64_t>(text(column)).value_or(if_null);
}
uint64_t Row::count(size_t column) const { return parse_number<uint64_t>(text(column)).value_or(0); }

void Row::read(std::span<char> line) {
  cells_.clear();
  char* start = line.data();
  char* out = start;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\t') {
      cells_.emplace_back(std::exchange(start, out), out);
    } else if (line[at] != '\\' || at + 1 == line.size()) {
      *out++ = line[at];
    } else if (line[++at] != 'N') {
      *out++ = unescaped(line[at]);
    }
  }
  cells_.emplace_back(start, out);
}

Result<Server> Server::parse(std::string_view place) {
  constexpr std::string_view form = "clickhouse://[USER@]HOST[:PORT]/DATABASE, or clickhouses:// for TLS";
  const std::string scheme = lower_case(place.substr(0, place.find("://")));
  if (scheme != "clickhouse" && scheme != "clickhouses") return failure("--store takes a file, or {}", form);
  std::string_view rest = place.substr(scheme.size() + 3);
  Server server{.user = "default"};
  const size_t at = rest.rfind('@');
  if ((at != std::string_view::npos && rest.substr(0, at).contains(':')) || lower_case(rest).contains("password=")) {
    return failure(
        "--store must hold no password, since others can read command lines; set CRAWLSIGHT_CLICKHOUSE_PASSWORD or "
        "CRAWLSIGHT_CLICKHOUSE_PASSWORD_FILE");
  }
  if (at != std::string_view::npos) {
    server.user.clear();
    append_percent_decoded(server.user, rest.substr(0, at));
    rest.remove_prefix(at + 1);
  }
  std::string authority(rest.substr(0, rest.find('/')));
  server.database = trim(rest.substr(authority.size()), "/");
  if (authority.empty() || authority.find_first_of("?# ") != std::string::npos || !is_plain_name(server.database)) {
    return failure("--store takes {}; a database's name is letters, digits, _ and -", form);
  }
  const bool tls = scheme == "clickhouses";
  if (authority.ends_with(']') || !authority.contains(':')) authority += tls ? ":8443" : ":8123";
  server.url = fmt::format("{}://{}/", tls ? "https" : "http", authority);
  server.shown = fmt::format("{}://{}/{}", scheme, authority, server.database);
  return server;
}

void Connection::send(HttpRequest request, const Parameters& settings, const Parameters& parameters) {
  if (failed()) return;
  // Otherwise a fault in mid-answer would follow a status of 200.
  request.url = server_.url + "?wait_end_of_query=1";
  for (const auto& [name, value] : settings) append_argument(request.url, name, value);
  for (const auto& [name, value] : parameters) append_argument(request.url, "param_" + name, value);
  request.method = "POST";
  if (std::ranges::count(request.headers, "Content-Type", &HttpHeader::name) == 0)
    request.headers.push_back({"Content-Type", "text/plain"});
  request.headers.push_back({"X-ClickHouse-User", server_.user});
  if (!password_.empty()) request.headers.push_back({"X-ClickHouse-Key", password_});
  request.redirect_limit = 0;
  request.time_limit = time_limit;
  request.size_limit = request.sink ? SIZE_MAX : request.size_limit;
  const auto response = http_.fetch(request);
  if (!response) {
    fail(fmt::format("cannot reach {}: {}", server_.shown, response.error()));
    return;
  }
  error_code_ = parse_number<int>(response->header("X-ClickHouse-Exception-Code").value_or("")).value_or(0);
  if (response->succeeded() && error_code_ == 0) return;
  constexpr size_t most_shown = 400;
  std::string said(trim(response->body.substr(0, response->body.find('\n'))));
  if (!password_.empty() && said.contains(password_)) said = "(withheld, since it holds the password)";
  fail(fmt::format("{} answered {}: {}", server_.shown, response->status, excerpt(said, most_shown)));
}

void Connection::query(std::string_view sql, const Parameters& parameters, const std::function<void(const Row&)>& take,
                       std::span<const GivenTable> tables) {
  std::string open;
  Row row;
  const auto take_piece = [&](std::string_view piece) {
    open += piece;
    size_t start = 0;
    for (size_t end = 0; (end = open.find('\n', start)) != std::string::npos; start = end + 1) {
      row.read(std::span(open).subspan(start, end - start));
      take(row);
    }
    open.erase(0, start);
    return true;
  };
  Parameters settings{{"database", server_.database}};
  HttpRequest request{.body = fmt::format("{} FORMAT TabSeparated", sql)};
  if (!tables.empty()) {
    settings["query"] = std::exchange(request, as_form(tables)).body;
    for (const GivenTable& table : tables) settings[table.name + "_structure"] = table.columns;
  }
  request.sink = take_piece;
  send(std::move(request), settings, parameters);
  if (!failed() && !open.empty()) fail(fmt::format("the answer of {} broke off", server_.shown));
}

int64_t Connection::number(std::string_view sql, const Parameters& parameters) {
  int64_t found = 0;
  query(sql, parameters, [&](const Row& row) { found = row.number(0); });
  return found;
}

void Connection::run(std::string_view sql, const Parameters& parameters) {
  send({.body = std::string(sql)}, {{"database", server_.database}}, parameters);
}

void Connection::create_database() {
  send({.body = "CREATE DATABASE IF NOT EXISTS {name:Identifier}"}, {}, {{"name", server_.database}});
}

void Connection::insert(std::string_view into, std::string_view rows, std::string_view token) {
  if (failed()) return;
  // A commit may be sent only once its rows are really there.
  Parameters settings{{"database", server_.database},
                      {"query", fmt::format("INSERT INTO {} FORMAT TabSeparated", into)},
                      {"async_insert", "0"},
                      {"distributed_foreground_insert", "1"},
                      {"max_partitions_per_insert_block", "0"}};
  if (!token.empty())
    settings.insert({{"insert_deduplicate", "1"}, {"insert_deduplication_token", std::string(token)}});
  HttpRequest request{.headers = {{"Content-Encoding", "gzip"}}, .body = gzipped(rows)};
  if (request.body.empty()) request = {.body = std::string(rows)};
  send(std::move(request), settings, {});
}

Result<void> Connection::end() {
  error_code_ = 0;
  return take_failure();
}

void Inserter::append(std::string_view text) { append_escaped(rows_, text, false); }

void Inserter::append(const SourceName& source) {
  for (const std::string_view text : {source.crawler, source.product, std::string_view(source.address)}) {
    append(text);
    rows_ += '\t';
  }
  append(source.log);
}

void Inserter::append(Day day) {
  if (std::exchange(last_day_, day) != day) last_date_ = format_day(day);
  rows_ += last_date_;
}

void Inserter::append(Instant time) {
  append(utc_day(time));
  const std::chrono::hh_mm_ss clock(time - utc_day(time));
  fmt::format_to(std::back_inserter(rows_), " {:02}:{:02}:{:02}.{:03}", clock.hours().count(), clock.minutes().count(),
                 clock.seconds().count(), clock.subseconds().count());
}

void Inserter::append(std::optional<int64_t> number) { rows_ += number ? std::to_string(*number) : "\\N"; }

void Inserter::flush() {
  if (!rows_.empty()) connection_.insert(into_, rows_, token_);
  rows_.clear();
}

}  // namespace crawlsight::clickhouse
