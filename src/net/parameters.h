// Query parameters, and the ones that never change what a page shows.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/vectors.h"

namespace crawlsight {

enum class ParameterKind { content, tracking, session };

ParameterKind kind_of_parameter(std::string_view name);

// Calls `visit(name, whole)` for each parameter that is not empty; `whole` is "name=value".
void for_each_parameter(std::string_view query, auto&& visit) {
  size_t start = 0;
  const auto end_at = [&](size_t end) {
    const std::string_view whole(query.data() + start, end - start);
    if (!whole.empty()) visit(whole.substr(0, find_byte(whole, '=')), whole);
    start = end + 1;
  };
  for_each_place_of('&', query, end_at);
  end_at(query.size());
}

// The query less its tracking and session parameters; `room` holds it if any was dropped.
std::string_view content_parameters(std::string_view query, std::string& room);

// The path less Java's ";jsessionid=...".
inline std::string_view without_session_suffix(std::string_view path) {
  const size_t at = find_byte(path, ';');
  return at < path.size() && starts_with_ignoring_case(path.substr(at), ";jsessionid=") ? path.substr(0, at) : path;
}

}  // namespace crawlsight
