#include "logs/w3c_log.h"

#include <vector>

#include "logs/escapes.h"
#include "logs/line_run.h"
#include "logs/plain_row.h"
#include "logs/stamp_reader.h"
#include "logs/w3c_vectors.h"

namespace crawlsight {
namespace {

using Writer = W3cHeader::Writer;
constexpr uint32_t absent = W3cHeader::absent;

// Handles what PlainRow cannot: quoted values, runs of blanks, and blanks inside tab-separated values.
void split_loosely(const Line& line, std::vector<std::string_view>& values, Scratch& scratch) {
  const std::string_view text = line.text;
  const char separator = trim(text).contains('\t') ? '\t' : ' ';
  values.clear();
  for (size_t at = 0; at < text.size(); ++at) {
    size_t end = std::min(text.find(separator, at), text.size());
    if (text[at] != '"') {
      if (end > at || separator == '\t') values.push_back(trim(text.substr(at, end - at)));
      at = end;
      continue;
    }
    std::string& value = scratch.next();
    for (++at; (end = text.find('"', at)) != std::string_view::npos; at = end + 1) {
      value += text.substr(at, end - at);
      if (end + 1 == text.size() || text[end + 1] == separator) break;
      value += '"';
      if (text[end + 1] == '"') ++end;
    }
    if (end == std::string_view::npos) return values.clear();
    // Numbers are read a word at a time.
    value.append(chunk_padding, '\0');
    values.emplace_back(value.data(), value.size() - chunk_padding);
    at = end + 1;
  }
}

class W3cParser final : public LineParser {
 public:
  W3cParser(W3cHeader header, const Zone& local_zone)
      : header_(std::move(header)), flaw_(header_.flaw()), local_stamps_(local_zone) {}

  Parsed parse(const Line& line, Request& request, Scratch& scratch) override {
    if (line.mark_count() + 1 == header_.column_count && flaw_ == nullptr && line.text[0] != '#') [[likely]] {
      if (read(PlainRow(line), request, scratch).kind == Parsed::request && !is_quoted(request)) [[likely]] {
        request.agent_has_plus_for_blank = header_.writer != Writer::cloudfront;
        return {};
      }
    }
    return parse_any(line, request, scratch);
  }

  RunOutcome parse_run(const LineRun& run) override {
    return turns_.read(run, *this, [&](Lines lines, std::span<Request> room) {
      const auto& day = stamps().iso_day();
      return day && flaw_ == nullptr ? read_plainest_w3c(lines, room, header_, *day) : 0;
    });
  }

 private:
  [[gnu::noinline]] Parsed parse_any(Line line, Request& request, Scratch& scratch) {
    if (line.text.starts_with('#')) {
      header_.read(trim(line.text));
      flaw_ = header_.flaw();
      return {Parsed::skipped};
    }
    if (flaw_ != nullptr) return Parsed::reject(flaw_);
    split_loosely(line, values_, scratch);
    if (values_.size() != header_.column_count) {
      cause_ = fmt::format("it has {} values where #Fields: names {}", values_.size(), header_.column_count);
      return Parsed::reject(cause_.c_str());
    }
    const Parsed parsed = read(values_, request = {}, scratch);
    request.agent_has_plus_for_blank = header_.writer != Writer::cloudfront && !request.agent.contains(' ');
    return parsed;
  }

  StampReader& stamps() { return header_.local_clock ? local_stamps_ : utc_stamps_; }

  // An empty value still points at a byte, and looking at it spares a branch that could not be predicted.
  static bool opens_with(std::string_view value, char c) { return *value.data() == c; }

  static bool is_quoted(const Request& request) {
    return opens_with(request.agent, '"') || opens_with(request.referrer, '"') || opens_with(request.query, '"') ||
           opens_with(request.host, '"') || opens_with(request.forwarded_for, '"');
  }

  // Checks the shape of every value that has one, so that a row of another layout is not read under this header.
  [[gnu::flatten]] Parsed read(const auto& row, Request& request, Scratch& scratch) {
    const W3cHeader::Columns& at = header_.columns;
    const auto text = [&](uint32_t column) {
      return column == absent ? std::string_view("") : unless_hyphen_padded(row[column]);
    };
    const auto time =
        stamps().read(at.date == absent ? std::string_view(header_.start_date) : row[at.date], row[at.time]);
    if (!time) return Parsed::reject("its date and time cannot be read; dates are written 2026-03-10");
    request.time = *time;
    request.peer = text(at.peer);
    if (!request.peer.empty() && !could_be_peer(request.peer)) return Parsed::reject("c-ip holds no address");
    request.method = text(at.method);
    if (!request.method.empty() && !is_letter(request.method[0])) return Parsed::reject("cs-method holds no method");
    request.host = text(at.host);
    request.set_uri(text(at.uri));
    if (!request.uri.empty() && request.uri[0] != '/' && request.uri[0] != '?' && request.uri != "*") {
      return Parsed::reject("cs-uri-stem holds no path");
    }
    request.query = text(at.query);
    request.forwarded_for = text(at.forwarded_for);
    request.referrer = text(at.referrer);
    request.agent = text(at.agent);
    undo_writers_habits(request, scratch);
    return read_numbers(text(at.status), text(at.bytes), text(at.duration), request);
  }

  Parsed read_numbers(std::string_view status, std::string_view bytes, std::string_view duration, Request& request) {
    const auto code = status.empty() ? 0 : parse_status(status);
    if (!code) return Parsed::reject("sc-status holds no status");
    request.status = *code;
    if (!bytes.empty()) {
      const auto [size, digits] = leading_count(bytes.data());
      if (digits != bytes.size()) return Parsed::reject("sc-bytes holds no number");
      request.bytes = size;
    }
    if (duration.empty()) return {};
    const bool seconds = header_.writer == Writer::cloudfront;
    constexpr int64_t malformed = -2;
    const auto [whole, digits] = leading_count(duration.data());
    const int64_t micros =
        digits == duration.size() && !seconds
            ? whole * 1000
            : parse_micros(duration, seconds ? TimeUnit::seconds : TimeUnit::millis).value_or(malformed);
    if (micros == malformed) return Parsed::reject("time-taken holds no number");
    if (header_.knows_unit_of_duration()) request.micros = micros;
    return {};
  }

  void undo_writers_habits(Request& request, Scratch& scratch) const {
    request.query = bare_query(request.query);
    if (header_.writer == Writer::cloudfront) undo_percent_encoding(request, scratch);
  }

  [[gnu::noinline]] static void undo_percent_encoding(Request& request, Scratch& scratch) {
    for (std::string_view* text : {&request.uri, &request.query, &request.referrer, &request.forwarded_for}) {
      *text = percent_decoded(*text, scratch);
    }
    request.agent = percent_decoded_agent(request.agent, scratch);
  }

  W3cHeader header_;
  const char* flaw_;
  StampReader utc_stamps_{Zone()};
  StampReader local_stamps_;
  std::vector<std::string_view> values_;
  std::string cause_;
  Turns turns_;
};

class W3cFormat final : public Format {
 public:
  W3cFormat(W3cHeader header, Zone local_zone) : header_(std::move(header)), local_zone_(std::move(local_zone)) {}

  std::string name() const override {
    constexpr std::array names{"w3c", "iis", "aspnetcore", "cloudfront"};
    return names.at(static_cast<size_t>(header_.writer));
  }

  Delimiters delimiters() const override { return {' ', '\t'}; }
  std::unique_ptr<LineParser> make_parser() const override { return std::make_unique<W3cParser>(header_, local_zone_); }

  std::shared_ptr<const Format> after(std::string_view chunk) const override {
    std::shared_ptr<W3cFormat> changed;
    for (size_t at = 0; (at = chunk.find('#', at)) != std::string_view::npos;) {
      const size_t start = chunk.rfind('\n', at) + 1;
      at = chunk.find('\n', at);
      const std::string_view directive = w3c_directive(chunk.substr(start, at - start));
      if (directive.empty()) continue;
      if (!changed) changed = std::make_shared<W3cFormat>(*this);
      changed->header_.read(directive);
    }
    return changed;
  }

 private:
  W3cHeader header_;
  Zone local_zone_;
};

}  // namespace

std::shared_ptr<const Format> w3c_format(const FormatOptions& options, W3cHeader header) {
  return std::make_shared<W3cFormat>(std::move(header), options.log_zone);
}

}  // namespace crawlsight
