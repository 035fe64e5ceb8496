// What the fuzzers of log formats share: a format must account for each line, give only text that can be read, and read
// lines in runs as it does one by one.
#pragma once

#include <cstdlib>

#include "logs/chunk_parser.h"
#include "logs/line_run.h"
#include "logs/sample.h"

namespace crawlsight {

inline std::string spelt_out(const Request& r) {
  return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}\n", r.time.time_since_epoch().count(), r.peer,
                     r.forwarded_for, r.host, r.method, r.uri, r.query, r.status, r.bytes, r.micros, r.referrer,
                     r.agent);
}

inline std::string read_one_by_one(const Sample& sample, const Format& format) {
  const auto parser = format.make_parser();
  std::string all;
  LineIndex index;
  index.build_plainly(sample.text(), format.delimiters());
  for (size_t number = 0; number < index.size(); ++number) {
    Line line = index[number];
    Request request;
    Scratch scratch;
    if (trim_line(line) && parser->parse(line, request, scratch).kind == Parsed::request) all += spelt_out(request);
  }
  return all;
}

inline void read_lines(const Sample& sample, const Format& format) {
  static ChunkParser parser;
  std::string room, all;
  const LineTally tally = parser.parse({sample.text()}, format, [&](const Batch& batch) {
    for (const Request& request : batch.requests) {
      if (request.time < earliest_time || request.time >= latest_time || request.status > 999) std::abort();
      if (request.bytes < Request::unknown || request.micros < Request::unknown) std::abort();
      all += spelt_out(request);
      normal_form(request.target(), room);
      request.plain_agent(room);
    }
  });
  if (tally.lines() != static_cast<uint64_t>(std::ranges::count(sample.text(), '\n'))) std::abort();
  if (all != read_one_by_one(sample, format)) std::abort();
  format.after(sample.text());
}

inline std::string drained(Stream& stream) {
  constexpr size_t most_bytes = 1 << 20;  // A few bytes can unpack to any size.
  std::string text;
  for (std::string_view block; text.size() < most_bytes && !(block = stream.peek(4096)).empty();) {
    text += block;
    stream.skip(block.size());
  }
  return text;
}

}  // namespace crawlsight
