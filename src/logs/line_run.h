// Lines go to a parser some dozens at a time, so that its loop over them is compiled in one piece.
#pragma once

#include <span>

#include "core/vectors.h"
#include "input/chunker.h"
#include "logs/format.h"

namespace crawlsight {

// Drops what is no part of any format. False if nothing is left.
inline bool trim_line(Line& line) {
  while (line.text.ends_with('\r')) line.remove_suffix(1);
  if (line.text.empty()) return false;
  if (static_cast<signed char>(line.text[0]) > ' ') [[likely]]
    return true;
  // Joining files or emptying a live one leaves these before a line.
  line.remove_prefix(std::min(line.text.find_first_not_of('\0'), line.text.size()));
  if (line.text.starts_with(utf8_byte_order_mark)) line.remove_prefix(utf8_byte_order_mark.size());
  return std::ranges::any_of(line.text, [](char c) { return c != ' ' && c != '\t' && c != '\r'; });
}

struct LineRun {
  // Reads up to the first line that is no request. All that the parser's type reveals is inlined.
  RunOutcome read_with(auto& parser) const {
    return vectorised([run = *this, &parser] { return run.read(parser); });
  }

  RunOutcome read(auto& parser) const {
    // Copying compiles to vector moves; clearing compiles to a string instruction, which is slower.
    static Request blank;
    for (size_t count = 0; count < room.size(); ++count) {
      Line line = lines[count];
      if (!trim_line(line)) [[unlikely]]
        return {count, {Parsed::skipped}};
      if (line.text.size() > line_size_limit) [[unlikely]]
        return {count, Parsed::reject("it is longer than the limit of 1 MiB")};
      room[count] = blank;
      if (const Parsed parsed = parser.parse(line, room[count], scratch); parsed.kind != Parsed::request) [[unlikely]]
        return {count, parsed};
    }
    return {room.size()};
  }

  Lines lines;
  std::span<Request> room;  // One for each line.
  Scratch& scratch;
};

// Shares lines between a parser and a quicker reader that takes only the plainest.
class Turns {
 public:
  // `read_plainest(lines, room)` returns how many it has read.
  RunOutcome read(const LineRun& run, auto& parser, auto read_plainest) {
    size_t done = 0;
    while (done < run.room.size()) {
      const size_t offered = std::min(window_, run.room.size() - done);
      const size_t taken = read_plainest(run.lines.from(done), run.room.subspan(done, offered));
      done += taken;
      // It may have worked ahead in vain, so it is offered little more than it tends to take.
      window_ = std::max(taken == offered ? window_ : 0, 2 * taken + smallest_window);
      if (taken == offered) continue;
      const size_t others = std::min<size_t>(taken > 0 ? 1 : 2 * smallest_window, run.room.size() - done);
      const RunOutcome outcome =
          LineRun{run.lines.from(done), run.room.subspan(done, others), run.scratch}.read_with(parser);
      done += outcome.requests;
      if (outcome.requests < others) return {done, outcome.next};
    }
    return {done};
  }

 private:
  static constexpr size_t smallest_window = 4;

  size_t window_ = smallest_window;
};

}  // namespace crawlsight
