// Turns a chunk into batches of requests, and accounts for each of its lines.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "input/chunker.h"
#include "logs/format.h"

namespace crawlsight {

struct Reject {
  uint64_t line = 0;  // From 1.
  std::string cause;
  std::string text;  // The line's start.
};

struct LineTally {
  static constexpr size_t rejects_kept = 5;

  uint64_t requests = 0;
  uint64_t skipped = 0;
  uint64_t rejected = 0;
  uint64_t with_agent = 0;
  FieldSet fields;
  Instant first = Instant::max();
  Instant last = Instant::min();
  std::vector<Reject> rejects;

  uint64_t lines() const { return requests + skipped + rejected; }

  // Takes in the lines that come next.
  void append(const LineTally& later);
};

struct Batch {
  // Few enough to stay in the first-level cache, enough for a memory fetch to finish while the others are handled.
  static constexpr size_t capacity = most_lines_in_run;

  std::span<const Request> requests;
  std::span<const uint64_t> offsets;  // Of each request's line within its log.
};

class ChunkParser {
 public:
  LineTally parse(const Chunk& chunk, const Format& format, const std::function<void(const Batch&)>& take);

 private:
  class Reading;

  LineIndex index_;
  Scratch scratch_;
  std::array<Request, Batch::capacity> requests_;
  std::array<uint64_t, Batch::capacity> offsets_{};
};

}  // namespace crawlsight
