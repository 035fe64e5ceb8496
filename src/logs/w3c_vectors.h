// The plainest rows of IIS and its like, read with AVX-512. Whatever this takes, w3c_log.cc reads the same.
#pragma once

#include <span>

#include "logs/line_index.h"
#include "logs/stamp_reader.h"
#include "logs/w3c_header.h"

namespace crawlsight {

// Reads rows for as long as they are of that day and hold an address, a path and whole numbers, and returns how many.
// Reads none without AVX-512.
size_t read_plainest_w3c(Lines lines, std::span<Request> room, const W3cHeader& header, const StampReader::IsoDay& day);

}  // namespace crawlsight
