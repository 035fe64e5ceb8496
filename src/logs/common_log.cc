#include "logs/common_log.h"

#include "logs/combined_vectors.h"
#include "logs/common_log_margins.h"
#include "logs/escapes.h"
#include "logs/line_run.h"
#include "logs/stamp_reader.h"
#include "logs/values.h"
#include "net/url.h"

namespace crawlsight {
namespace {

constexpr size_t none = std::string_view::npos;

[[gnu::noinline]] std::string_view unescaped(std::string_view value, Scratch& scratch) {
  std::string& plain = scratch.next();
  append_unescaped(plain, value);
  return plain;
}

// Walks the quotes and backslashes of one line.
class Quotes {
 public:
  Quotes(const Line& line, Scratch& scratch) : line_(line), text_(line.text), scratch_(scratch) {}

  // Moves past the quote that opens the request: the first that follows a bracket. A user name may hold others.
  size_t open_request() {
    while (next_ < line_.mark_count()) {
      const size_t at = line_.mark(next_++);
      if (at >= 2 && text_[at] == '"' && text_[at - 1] == ' ' && text_[at - 2] == ']') return at;
    }
    return none;
  }

  bool has_left(size_t marks) const { return next_ + marks <= line_.mark_count(); }

  // Moves past ` "` if that stands at `at`.
  bool open(size_t at) {
    if (next_ == line_.mark_count() || line_.mark(next_) != at + 1 || text_[at + 1] != '"') return false;
    ++next_;
    return true;
  }

  // Reads from `at` to the closing quote, and leaves `at` after it. Some servers escape nothing, so a quote closes
  // only where `can_follow` accepts the position after it. False if none does.
  [[gnu::always_inline]] bool close(size_t& at, std::string_view& value, auto can_follow) {
    bool escapes = false;
    while (next_ < line_.mark_count()) {
      const size_t mark = line_.mark(next_++);
      if (text_[mark] == '\\') [[unlikely]] {
        escapes = true;
        if (next_ < line_.mark_count() && line_.mark(next_) == mark + 1) ++next_;
      } else if (can_follow(mark + 1)) {
        value = {text_.data() + at, mark - at};
        if (escapes) [[unlikely]]
          value = unescaped(value, scratch_);
        at = mark + 1;
        return true;
      }
    }
    return false;
  }

 private:
  const Line line_;
  std::string_view text_;
  Scratch& scratch_;
  size_t next_ = 0;
};

class CommonLogParser final : public LineParser {
 public:
  CommonLogParser(const Zone& zone, bool shortcut) : stamps_(zone), shortcut_(shortcut) {}

  Parsed parse(const Line& line, Request& request, Scratch& scratch) override {
    return shortcut_ && read_usual(line, request) ? Parsed{} : parse_any(line, request, scratch);
  }

  RunOutcome parse_run(const LineRun& run) override {
    return turns_.read(run, *this, [&](Lines lines, std::span<Request> room) {
      const auto& day = stamps_.common_day();
      return day ? read_plainest_combined(lines, room, *day) : 0;
    });
  }

  bool looks_cut(const Line& line, bool others_have_agents) const override {
    return others_have_agents && line.mark_count() < quotes_up_to_agent;
  }

 private:
  static constexpr size_t quotes_up_to_agent = 6;

  // The combined format at its plainest: no user, no escapes, a status and a size. Anything else it declines,
  // leaving the request untouched.
  [[gnu::flatten]] bool read_usual(const Line& line, Request& request) {
    constexpr size_t peer_to_time = 6;
    constexpr size_t peer_to_request = peer_to_time + StampReader::common_size + 2;
    if (line.mark_count() < quotes_up_to_agent || line.mark(0) <= peer_to_request) return false;
    const char* const text = line.text.data();
    const auto stands = [text](size_t at, const auto& part) { return stands_at(text + at, part); };
    const auto between = [&](size_t mark) {
      return std::string_view(text + line.mark(mark) + 1, text + line.mark(mark + 1));
    };
    const std::string_view peer(text, line.mark(0) - peer_to_request);
    const size_t status_at = line.mark(1) + 2;
    const size_t end = line.mark(5) + 1;
    const auto [size, digits] = leading_count(text + status_at + 4);
    const auto digit = [&](size_t at) { return static_cast<uint8_t>(text[status_at + at] ^ '0'); };
    if (!stands(peer.size(), " - - [") || !stands(line.mark(0) - 2, "] \"") || !stands(status_at - 2, "\" ") ||
        digit(0) == 0 || digit(0) > 9 || digit(1) > 9 || digit(2) > 9 || text[status_at + 3] != ' ' || digits == 0 ||
        status_at + 5 + digits != line.mark(2) || !stands(line.mark(2) - 1, " \"") || !stands(line.mark(3), "\" \"") ||
        text[end - 1] != '"' || (end < line.text.size() && text[end] != ' ') || !is_one_word(peer) ||
        !could_be_peer(peer)) {
      return false;
    }
    const auto time = stamps_.read({text + peer.size() + peer_to_time, StampReader::common_size});
    if (!time) return false;
    request.time = *time;
    request.peer = unless_hyphen(peer);
    request.set_request_line(between(0));
    request.status = static_cast<uint16_t>(digit(0) * 100 + digit(1) * 10 + digit(2));
    request.bytes = size;
    request.referrer = unless_hyphen_padded(between(2));
    request.agent = unless_hyphen(between(4));
    if (end < line.text.size()) read_after_agent(line.text.substr(end + 1), request);
    return true;
  }

  [[gnu::noinline]] Parsed parse_any(Line line, Request& request, Scratch& scratch) {
    const std::string_view text = line.text;
    Quotes quotes(line, scratch);
    const size_t open = quotes.open_request();
    if (open == none) {
      return text.starts_with('#') ? Parsed{Parsed::skipped} : Parsed::reject("it has no [time] \"request\" part");
    }
    const size_t bracket = opening_bracket(text, open - 2);
    if (bracket == none) return Parsed::reject("its time has no opening bracket");
    const auto time = stamps_.read({&text[bracket + 1], open - 3 - bracket});
    if (!time) return Parsed::reject("its time cannot be read");
    request.time = *time;
    if (!read_before_time({text.data(), bracket}, request)) return Parsed::reject("it does not open with an address");

    size_t at = open + 1;
    std::string_view request_line;
    const bool closed = quotes.close(at, request_line, [&](size_t after) {
      return after + 1 < text.size() && text[after] == ' ' && (is_digit(text[after + 1]) || text[after + 1] == '-');
    });
    if (!closed) return Parsed::reject("no status follows its request");
    request.set_request_line(request_line);
    if (request.method.empty()) read_host_before_request(request_line, request);
    if (const char* cause = read_status_and_size(line, at, request)) return Parsed::reject(cause);
    return read_headers(text, at, quotes, request);
  }

  static size_t opening_bracket(std::string_view text, size_t closing) {
    const size_t usual = closing - StampReader::common_size - 1;
    return usual < closing && text[usual] == '[' ? usual : text.rfind('[', closing);
  }

  // `at` is on the blank before the status, and is left after the size.
  static const char* read_status_and_size(const Line& line, size_t& at, Request& request) {
    const std::string_view text = line.text;
    const bool usual = at + 4 < text.size() && text[at + 4] == ' ' && text[at + 2] != ' ';
    const size_t status_end = usual ? at + 4 : std::min(text.find(' ', at + 1), text.size());
    const auto status = parse_status({&text[at + 1], status_end - at - 1});
    if (!status) return "its status is not three digits";
    if (status_end == text.size()) return "it ends before the size";
    request.status = *status;
    at = status_end;
    if (text.substr(at).starts_with(" \"")) return nullptr;

    const auto [size, digits] = leading_count(text.data() + at + 1);
    const size_t size_end = at + 1 + (digits == 0 && text.substr(at).starts_with(" -") ? 1 : digits);
    if (size_end == at + 1 || (size_end < text.size() && text[size_end] != ' ')) return "its size is not a number";
    request.bytes = size;
    at = size_end;
    return nullptr;
  }

  [[gnu::always_inline]] static Parsed read_headers(std::string_view text, size_t at, Quotes& quotes,
                                                    Request& request) {
    const auto ends_field = [&](size_t after) { return after == text.size() || text[after] == ' '; };
    // Owners like to put a timer or two after the size.
    if (quotes.has_left(4)) at = std::min(text.find_first_not_of(" -.,0123456789", at), text.size()) - 1;
    if (!quotes.open(at)) return {};
    std::string_view first;
    at += 2;
    if (!quotes.close(at, first, ends_field)) return Parsed::reject("it is cut off inside the referrer");
    if (!quotes.open(at)) {
      // A lone header is whichever it looks like.
      (split_absolute_url(first) ? request.referrer : request.agent) = unless_hyphen(first);
      return {};
    }
    std::string_view second;
    at += 2;
    if (!quotes.close(at, second, ends_field)) return Parsed::reject("it is cut off inside the user agent");
    request.referrer = unless_hyphen(first);
    request.agent = unless_hyphen(second);
    if (at < text.size()) read_after_agent(text.substr(at + 1), request);
    return {};
  }

  StampReader stamps_;
  bool shortcut_;
  Turns turns_;
};

class CommonLogFormat final : public Format {
 public:
  explicit CommonLogFormat(Zone zone) : zone_(std::move(zone)) {}

  std::string name() const override { return "combined"; }
  Delimiters delimiters() const override { return {'"', '\\'}; }
  std::unique_ptr<LineParser> make_parser() const override { return std::make_unique<CommonLogParser>(zone_, true); }

 private:
  Zone zone_;
};

}  // namespace

std::unique_ptr<LineParser> plain_common_log_parser() { return std::make_unique<CommonLogParser>(Zone(), false); }

std::shared_ptr<const Format> common_log_format(const FormatOptions& options) {
  return std::make_shared<CommonLogFormat>(options.log_zone);
}

}  // namespace crawlsight
