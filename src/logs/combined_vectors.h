// The plainest lines of the combined format, read with AVX-512. Whatever this takes, common_log.cc reads the same.
//
// The parts of a line that have a fixed shape are loaded into one vector, checked at once, and converted at once:
//
//   192.0.2.1 - - [10/Mar/2026:12:00:00 +0000] "GET /a HTTP/1.1" 200 1234 "-" "Agent"
//            \--------------- head ----------------/ \--- answer ---/\size/
#pragma once

#include <span>

#include "logs/line_index.h"
#include "logs/request.h"
#include "logs/stamp_reader.h"

namespace crawlsight {

// Reads lines for as long as they are GET requests of that day, and returns how many. Reads none without AVX-512.
size_t read_plainest_combined(Lines lines, std::span<Request> room, const StampReader::CommonDay& day);

}  // namespace crawlsight
