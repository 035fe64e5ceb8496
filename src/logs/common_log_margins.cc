#include "logs/common_log_margins.h"

#include "logs/escapes.h"
#include "logs/values.h"
#include "net/address.h"
#include "net/url.h"

namespace crawlsight {
namespace {

// The client writes such values and may put quotes into them, which the server has escaped.
size_t closing_quote(std::string_view text) {
  size_t close = text.find('"', 1);
  while (close != std::string_view::npos && is_escaped(text, close)) close = text.find('"', close + 1);
  return std::min(close, text.size());
}

// Uses up a word, or a quoted value with its quotes, and the blank after it.
std::string_view take_word(std::string_view& text) {
  const size_t quote_end = text.starts_with('"') ? closing_quote(text) : 0;
  const std::string_view word = text.substr(0, text.find(' ', quote_end));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// Uses up "a" or "a, b, c".
std::string_view take_list(std::string_view& text) {
  const std::string_view first = take_word(text);
  std::string_view last = first;
  while (last.ends_with(',') && !text.empty()) last = take_word(text);
  return {first.begin(), last.end()};
}

std::string_view last_of(std::string_view list) { return trim(list.substr(list.rfind(',') + 1)); }

bool is_address_list(std::string_view text) { return parse_address(last_of(text)).has_value(); }

bool set_peers(std::string_view list, Request& request) {
  list = trim(list, "\"");
  const std::string_view peer = last_of(list);
  request.peer = unless_hyphen(peer);
  if (list.contains(',')) request.forwarded_for = list.substr(0, list.rfind(','));
  return could_be_peer(peer);
}

// Whether the first of two leading words names the site, as "example.com" and "192.0.2.10:443" do.
bool is_virtual_host(std::string_view word) {
  return could_be_peer(word) && !is_hyphen(word) && (!parse_address(word) || normal_host(word).size() < word.size());
}

bool read_unusual_opening(std::string_view text, Request& request) {
  const std::string_view first = take_list(text);
  const std::string_view second = take_list(text);
  // Old releases of ingress-nginx put the forwarded-for list in brackets.
  if (is_hyphen(second) && text.starts_with('[')) request.forwarded_for = text.substr(1, text.find(']') - 1);
  if (is_hyphen(second) || second.empty()) return set_peers(first, request);
  // LiteSpeed writes ["example.com"].
  const std::string_view site = first.starts_with("[\"") ? trim(first, "[]\"") : trim(first, "\"");
  const bool second_is_peer = (text.starts_with("- ") && text.size() > 2) || is_address_list(trim(second, "\""));
  if (!second_is_peer) return set_peers(first, request);
  if (is_hyphen(site)) return set_peers(second, request);
  if (is_virtual_host(site)) {
    // nginx's catch-all server is called "_".
    request.host = site == "_" ? "" : site;
    return set_peers(second, request);
  }
  // Two addresses: server and client, or client and proxy, in either order. Naming none beats naming the wrong one.
  return is_address_list(site);
}

// "0.123", as nginx writes $request_time.
std::optional<int64_t> nginx_micros(std::string_view word) {
  word = trim(word, "\"");
  return word.size() > 4 && word[word.size() - 4] == '.' ? parse_micros(word, TimeUnit::seconds) : std::nullopt;
}

std::optional<int64_t> duration_among(std::string_view text) {
  // ingress-nginx: request length, request time, [upstream].
  std::string_view rest = text;
  if (parse_count(take_word(rest))) {
    const auto micros = nginx_micros(take_word(rest));
    if (micros && rest.starts_with('[')) return micros;
  }
  // Traefik ends with "12ms".
  if (text.ends_with("ms")) {
    const std::string_view last = text.substr(text.rfind(' ') + 1);
    return parse_micros(last.substr(0, last.size() - 2), TimeUnit::millis);
  }
  return std::nullopt;
}

void read_labelled(std::string_view text, Request& request) {
  while (!text.empty()) {
    const size_t label_end = text.starts_with('"') ? 0 : text.substr(0, text.find(' ')).find('=') + 1;
    const std::string_view label = text.substr(0, label_end);
    text.remove_prefix(label_end);
    const std::string_view value = unless_hyphen(trim(take_word(text), "\""));
    if (label == "rt=" || label == "request_time=") request.micros = nginx_micros(value).value_or(request.micros);
    if (label == "duration_us=") request.micros = parse_micros(value, TimeUnit::micros).value_or(request.micros);
    if (label == "host=" && could_be_peer(value)) request.host = value;
    if (label == "xff=") request.forwarded_for = value;
  }
}

}  // namespace

bool read_before_time(std::string_view text, Request& request) {
  constexpr std::string_view no_user = " - - ";
  if (text.ends_with(no_user)) {
    const std::string_view peer(text.data(), text.size() - no_user.size());
    if (is_one_word(peer) && could_be_peer(peer)) {
      request.peer = unless_hyphen(peer);
      return true;
    }
  }
  return read_unusual_opening(text.substr(std::min(text.find_first_not_of(' '), text.size())), request);
}

void read_host_before_request(std::string_view text, Request& request) {
  constexpr std::string_view between = "\" \"";
  const std::string_view host = text.substr(0, text.find(between));
  if (host.size() == text.size() || !could_be_peer(host)) return;
  if (!is_hyphen(host) && host != "_") request.host = host;
  request.set_request_line(text.substr(host.size() + between.size()));
}

void read_after_agent(std::string_view text, Request& request) {
  if (text == "\"-\"") return;
  if (text.starts_with('"')) {
    const size_t close = closing_quote(text);
    const std::string_view value = text.substr(1, close - 1);
    if (is_address_list(value)) request.forwarded_for = value;
    text.remove_prefix(std::min(close + 2, text.size()));
  }
  request.micros = duration_among(text).value_or(request.micros);
  if (text.contains('=')) read_labelled(text, request);
}

}  // namespace crawlsight
