// Undoing what writers do to the text of a request.
#pragma once

#include <string>
#include <string_view>

#include "logs/format.h"

namespace crawlsight {

// Undoes the escapes of Apache and nginx: \" \\ \xHH \n \r \t \b \v. Any other backslash stays.
void append_unescaped(std::string& out, std::string_view text);

// The same, and JSON's further ones: \/ \f \uHHHH.
void append_json_unescaped(std::string& out, std::string_view text);

// Whether an odd run of backslashes stands before `at`.
inline bool is_escaped(std::string_view text, size_t at) {
  size_t start = at;
  while (start > 0 && text[start - 1] == '\\') --start;
  return (at - start) % 2 == 1;
}

std::string_view percent_decoded(std::string_view text, Scratch& scratch);

// Older CloudFront logs encode the agent twice.
std::string_view percent_decoded_agent(std::string_view agent, Scratch& scratch);

// Without the one that Azure's App Service adds.
inline std::string_view without_proxys_parameter(std::string_view query) {
  constexpr std::string_view name = "X-ARR-LOG-ID=";
  constexpr size_t size = name.size() + 36;
  if (query.size() < size || !query.substr(query.size() - size).starts_with(name)) return query;
  query.remove_suffix(size);
  return query.substr(0, query.size() - (query.ends_with('&') ? 1 : 0));
}

// Also without the '?' that ASP.NET Core and Apache log.
inline std::string_view bare_query(std::string_view query) {
  // Which lines have a query cannot be predicted, so an empty one is looked at too. It still points at a byte.
  query.remove_prefix(std::min(size_t{*query.data() == '?'}, query.size()));
  return without_proxys_parameter(query);
}

}  // namespace crawlsight
