// The one normal form of a URL, under which logs, sitemaps and robots.txt meet.
//
// The host is in lower case, without a final dot or port. In the path and query, blanks, controls and bytes beyond
// ASCII are percent-encoded, every escape is in upper case, and the fragment is gone. Nothing is decoded or
// reordered: crawlers treat such variants as different URLs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crawlsight {

// Views into an absolute URL: scheme://user@authority/target.
struct UrlParts {
  std::string_view scheme;
  std::string_view authority;  // With any port.
  std::string_view target;     // Path, query and fragment; may be empty or open with '?'.
};

std::optional<UrlParts> split_absolute_url(std::string_view url);

std::string normal_host(std::string_view authority);

// True only if `append_normal_form` would change nothing. Quick, and may say false where that is so too.
bool is_normal_form(std::string_view text);
inline constexpr char lowest_in_normal_form = '&';  // It asks for nothing but printable bytes from this one on.

// Appends the normal form of a path, a query, or both with their '?'. Any '#' is taken as text.
void append_normal_form(std::string& out, std::string_view text);

// The normal path and query of an absolute URL or a bare path. It always opens with '/'.
std::string normal_target(std::string_view url_or_path);

// Appends "%HH".
void append_percent_escape(std::string& out, char byte);

// Undoes one layer of percent-encoding. A '%' that opens no escape stays.
void append_percent_decoded(std::string& out, std::string_view text);

}  // namespace crawlsight
