#include "logs/chunk_parser.h"

#include "core/text.h"
#include "logs/line_run.h"
#include "logs/server_messages.h"

namespace crawlsight {
namespace {

void count_requests(std::span<const Request> requests, LineTally& tally) {
  // A sample is enough to tell what a format logs.
  constexpr uint64_t lines_inspected = 16;
  const size_t step = tally.requests < lines_inspected ? 1 : lines_inspected;
  for (size_t at = 0; at < requests.size(); at += step) tally.fields.add_those_of(requests[at]);
  tally.requests += requests.size();
  auto [with_agent, first, last] = std::tuple(tally.with_agent, tally.first, tally.last);
#pragma GCC unroll 4
  for (const Request& request : requests) {
    with_agent += request.agent.empty() ? 0U : 1U;
    first = std::min(first, request.time);
    last = std::max(last, request.time);
  }
  std::tie(tally.with_agent, tally.first, tally.last) = std::tuple(with_agent, first, last);
}

void count_reject(const char* cause, const Line& line, LineTally& tally) {
  constexpr size_t bytes_kept = 300;
  ++tally.rejected;
  if (tally.rejects.size() == LineTally::rejects_kept) return;
  tally.rejects.push_back({tally.lines(), cause, std::string(trim(line.text.substr(0, bytes_kept)))});
}

}  // namespace

void LineTally::append(const LineTally& later) {
  for (const Reject& reject : later.rejects) {
    if (rejects.size() < rejects_kept) rejects.push_back({lines() + reject.line, reject.cause, reject.text});
  }
  requests += later.requests;
  skipped += later.skipped;
  rejected += later.rejected;
  with_agent += later.with_agent;
  fields.add(later.fields);
  first = std::min(first, later.first);
  last = std::max(last, later.last);
}

// One chunk on its way through a ChunkParser.
class ChunkParser::Reading {
 public:
  Reading(ChunkParser& room, const Chunk& chunk, const Format& format, const std::function<void(const Batch&)>& take)
      : room_(room), chunk_(chunk), delimiters_(format.delimiters()), parser_(format.make_parser()), take_(take) {}

  LineTally read() {
    // What has just been indexed is still in the first-level cache.
    constexpr size_t slice_size = 16 << 10;
    const std::string_view text = chunk_.text;
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      end = std::min(text.find('\n', start + slice_size), text.size() - 1) + 1;
      room_.index_.build(text.substr(start, end - start), delimiters_);
      const size_t lines = room_.index_.size();
      const bool unfinished = end == text.size() && chunk_.end != Chunk::End::line_feed;
      for (size_t line = 0, whole = unfinished ? lines - 1 : lines; line < whole;) line += read_run(line, whole - line);
      if (unfinished) read_unfinished(lines - 1);
    }
    hand_over();
    return std::move(tally_);
  }

 private:
  // Returns how many lines it has read.
  size_t read_run(size_t first, size_t most) {
    // An unwrapper leaves an empty line for each that it has joined to another.
    size_t empty = 0;
    while (empty < most && room_.index_[first + empty].text.empty()) ++empty;
    tally_.skipped += empty;
    if (empty > 0) return empty;
    const size_t size = std::min(most, Batch::capacity - batch_lines_);
    const RunOutcome outcome = parse(first, size);
    return account(first, outcome, size);
  }

  void read_unfinished(size_t number) {
    RunOutcome outcome = parse(number, 1);
    Line line = room_.index_[number];
    trim_line(line);
    if (outcome.next.kind != Parsed::skipped &&
        (chunk_.end == Chunk::End::broken_off || parser_->looks_cut(line, tally_.with_agent > 0))) {
      outcome = {0, Parsed::reject("the last line is unfinished")};
    }
    account(number, outcome, 1);
  }

  RunOutcome parse(size_t first, size_t size) {
    return parser_->parse_run(
        {room_.index_.lines().from(first), std::span(room_.requests_).subspan(batch_requests_, size), room_.scratch_});
  }

  size_t account(size_t first, RunOutcome outcome, size_t size) {
    const Lines lines = room_.index_.lines().from(first);
    const uint64_t base = chunk_.offset + static_cast<uint64_t>(lines.text - chunk_.text.data());
    uint64_t* const offsets = &room_.offsets_[batch_requests_];
#pragma GCC unroll 4
    for (size_t line = 0; line < outcome.requests; ++line) offsets[line] = base + (lines.ends[line].position + 1);
    count_requests(std::span(room_.requests_).subspan(batch_requests_, outcome.requests), tally_);
    batch_requests_ += outcome.requests;
    if (outcome.requests < size) count_other(lines[outcome.requests], outcome.next);
    const size_t lines_read = std::min(outcome.requests + 1, size);
    batch_lines_ += lines_read;
    if (batch_lines_ == Batch::capacity) hand_over();
    return lines_read;
  }

  void count_other(Line line, Parsed parsed) {
    if (parsed.kind == Parsed::skipped || !trim_line(line) || is_server_message(line.text)) {
      ++tally_.skipped;
    } else {
      count_reject(parsed.cause, line, tally_);
    }
  }

  void hand_over() {
    if (batch_requests_ > 0) {
      take_({std::span(room_.requests_).first(batch_requests_), std::span(room_.offsets_).first(batch_requests_)});
    }
    batch_lines_ = batch_requests_ = 0;
    room_.scratch_.clear();
  }

  ChunkParser& room_;
  const Chunk& chunk_;
  Delimiters delimiters_;
  std::unique_ptr<LineParser> parser_;
  const std::function<void(const Batch&)>& take_;
  LineTally tally_;
  size_t batch_lines_ = 0;
  size_t batch_requests_ = 0;
};

LineTally ChunkParser::parse(const Chunk& chunk, const Format& format, const std::function<void(const Batch&)>& take) {
  return Reading(*this, chunk, format, take).read();
}

}  // namespace crawlsight
