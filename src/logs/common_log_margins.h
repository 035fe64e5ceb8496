// The two ends of a common-log line, where owners add fields of their own. Only what names itself is taken.
#pragma once

#include <string_view>

#include "core/vectors.h"
#include "logs/request.h"

namespace crawlsight {

// No blank or comma, among others.
inline bool is_one_word(std::string_view text) { return all_printable_from('-', text); }

// Virtual host, forwarded-for list and peer. False if there is no peer.
bool read_before_time(std::string_view text, Request& request);

// For `[time] "example.com" "GET / HTTP/1.1"`, given what stands between the outer quotes.
void read_host_before_request(std::string_view text, Request& request);

// A forwarded-for list right after the agent, and a duration whose unit is certain.
void read_after_agent(std::string_view text, Request& request);

}  // namespace crawlsight
