#include "net/url.h"

#include "core/vectors.h"

namespace crawlsight {

std::optional<UrlParts> split_absolute_url(std::string_view url) {
  const auto scheme_size = static_cast<size_t>(std::ranges::find_if_not(url, is_letter) - url.begin());
  if (scheme_size == 0 || !url.substr(scheme_size).starts_with("://")) return std::nullopt;
  const std::string_view rest = url.substr(scheme_size + 3);
  const auto end = std::ranges::find_if(rest, [](char c) { return c == '/' || c == '?' || c == '#'; });
  std::string_view authority(rest.begin(), end);
  authority.remove_prefix(authority.rfind('@') + 1);
  return UrlParts{url.substr(0, scheme_size), authority, {end, rest.end()}};
}

std::string normal_host(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  const bool has_port = colon != std::string_view::npos &&
                        (authority.starts_with('[') ? authority[colon - 1] == ']' : authority.find(':') == colon);
  if (has_port) authority = authority.substr(0, colon);
  if (authority.ends_with('.')) authority.remove_suffix(1);
  return lower_case(authority);
}

void append_percent_escape(std::string& out, char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto value = static_cast<unsigned char>(byte);
  out += {'%', digits[value >> 4U], digits[value & 15U]};
}

bool is_normal_form(std::string_view text) { return all_printable_from(lowest_in_normal_form, text); }

void append_normal_form(std::string& out, std::string_view text) {
  size_t copied = 0;
  for (size_t at = is_normal_form(text) ? text.size() : 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte > '%' && byte < 0x7F) continue;
    const std::optional<char> escaped = byte == '%' ? hex_byte(text, at + 1) : std::nullopt;
    if (!escaped && byte > ' ' && byte < 0x7F && byte != '#') continue;
    out += text.substr(copied, at - copied);
    append_percent_escape(out, escaped.value_or(text[at]));
    at += escaped ? 2U : 0U;
    copied = at + 1;
  }
  out += text.substr(copied);
}

std::string normal_target(std::string_view url_or_path) {
  const auto parts = split_absolute_url(url_or_path);
  const std::string_view target = parts ? parts->target : url_or_path;
  std::string normal = target.starts_with('/') ? "" : "/";
  append_normal_form(normal, target.substr(0, target.find('#')));
  return normal;
}

void append_percent_decoded(std::string& out, std::string_view text) {
  for (size_t at = 0; (at = text.find('%')) != std::string_view::npos;) {
    const auto byte = hex_byte(text, at + 1);
    out += text.substr(0, at);
    out += byte.value_or('%');
    text.remove_prefix(at + (byte ? 3 : 1));
  }
  out += text;
}

}  // namespace crawlsight
