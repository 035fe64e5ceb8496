#include "render/events.h"

#include "core/turnstile.h"
#include "ledger/client.h"
#include "net/url.h"

namespace crawlsight {
namespace {

constexpr auto columns =
    std::to_array<std::string_view>({"time", "client", "host", "method", "path", "query", "status", "bytes",
                                     "duration_ms", "referrer", "agent", "crawler", "verdict", "reason", "product"});

class EventSink final : public RequestSink {
 public:
  EventSink(const EventSettings& settings, Turnstile& output, const std::function<void(std::string_view)>& emit)
      : settings_(settings),
        output_(output),
        emit_(emit),
        agents_(settings.matcher, products_),
        writer_(settings.style, columns),
        host_(settings.default_host) {}

  void take(const Batch& batch, Place place) override {
    const std::span<const Claimed> claimed = agents_.identify(batch);
    for (size_t i = 0; i < claimed.size(); ++i) {
      if (claimed[i].is_bot() || settings_.all_clients) write(batch.requests[i], claimed[i], place);
    }
  }

  void end_chunk(uint64_t ticket) override {
    const Turnstile::Turn turn(output_, ticket);
    emit_(writer_.rows());
    writer_.clear();
  }

 private:
  void write(const Request& request, Claimed claimed, Place place) {
    if (request.host != logged_host_) {
      logged_host_ = request.host;
      host_ = request.host.empty() ? settings_.default_host : normal_host(request.host);
    }
    const Target target = request.target();
    if (!passes(request, target)) return;
    const bool shows_client = settings_.all_clients || claimed.crawler() != other_bot;
    const std::optional<Address> client = shows_client ? client_of(request, settings_.proxies) : std::nullopt;
    const Filter& filter = settings_.filter;
    if (!claimed.is_bot()) {
      if (!filter.crawlers.empty() || !filter.verdicts.empty()) return;
      write_request(request, target, client);
      for (int column = 0; column < 4; ++column) writer_.null();
      return;
    }
    const auto [verdict, reason] =
        settings_.verdicts.judge(source_key(claimed, client, place), day_number_of(request.time));
    if (!filter.passes_claim(claimed.crawler(), verdict)) return;
    write_request(request, target, client);
    writer_.text(settings_.catalogue[claimed.crawler()].id);
    writer_.word(name_of(verdict));
    writer_.word(name_of(reason));
    writer_.text_or_null(products_[claimed.product()]);
  }

  bool passes(const Request& request, const Target& target) {
    const Filter& filter = settings_.filter;
    if (!filter.passes_time(request.time) || !filter.passes_host(host_) || !filter.passes_status(request.status)) {
      return false;
    }
    return filter.urls.empty() || filter.passes_url(normal_form(target, room_));
  }

  void write_request(const Request& request, const Target& target, std::optional<Address> client) {
    writer_.time(request.time);
    if (!client) {
      writer_.null();
    } else {
      // A dotted quad has only one spelling, so the log's will do.
      const bool as_logged = client->is_v4() && request.forwarded_for.empty() && !request.peer.contains(':');
      writer_.word(as_logged ? request.peer : std::string_view(room_ = client->to_string()));
    }
    writer_.text_or_null(host_);
    writer_.text_or_null(request.method);
    writer_.text_or_null(as_sent(target.path));
    target.has_query ? writer_.text(as_sent(target.query)) : writer_.null();
    writer_.number(request.status == 0 ? Request::unknown : request.status);
    writer_.number(request.bytes);
    writer_.thousandths(request.micros);
    writer_.text_or_null(request.referrer);
    writer_.text_or_null(request.plain_agent(room_));
  }

  // With the bytes that cannot stand in a request line percent-encoded.
  std::string_view as_sent(std::string_view text) {
    if (is_normal_form(text)) return text;
    room_.clear();
    for (const char c : text) c > ' ' && c < 0x7F ? room_.push_back(c) : append_percent_escape(room_, c);
    return room_;
  }

  const EventSettings& settings_;
  Turnstile& output_;
  const std::function<void(std::string_view)>& emit_;
  Names products_;
  AgentCache agents_;
  RowWriter writer_;
  std::string logged_host_;
  std::string host_;
  std::string room_;
};

}  // namespace

void write_events(ReadPlan plan, const EventSettings& settings, size_t threads,
                  const std::function<void(std::string_view)>& emit) {
  RowWriter header(settings.style, columns);
  header.header();
  emit(header.rows());
  Turnstile output;
  std::vector<std::unique_ptr<RequestSink>> sinks(threads);
  for (auto& sink : sinks) sink = std::make_unique<EventSink>(settings, output, emit);
  plan.in_order = true;
  plan.bytes_read = nullptr;
  read_logs(plan, sinks);
}

}  // namespace crawlsight
